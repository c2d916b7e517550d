package datadir

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/models"
)

// errOtherKey stops a server that would otherwise refuse every reply token and sign every callback wrongly, without
// saying why.
var errOtherKey = errors.New("this secret key is not the database's")

// SecretKey is the configured key, or else the folder's. A new database takes it as its own, and any other refuses a
// different one.
func SecretKey(ctx context.Context, cfg config.Config, db *models.DB) (key *secret.Key, err error) {
	err = db.Write(ctx, func(tx *models.Tx) error {
		var check models.KeyCheck
		if err := tx.Limit(1).Find(&check).Error; err != nil {
			return err
		}
		text, err := serverKey(cfg, check.Fingerprint == nil)
		if err != nil {
			return err
		}
		if key, err = openKey(text, check); err != nil {
			return err
		}
		if check.Fingerprint != nil {
			return nil
		}
		if err := tx.NoteSecret(key.Fingerprint()); err != nil {
			return err
		}
		return tx.Create(&models.KeyCheck{Fingerprint: key.Fingerprint()}).Error
	})
	return key, withKeyAdvice(err)
}

// CheckSecretKey gives the refusal that SecretKey would, and changes nothing.
func CheckSecretKey(cfg config.Config, check models.KeyCheck) error {
	text, err := serverKey(cfg, false)
	if check.Fingerprint == nil && errors.Is(err, fs.ErrNotExist) { // the server will make one
		return nil
	}
	if err == nil {
		_, err = openKey(text, check)
	}
	return withKeyAdvice(err)
}

func withKeyAdvice(err error) error {
	if errors.Is(err, errOtherKey) || errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: set secret_key to the secret key that the database was first used with, which is in "+
			"that server's config or in %s in its data folder", err, SecretKeyFile)
	}
	return err
}

// serverKey generates a key only for a new database. A database that has been used would refuse it.
func serverKey(cfg config.Config, newDatabase bool) (text string, err error) {
	path := filepath.Join(cfg.DataDir, SecretKeyFile)
	switch {
	case cfg.SecretKey != "":
		return cfg.SecretKey, nil
	case newDatabase:
		text, err = secret.File(path, func() string { return rand.Text() + rand.Text() })
	default:
		text, err = secret.Read(path)
	}
	if err == nil && len(text) < config.MinSecretKey {
		err = fmt.Errorf("%s is damaged: restore it from a backup", path)
	}
	return text, err
}

func openKey(text string, check models.KeyCheck) (*secret.Key, error) {
	key, err := secret.NewKey(text)
	if err == nil && check.Fingerprint != nil && !bytes.Equal(check.Fingerprint, key.Fingerprint()) {
		return nil, errOtherKey
	}
	return key, err
}

// checkKey refuses a key that is not that of a SQLite file.
func checkKey(ctx context.Context, text, database string) error {
	check, err := models.ReadKeyCheck(ctx, database)
	if err == nil {
		_, err = openKey(text, check)
	}
	return err
}

// usedKey is the text of the key that the folder's server has been using.
func usedKey(ctx context.Context, cfg config.Config) (string, error) {
	text, err := serverKey(cfg, false)
	if err == nil {
		err = checkKey(ctx, text, Source(cfg))
	}
	if errors.Is(err, errOtherKey) || errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w: if the server's configuration sets secret_key, name that file with --config", err)
	}
	return text, err
}
