// Package datadir looks after the data folder: its lock, its keys, and its backups.
package datadir

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/switchboard/switchboard/impl/config"
	"github.com/switchboard/switchboard/impl/secret"
)

// The files of the data folder.
const (
	DatabaseFile   = "switchboard.db"
	SecretKeyFile  = "secret.key"
	OwnerTokenFile = "owner.token"
	lockFile       = "server.lock"
)

// Lock keeps every other server out of the folder, until unlock.
func Lock(dir string) (unlock func() error, err error) {
	lock := flock.New(filepath.Join(dir, lockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("another Switchboard server is already using %s: stop it, or choose another --data-dir", dir)
	}
	return lock.Unlock, nil
}

// Source is what models.Open takes.
func Source(cfg config.Config) string {
	return cmp.Or(cfg.Database, filepath.Join(cfg.DataDir, DatabaseFile))
}

// SecretKey is the configured key, or else the folder's, which is made if it is missing.
func SecretKey(cfg config.Config) (*secret.Key, error) {
	if cfg.SecretKey != "" {
		return secret.NewKey(cfg.SecretKey)
	}
	path := filepath.Join(cfg.DataDir, SecretKeyFile)
	text, err := secret.File(path, func() string { return rand.Text() + rand.Text() })
	if err != nil {
		return nil, err
	}
	if len(text) < config.MinSecretKey {
		return nil, fmt.Errorf("%s is damaged: restore it from a backup", path)
	}
	return secret.NewKey(text)
}
