// Package datadir looks after the data folder: its lock, its keys, its backups, and its move to PostgreSQL.
package datadir

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/switchboard/switchboard/impl/platform/config"
)

// The files of the data folder.
const (
	DatabaseFile   = "switchboard.db"
	SecretKeyFile  = "secret.key"
	OwnerTokenFile = "owner.token"
	// movedFile exists when the folder's data is in PostgreSQL, and names that database.
	movedFile = "moved-to-postgres"
	// nodeFile has the name under which the folder was last used on PostgreSQL.
	nodeFile = "node"
	lockFile = "server.lock"
)

// Lock keeps every other server out of the folder, until unlock. It removes what a killed restore has left.
func Lock(dir string) (unlock func() error, err error) {
	lock := flock.New(filepath.Join(dir, lockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("a Switchboard server is already using %s: stop it, or choose another --data-dir", dir)
	}
	removeAbandoned(dir)
	return lock.Unlock, nil
}

// readNote returns the one line of a file in the folder, or nothing if there is no such file.
func readNote(dir, name string) string {
	text, _ := os.ReadFile(filepath.Join(dir, name)) // most folders have none
	return strings.TrimSpace(string(text))
}

func writeNote(dir, name, line string) error {
	return renameio.WriteFile(filepath.Join(dir, name), []byte(line+"\n"), 0o600)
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

var errPostgres = errors.New(
	"the configuration sets `database`, and this command is for SQLite: PostgreSQL has pg_dump and pg_restore")
