package secret

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/google/renameio/v2"
)

// File returns the secret kept at path. When there is none, it writes a new one, which only its owner can read.
func File(path string, generate func() string) (string, error) {
	stored, err := Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		fresh := generate()
		return fresh, renameio.WriteFile(path, []byte(fresh+"\n"), 0o600)
	}
	return stored, err
}

// Read returns the secret kept at path, without what an editor may have put around it.
func Read(path string) (string, error) {
	stored, err := os.ReadFile(path)
	return strings.Trim(string(stored), "\ufeff \t\r\n"), err
}
