package datadir

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/models"
)

// backedUp are the files of a backup, which is a gzipped tar. The database is last, so a restore ends with it.
var backedUp = []string{SecretKeyFile, OwnerTokenFile, DatabaseFile}

// Backup writes the database as it is at one moment, and its keys, to a new file. A server may be running meanwhile.
func Backup(ctx context.Context, cfg config.Config, path string) error {
	source, err := sqliteFile(cfg)
	if err != nil {
		return err
	}
	if err := CheckMove(ctx, cfg); err != nil {
		return err
	}
	if exists(path) {
		return fmt.Errorf("%s exists already: choose another name", path)
	}
	removeAbandoned(filepath.Dir(path))
	// The snapshot is made beside the backup, so that it cannot fill the server's disk if that is another.
	staged, remove, err := newStaging(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer remove()
	if err := stageKeys(ctx, cfg, staged); err != nil {
		return err
	}
	if err := models.Snapshot(ctx, source, filepath.Join(staged, DatabaseFile)); err != nil {
		return fmt.Errorf("copy the database: %w", err)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(staged), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return err
	}
	defer file.Close()
	if err := pack(file, staged); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return flush(filepath.Dir(path))
}

func stageKeys(ctx context.Context, cfg config.Config, staged string) error {
	key, err := usedKey(ctx, cfg)
	if err != nil {
		return err
	}
	token, err := secret.Read(filepath.Join(cfg.DataDir, OwnerTokenFile))
	if err != nil {
		return fmt.Errorf("%w: start the server, which makes a new one", err)
	}
	if err := stageKey(staged, key); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(staged, OwnerTokenFile), []byte(token+"\n"), 0o600)
}

func stageKey(staged, key string) error {
	return renameio.WriteFile(filepath.Join(staged, SecretKeyFile), []byte(key+"\n"), 0o600, renameio.WithTempDir(staged))
}

func pack(out io.Writer, folder string) error {
	zipped, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // fails only for an unknown level
	archive := tar.NewWriter(zipped)
	for _, name := range backedUp {
		if err := packFile(archive, filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return zipped.Close()
}

func packFile(archive *tar.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{
		Name: info.Name(), Size: info.Size(), Mode: 0o600, ModTime: info.ModTime(),
	}); err != nil {
		return err
	}
	_, err = io.Copy(archive, file)
	return err
}

// flush makes a folder's list of files survive a power cut.
func flush(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
