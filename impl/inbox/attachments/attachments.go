// Package attachments stores the files of messages and responses, and reads them again. They are in the database, so
// that every node has them and a backup covers them.
package attachments

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// These limit one message or response.
const (
	MaxFiles = 20
	MaxBytes = 15 << 20
)

// Store is safe for concurrent use.
type Store struct {
	DB     *models.DB
	Quotas config.Attachments
}

// CheckLimits returns a 413 for more files, or more bytes, than one message may have.
func CheckLimits(files []api.InboxFile) error {
	size := 0
	for _, file := range files {
		size += len(file.Data)
	}
	switch {
	case len(files) > MaxFiles:
		return problem.New(http.StatusRequestEntityTooLarge, "attachments_too_large",
			"There are %d attachments: the limit is %d.", len(files), MaxFiles)
	case size > MaxBytes:
		return problem.New(http.StatusRequestEntityTooLarge, "attachments_too_large",
			"The attachments come to %d bytes: the limit is %d MiB (%d bytes) in all.", size, MaxBytes>>20, MaxBytes)
	}
	return nil
}

// Find returns an attachment that the caller may read, or a 404. Staff and responders may read any. A sender may read its
// own messages' files and their responses', but not those of a reply that was refused.
func (s *Store) Find(ctx context.Context, messageID, id string) (file models.InboxAttachment, err error) {
	query := s.DB.Read(ctx).Where("message_id = ?", messageID)
	caller := access.Caller(ctx)
	if !caller.Has(access.ScopeInboxManage) {
		query = query.Where("(reply_id = '' OR response_id <> '')")
		if !caller.Has(access.ScopeInboxRespond) {
			query = query.Where("EXISTS (SELECT 1 FROM inbox_messages WHERE id = ? AND principal = ?)", messageID,
				caller.ID)
		}
	}
	return inbox.ByID[models.InboxAttachment](query, "attachment", id)
}

// Open returns a file's content. It reads one chunk at a time, and holds no connection in between.
func (s *Store) Open(ctx context.Context, file models.InboxAttachment) io.Reader {
	return &content{ctx: ctx, db: s.DB, hash: file.Hash, left: file.Size}
}

// ReadAll returns a file's whole content.
func (s *Store) ReadAll(ctx context.Context, file models.InboxAttachment) ([]byte, error) {
	data := make([]byte, file.Size)
	_, err := io.ReadFull(s.Open(ctx, file), data)
	return data, err
}

type content struct {
	ctx    context.Context
	db     *models.DB
	hash   string
	next   int
	left   int64
	unread []byte
}

func (c *content) Read(into []byte) (int, error) {
	if c.left == 0 {
		return 0, io.EOF
	}
	if len(c.unread) == 0 {
		var chunk models.InboxChunk
		err := c.db.Read(c.ctx).Take(&chunk, "hash = ? AND number = ?", c.hash, c.next).Error
		if err != nil {
			return 0, problem.OrNotFound(err, "attachment") // its message has just been deleted
		}
		c.unread = chunk.Data
		c.next++
	}
	count := copy(into, c.unread)
	c.unread = c.unread[count:]
	c.left -= int64(count)
	return count, nil
}

// Views describes files as the contract does, for someone who reaches the server at baseURL.
func Views(files []models.InboxAttachment, baseURL string) []api.InboxAttachment {
	views := make([]api.InboxAttachment, len(files))
	for i, file := range files {
		views[i] = api.InboxAttachment{
			ID: file.ID, Name: file.Name, ContentType: file.ContentType, Size: file.Size, Sha256: file.SHA256,
			URL: inbox.AttachmentURL(baseURL, file),
		}
	}
	return views
}

// Names lists files for a person to read, each with its size.
func Names(files []models.InboxAttachment) string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = fmt.Sprintf("%s (%d KiB)", file.Name, (file.Size+1023)/1024)
	}
	return strings.Join(names, ", ")
}
