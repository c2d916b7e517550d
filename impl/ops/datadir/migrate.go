package datadir

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/models"
)

// Migrate copies the database of a folder whose server is stopped to an empty PostgreSQL database, and indexes it for
// search.
func Migrate(
	ctx context.Context, cfg config.Config, url string, progress func(done, total int64),
) (counts []models.TableCount, err error) {
	if !models.IsPostgres(url) {
		return nil, errors.New("--to must be a URL that starts with postgres://")
	}
	cfg.Database = "" // it may have been set ahead of the move
	source, err := sqliteFile(cfg)
	if err != nil {
		return nil, err
	}
	// With the wrong key, the configuration is not the server's, and the node's name may be wrong too.
	if _, err := usedKey(ctx, cfg); err != nil {
		return nil, err
	}
	unlock, err := Lock(cfg.DataDir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, unlock()) }()

	// A move to the same database may be tried again, since the first try may have been killed before it copied anything.
	earlier := movedTo(cfg.DataDir)
	if earlier != "" && earlier != describePostgres(url) {
		return nil, CheckMove(ctx, cfg)
	}

	cfg.Database = url
	transfer := models.Transfer{Node: cfg.NodeName(), Progress: progress}
	if transfer.From, err = models.Open(ctx, source); err != nil {
		return nil, err
	}
	defer transfer.From.Close()
	if transfer.To, err = models.Open(ctx, url); err != nil {
		return nil, err
	}
	defer transfer.To.Close()
	// The folder is marked first, so that no crash can leave the data in both places with nothing to say so.
	if err := markMoved(cfg.DataDir, url); err != nil {
		return nil, err
	}
	if counts, err = transfer.Run(ctx); err != nil {
		if earlier == "" {
			err = errors.Join(err, os.Remove(filepath.Join(cfg.DataDir, movedFile)))
		}
		return nil, fmt.Errorf("nothing was copied: %w", err)
	}
	if err := NoteNode(cfg); err != nil {
		return nil, fmt.Errorf("everything was copied: %w", err)
	}
	if err := transfer.To.IndexMessages(ctx); err != nil {
		return nil, fmt.Errorf("everything was copied, and the server will finish the search index: %w", err)
	}
	return counts, nil
}
