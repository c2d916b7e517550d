package server

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"

	"github.com/switchboard/switchboard/impl/platform/config"
)

// secure adds TLS to a listener, if files are named for it.
func (s *server) secure(listener net.Listener, files config.TLS) (net.Listener, error) {
	if files.CertFile == "" {
		return listener, nil
	}
	c := &certificate{files: files, log: s.log}
	if err := c.load(); err != nil {
		listener.Close()
		return nil, fmt.Errorf("the certificate %s with the key %s: %w", files.CertFile, files.KeyFile, err)
	}
	return tls.NewListener(listener, &tls.Config{GetCertificate: c.current}), nil
}

// certificate follows its files, so that a renewal needs no restart.
type certificate struct {
	files config.TLS
	log   *slog.Logger

	mu   sync.Mutex
	pair *tls.Certificate
	// tried describes the files as they were when last read.
	tried string
}

func (c *certificate) current(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.load(); err != nil {
		c.log.Warn("the certificate's files have changed and cannot be used, so the earlier one stays", "cause", err)
	}
	return c.pair, nil
}

func (c *certificate) load() error {
	state := stateOf(c.files.CertFile) + stateOf(c.files.KeyFile)
	if state == c.tried {
		return nil
	}
	c.tried = state
	pair, err := tls.LoadX509KeyPair(c.files.CertFile, c.files.KeyFile)
	if err == nil {
		c.pair = &pair
	}
	return err
}

func stateOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(info.ModTime(), info.Size(), info.Mode())
}
