package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/switchboard/switchboard/gen/api"
)

// maxInput is the largest body that any route takes.
const maxInput = 32 << 20

// readFile reads a file, or standard input for "-". Ctrl-C ends a wait on a pipe.
func readFile(command *cobra.Command, path string) ([]byte, error) {
	source := command.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	var data []byte
	read := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(source, maxInput+1))
		read <- err
	}()
	select {
	case <-command.Context().Done():
		return nil, command.Context().Err()
	case err := <-read:
		if len(data) > maxInput {
			return nil, fmt.Errorf("%s is over the limit of %d MiB", inputName(path), maxInput>>20)
		}
		return data, err
	}
}

func inputName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// readText is readFile for UTF-8, or UTF-16 with a byte order mark.
func readText(command *cobra.Command, path string) (string, error) {
	data, err := readFile(command, path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err == nil && (!utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0) {
		err = fmt.Errorf("%s is not text: save it as UTF-8", inputName(path))
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// readPiped returns what is piped in, and nothing when standard input is a terminal.
func readPiped(command *cobra.Command) (string, error) {
	info, err := os.Stdin.Stat()
	if err != nil {
		return "", err
	}
	if info.Mode()&os.ModeCharDevice != 0 {
		return "", nil
	}
	text, err := readText(command, "-")
	return strings.TrimRight(text, "\n"), err
}

// refusePiped is for a command that will send no text. What is piped in may be meant as that, or be the rest of a
// loop's list.
func refusePiped(command *cobra.Command, send, leave string) error {
	piped, err := readPiped(command)
	if err == nil && piped != "" {
		return usage("there is text on standard input: give %s to send it, or %s to leave it alone", send, leave)
	}
	return err
}

// readPrompt joins a command's words, and puts what is piped in below them.
func readPrompt(command *cobra.Command, words []string) (string, error) {
	piped, err := readPiped(command)
	prompt := strings.Trim(strings.Join(words, " ")+"\n\n"+piped, "\n")
	if err == nil && strings.TrimSpace(prompt) == "" {
		err = usage("give some text, or pipe it in")
	}
	return prompt, err
}

// readObject reads the value of a flag that takes a JSON object, or @FILE. No value gives nil.
func readObject(command *cobra.Command, flag string) (object api.JSONObject, err error) {
	text := command.Flag(flag).Value.String()
	if path, isFile := strings.CutPrefix(text, "@"); isFile {
		text, err = readText(command, path)
	}
	if err != nil || text == "" {
		return nil, err
	}
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		return nil, usage("--%s is not JSON: %v", flag, err)
	}
	if object[0] != '{' {
		return nil, usage("--%s must be a JSON object, in { }", flag)
	}
	return object, nil
}
