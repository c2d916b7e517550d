// Package datadir looks after the data folder: its lock, its keys, its backups, and its move to PostgreSQL.
package datadir

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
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

// sqliteFile is the folder's database, which must exist and be the one that the configuration uses.
func sqliteFile(cfg config.Config) (string, error) {
	if cfg.Database != "" {
		return "", errPostgres
	}
	if _, err := os.Stat(Source(cfg)); err != nil {
		return "", fmt.Errorf("%w: name the server's folder with --data-dir", err)
	}
	return Source(cfg), nil
}

var errPostgres = errors.New("the configuration sets `database`, and this command is for SQLite: PostgreSQL has pg_dump and pg_restore")

// usedKey is the text of the key that the folder's server has been using. Unlike SecretKey, it makes none.
func usedKey(cfg config.Config) (string, error) {
	if cfg.SecretKey != "" {
		return cfg.SecretKey, nil
	}
	text, err := secret.Read(filepath.Join(cfg.DataDir, SecretKeyFile))
	if err != nil {
		return "", fmt.Errorf("%w: if the server's configuration sets secret_key, name that file with --config", err)
	}
	return text, nil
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
