package sdk

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"github.com/switchboard/switchboard/gen/api"
)

// MaxAttachmentBytes is the most that the files of one message or response may come to.
const MaxAttachmentBytes = 15 << 20

// ReadFiles reads files to attach to a message or a response. The inbox tells their types from their names.
func ReadFiles(paths ...string) (files []api.InboxFile, err error) {
	room := int64(MaxAttachmentBytes)
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(io.LimitReader(file, room+1))
		file.Close()
		if err != nil {
			return nil, err
		}
		if room -= int64(len(data)); room < 0 {
			return nil, fmt.Errorf("with %s, the attachments are over the limit of %d MiB in all", path,
				MaxAttachmentBytes>>20)
		}
		files = append(files, api.InboxFile{Name: filepath.Base(path), Data: data})
	}
	return files, nil
}

// Download returns the content of an attachment of a message or of one of its responses. It asks the site's message
// endpoint, and not the attachment's URL, so that the token goes nowhere new.
func (i *Inbox) Download(ctx context.Context, messageID string, file api.InboxAttachment) ([]byte, error) {
	response, err := i.client.GetAttachment(ctx, messageID, file.ID,
		i.at(i.MessageEndpoint, url.PathEscape(messageID), "attachments", url.PathEscape(file.ID)), bearer(i.Token))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return readAttachment(response, file)
}

// Download is Inbox.Download for staff and responders, on their own server.
func (c *Client) Download(ctx context.Context, messageID string, file api.InboxAttachment) ([]byte, error) {
	response, err := c.GetAttachment(ctx, messageID, file.ID)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return readAttachment(response, file)
}

func readAttachment(response *http.Response, file api.InboxAttachment) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(response.Body, MaxAttachmentBytes))
	if err == nil && fmt.Sprintf("%x", sha256.Sum256(data)) != file.Sha256 {
		return nil, fmt.Errorf("the content of %q is not what its checksum says", file.Name)
	}
	return data, err
}
