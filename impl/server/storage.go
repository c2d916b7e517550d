package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/switchboard/switchboard/impl/access"
	"github.com/switchboard/switchboard/impl/config"
	"github.com/switchboard/switchboard/impl/secret"
	"github.com/switchboard/switchboard/models"
)

// The files of the data folder.
const (
	lockFile       = "server.lock"
	databaseFile   = "switchboard.db"
	secretKeyFile  = "secret.key"
	ownerTokenFile = "owner.token"
)

// storage is the data folder, held by this server alone.
type storage struct {
	lock   *flock.Flock
	db     *models.DB
	key    *secret.Key
	tokens *access.Tokens
}

func openStorage(ctx context.Context, cfg config.Config) (_ *storage, err error) {
	s := &storage{lock: flock.New(filepath.Join(cfg.DataDir, lockFile))}
	locked, err := s.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("another Switchboard server is already using %s: stop it, or give this one its own --data-dir", cfg.DataDir)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.close())
		}
	}()

	if s.key, err = secretKey(cfg); err != nil {
		return nil, err
	}
	// SQLite would create a file that everyone can read, and gives its other files the same mode.
	path := filepath.Join(cfg.DataDir, databaseFile)
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	if err := file.Close(); err != nil {
		return nil, err
	}
	if s.db, err = models.Open(ctx, path); err != nil {
		return nil, err
	}
	s.tokens = access.NewTokens(s.db, s.key)
	return s, s.tokens.InstallOwner(ctx, filepath.Join(cfg.DataDir, ownerTokenFile))
}

func secretKey(cfg config.Config) (*secret.Key, error) {
	if cfg.SecretKey != "" {
		return secret.NewKey(cfg.SecretKey)
	}
	path := filepath.Join(cfg.DataDir, secretKeyFile)
	text, err := secret.File(path, func() string { return rand.Text() + rand.Text() })
	if err != nil {
		return nil, err
	}
	if len(text) < config.MinSecretKey {
		return nil, fmt.Errorf("%s is damaged: restore it from a backup", path)
	}
	return secret.NewKey(text)
}

func (s *storage) close() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	return errors.Join(err, s.lock.Unlock())
}
