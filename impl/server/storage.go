package server

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"github.com/switchboard/switchboard/impl/ops/datadir"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/models"
)

const ownerTokenFile = datadir.OwnerTokenFile

// storage is the database, and the data folder, which this server holds alone.
type storage struct {
	unlock func() error
	db     *models.DB
	key    *secret.Key
	tokens *access.Tokens
}

func openStorage(ctx context.Context, cfg config.Config) (_ *storage, err error) {
	s := &storage{}
	if s.unlock, err = datadir.Lock(cfg.DataDir); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.close())
		}
	}()

	if err := datadir.CheckMove(ctx, cfg); err != nil {
		return nil, err
	}
	if cfg.Database == "" {
		if err := models.ReleaseReserve(datadir.Source(cfg)); err != nil {
			return nil, err
		}
	}
	if s.db, err = models.Open(ctx, datadir.Source(cfg)); err != nil {
		return nil, err
	}
	if s.key, err = datadir.SecretKey(ctx, cfg, s.db); err != nil {
		return nil, err
	}
	if err := datadir.NoteDatabase(ctx, cfg, s.db); err != nil {
		return nil, err
	}
	s.tokens = access.NewTokens(s.db, s.key)
	err = s.tokens.InstallOwner(ctx, filepath.Join(cfg.DataDir, ownerTokenFile), cfg.NodeName(), datadir.FormerNode(cfg))
	if err != nil {
		return nil, err
	}
	return s, datadir.NoteNode(cfg)
}

func (s *storage) close() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	return errors.Join(err, s.unlock())
}

// lookAfterFiles keeps space in reserve for a full disk, and erases what has been deleted, until stop is called.
func (s *server) lookAfterFiles() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { s.db.KeepReserve(ctx, s.reportDisk) })
	running.Go(func() { s.retention.KeepErased(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

func (s *server) reportDisk(full bool) {
	if full {
		s.log.Error("the disk is full, so new work is refused: free some space, or delete jobs or messages",
			"folder", s.cfg.DataDir)
	} else {
		s.log.Info("the disk has room again")
	}
}
