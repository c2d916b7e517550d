package sdk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/switchboard/switchboard/gen/client"
)

// The files by which a server lets the programs on its own machine find it.
const (
	URLFile        = "server.url"
	OwnerTokenFile = "owner.token"
)

// ErrNoServer means that nothing says where the server is.
var ErrNoServer = errors.New("start one with `switchboard serve`, or set SWITCHBOARD_URL and SWITCHBOARD_TOKEN")

// Find returns a client of the server that SWITCHBOARD_URL and SWITCHBOARD_TOKEN name. What they leave unsaid
// comes from a data folder: dataDir, else SWITCHBOARD_DATA_DIR, else ~/.switchboard.
func Find(dataDir string, options ...client.ClientOption) (*Client, error) {
	address, token := trim(os.Getenv("SWITCHBOARD_URL")), trim(os.Getenv("SWITCHBOARD_TOKEN"))
	if address != "" && token == "" {
		parsed, err := parseAddress(address)
		if err != nil {
			return nil, fmt.Errorf("SWITCHBOARD_URL: %w", err)
		}
		if !IsLoopback(address) {
			return nil, fmt.Errorf("set SWITCHBOARD_TOKEN too: this machine's owner token is not sent to %s", parsed.Host)
		}
	}
	var err error
	if address == "" {
		address, err = readLocal(dataDir, URLFile)
	}
	if token == "" && err == nil {
		token, err = readLocal(dataDir, OwnerTokenFile)
	}
	if err != nil {
		return nil, err
	}
	return New(address, append([]client.ClientOption{WithToken(token)}, options...)...)
}

// IsLoopback reports whether a server's address, such as http://127.0.0.1:8766, is on this machine.
func IsLoopback(address string) bool {
	parsed, err := parseAddress(address)
	return err == nil && (strings.EqualFold(parsed.Hostname(), "localhost") || net.ParseIP(parsed.Hostname()).IsLoopback())
}

// DataDir is the data folder: named, else SWITCHBOARD_DATA_DIR, else ~/.switchboard. It need not exist.
func DataDir(named string) (string, error) {
	folder := cmp.Or(named, os.Getenv("SWITCHBOARD_DATA_DIR"), "~/.switchboard")
	if folder == "~" || strings.HasPrefix(folder, "~/") {
		home, err := os.UserHomeDir()
		return filepath.Join(home, folder[1:]), err
	}
	return filepath.Abs(folder)
}

func readLocal(dataDir, name string) (string, error) {
	folder, err := DataDir(dataDir)
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(filepath.Join(folder, name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("no server has run on %s: %w", folder, ErrNoServer)
	}
	return trim(string(text)), err
}
