package datadir

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/models"
)

// Restored says what a restore did.
type Restored struct {
	// Earlier is the folder to which the files that were there have been moved, if there were any.
	Earlier string
	// Notes are for the person who asked for the restore.
	Notes []string
}

// Restore puts a backup into a folder whose server is stopped. It changes nothing until the whole backup has been checked.
// It replaces a database that is there only if asked to.
func Restore(ctx context.Context, cfg config.Config, path string, replace bool) (restored Restored, err error) {
	if cfg.Database != "" {
		return restored, errPostgres
	}
	unlock, err := Lock(cfg.DataDir)
	if err != nil {
		return restored, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	if !replace && (exists(Source(cfg)) || movedTo(cfg.DataDir) != "") {
		return restored, fmt.Errorf("%s has a database already: add --replace, or choose another --data-dir", cfg.DataDir)
	}
	staged, remove, err := newStaging(cfg.DataDir)
	if err != nil {
		return restored, err
	}
	defer remove()
	if err := stageBackup(ctx, path, staged); err != nil {
		return restored, fmt.Errorf("%s cannot be restored: %w", path, err)
	}
	if restored.Notes, err = catchUp(ctx, cfg, staged); err != nil {
		return restored, fmt.Errorf("%s cannot be restored: %w", path, err)
	}
	if restored.Earlier, err = setAside(cfg.DataDir); err != nil {
		return restored, err
	}
	for _, name := range backedUp {
		if err := os.Rename(filepath.Join(staged, name), filepath.Join(cfg.DataDir, name)); err != nil {
			return restored, err
		}
	}
	return restored, flush(cfg.DataDir)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func stageBackup(ctx context.Context, path, staged string) error {
	if err := unpack(path, staged); err != nil {
		return err
	}
	for _, name := range backedUp {
		if info, err := os.Stat(filepath.Join(staged, name)); err != nil || info.Size() == 0 {
			return fmt.Errorf("it holds no %s", name)
		}
	}
	key, err := secret.Read(filepath.Join(staged, SecretKeyFile))
	if err != nil {
		return err
	}
	database := filepath.Join(staged, DatabaseFile)
	if err := models.Verify(ctx, database); err != nil {
		return err
	}
	return checkKey(ctx, key, database)
}

func unpack(path, folder string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return errors.New("it is not a file that `switchboard backup` wrote")
	}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			_, err = io.Copy(io.Discard, unzipped) // the checksum comes last
			return err
		case err != nil:
			return err
		case !slices.Contains(backedUp, header.Name):
			return fmt.Errorf("it holds %.100q, which no backup does", header.Name)
		}
		if err := unpackFile(archive, filepath.Join(folder, header.Name)); err != nil {
			return err
		}
	}
}

func unpackFile(content io.Reader, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return file.Sync()
}

// replacedPrefix starts the name of a folder that holds the files which a restore has replaced.
const replacedPrefix = "replaced-"

// setAside takes the write-ahead log too, which SQLite would otherwise replay into the restored database.
func setAside(dir string) (earlier string, err error) {
	for _, name := range []string{
		DatabaseFile, DatabaseFile + "-wal", DatabaseFile + "-shm", SecretKeyFile, OwnerTokenFile, movedFile,
	} {
		if !exists(filepath.Join(dir, name)) {
			continue
		}
		if earlier == "" {
			if earlier, err = os.MkdirTemp(dir, replacedPrefix+time.Now().Format(time.DateOnly)+"-"); err != nil {
				return "", err
			}
		}
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(earlier, name)); err != nil {
			return earlier, err
		}
	}
	return earlier, nil
}
