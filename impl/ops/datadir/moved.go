package datadir

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/models"
)

// movedTo describes the PostgreSQL database that holds a folder's data. It is empty if the data has not been moved.
func movedTo(dir string) string { return readNote(dir, movedFile) }

// describePostgres names a database without its password.
func describePostgres(source string) string {
	target, err := pgconn.ParseConfig(source)
	if err != nil {
		return "a PostgreSQL database"
	}
	return fmt.Sprintf("the PostgreSQL database %s on %s, port %d", target.Database, target.Host, target.Port)
}

func markMoved(dir, source string) error {
	if err := writeNote(dir, movedFile, describePostgres(source)); err != nil {
		return err
	}
	return flush(dir)
}

// CheckMove refuses the wrong database for a folder that is marked as moved to PostgreSQL. The SQLite file would lack all that
// has happened since, and its waiting jobs would run a second time. In an unused PostgreSQL database a server would start with
// nothing, and the file's data could then no longer be moved to it.
func CheckMove(ctx context.Context, cfg config.Config) error {
	target, mark := movedTo(cfg.DataDir), filepath.Join(cfg.DataDir, movedFile)
	switch {
	case target == "":
		return nil
	case cfg.Database == "":
		return fmt.Errorf("the data of %s has moved to %s: set `database` or SWITCHBOARD_DATABASE to its URL. "+
			"To use SQLite here anyway, without anything that PostgreSQL has stored, delete %s", cfg.DataDir, target, mark)
	case !exists(filepath.Join(cfg.DataDir, DatabaseFile)):
		return nil
	}
	if used, err := models.IsUsed(ctx, cfg.Database); err != nil || used {
		return err
	}
	return fmt.Errorf("%s is empty, and the data of %s should be in %s: correct `database` or, if the move was cut short, "+
		"run `switchboard migrate` again. To start with nothing, delete %s", describePostgres(cfg.Database), cfg.DataDir, target, mark)
}

// NoteDatabase marks the folder of a server that runs on PostgreSQL, unless the folder also has a SQLite database with
// other data of its own.
func NoteDatabase(ctx context.Context, cfg config.Config, db *models.DB) error {
	if cfg.Database == "" || movedTo(cfg.DataDir) == describePostgres(cfg.Database) {
		return nil
	}
	file := filepath.Join(cfg.DataDir, DatabaseFile)
	if exists(file) && movedTo(cfg.DataDir) == "" && !isCopyOf(ctx, db, file) {
		return nil
	}
	return markMoved(cfg.DataDir, cfg.Database)
}

// isCopyOf reports whether a database began as a copy of a SQLite file. Then both have the same first token, made at the
// same moment.
func isCopyOf(ctx context.Context, db *models.DB, file string) bool {
	original, err := models.OpenWithoutMigrating(ctx, file)
	if err != nil {
		return false
	}
	defer original.Close()
	var ours, theirs models.Token
	if db.Read(ctx).Select("hash", "created_at").Order("id").Take(&ours).Error != nil {
		return false
	}
	if original.Read(ctx).Select("hash", "created_at").Order("id").Take(&theirs).Error != nil {
		return false
	}
	return ours.Hash == theirs.Hash && ours.CreatedAt.Equal(theirs.CreatedAt)
}
