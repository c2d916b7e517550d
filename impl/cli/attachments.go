package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func attachFlag(command *cobra.Command, into *[]string) {
	command.Flags().StringArrayVar(into, "attach", nil, "a file to attach; may be repeated")
}

// fileLines names attachments below the text that they came with.
func fileLines(files []api.InboxAttachment) string {
	var lines strings.Builder
	for _, file := range files {
		fmt.Fprintf(&lines, "File: %s (%d bytes)\n", oneLine(file.Name, 200), file.Size)
	}
	return lines.String()
}

// saveFile writes an attachment into a folder, and returns its path. Someone else chose the name, so it never leaves the
// folder, is never hidden, and never replaces a file.
func saveFile(folder, name string, data []byte) (string, error) {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return "", err
	}
	name = cmp.Or(strings.TrimLeft(harmless(oneLine(name[strings.LastIndexAny(name, `/\`)+1:], 200)), ". -"), "attachment")
	extension := filepath.Ext(name)
	for path, copies := filepath.Join(folder, name), 2; ; copies++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			_, err = file.Write(data)
			return path, errors.Join(err, file.Close())
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		if existing, err := os.ReadFile(path); err == nil && bytes.Equal(existing, data) { // it has been saved before
			return path, nil
		}
		path = filepath.Join(folder, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), copies, extension))
	}
}

func inboxDownloadCommand() *cobra.Command {
	var folder string
	command := onOne("inbox download ID", "Save the files of a message and of its responses", recentMessages,
		func(c *call, id string) error {
			detail, err := body(c.GetInboxMessageWithResponse(c.ctx, id))
			if err != nil {
				return err
			}
			files := slices.Clone(detail.Attachments)
			for _, response := range detail.Responses {
				files = append(files, response.Attachments...)
			}
			if len(files) == 0 {
				return errors.New("the message has no files")
			}
			paths := make([]string, len(files))
			for i, file := range files {
				data, err := c.Download(c.ctx, id, file)
				if err != nil {
					return err
				}
				if paths[i], err = saveFile(cmp.Or(folder, detail.Message.ID), file.Name, data); err != nil {
					return err
				}
			}
			return c.show(paths, strings.Join(paths, "\n"))
		})
	command.Flags().StringVar(&folder, "to", "", "the folder to save them in (default: a new one named after the message)")
	return command
}
