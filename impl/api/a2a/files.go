package a2a

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
)

// fileFields are where a part has a file's content, name and type: in 1.0, and in 0.3.
var fileFields = []struct{ content, name, mediaType string }{
	{"raw", "filename", "mediaType"},
	{"file.bytes", "file.name", "file.mimeType"},
}

// placeholder is one byte in base64, since the SDK refuses a file of version 0.3 that has none.
const placeholder = `"AA=="`

// takeFiles returns the files of a call's message, and the call with a placeholder in place of their content. The fault is
// the protocol's error for content that cannot be read.
func takeFiles(call []byte) (rest []byte, files []api.InboxFile, fault error) {
	text := string(call)
	var kept bytes.Buffer
	copied := 0
	gjson.Get(text, "params.message.parts").ForEach(func(_, part gjson.Result) bool {
		for _, fields := range fileFields {
			content := part.Get(fields.content)
			if content.Type != gjson.String || content.Index < copied {
				continue
			}
			kept.WriteString(text[copied:content.Index] + placeholder)
			copied = content.Index + len(content.Raw)
			data, err := decodeBytes(content.Str)
			if err != nil {
				fault = a2a.NewError(a2a.ErrInvalidParams, fmt.Sprintf("A part's %s is not base64.", fields.content))
			}
			// The texts are cloned, or they would keep the whole call in memory.
			files = append(files, api.InboxFile{
				Name:        strings.Clone(part.Get(fields.name).Str),
				ContentType: strings.Clone(part.Get(fields.mediaType).Str),
				Data:        data,
			})
		}
		return len(files) <= attachments.MaxFiles // one too many is enough for a refusal
	})
	if len(files) > attachments.MaxFiles {
		return nil, files, nil
	}
	kept.WriteString(text[copied:])
	if fault != nil {
		files = nil
	}
	return kept.Bytes(), files, fault
}

// decodeBytes takes either alphabet, with or without padding, as the JSON form of Protocol Buffers does.
func decodeBytes(text string) ([]byte, error) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.RawURLEncoding
	}
	return encoding.DecodeString(strings.TrimRight(text, "=\r\n"))
}
