package mcp

import (
	"encoding/base64"
	"fmt"
	"unicode/utf8"

	"github.com/switchboard/switchboard/gen/api"
)

// maxReadBytes is the largest attachment that a tool puts into a session.
const maxReadBytes = 1 << 20

// file is an attachment with its content. The tools take no paths, since a stranger's text could then talk the model into
// sending a file that its own tools may not read.
type file struct {
	Name   string `json:"name"`
	Text   string `json:"text,omitempty" jsonschema:"The content of a text file."`
	Base64 string `json:"base64,omitempty" jsonschema:"The content of any other file, in place of text."`
}

func filesOf(given []file) (files []api.InboxFile, err error) {
	for _, each := range given {
		data := []byte(each.Text)
		if each.Base64 != "" {
			if data, err = base64.StdEncoding.DecodeString(each.Base64); err != nil || each.Text != "" {
				return nil, fmt.Errorf("the attachment %q needs either text, or base64 with its padding", each.Name)
			}
		}
		files = append(files, api.InboxFile{Name: each.Name, Data: data})
	}
	return files, nil
}

func fileOf(name string, data []byte) file {
	if utf8.Valid(data) {
		return file{Name: name, Text: string(data)}
	}
	return file{Name: name, Base64: base64.StdEncoding.EncodeToString(data)}
}
