package models

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
)

// ReadKeyCheck returns a database's KeyCheck, which is empty if it has none.
func ReadKeyCheck(ctx context.Context, source string) (check KeyCheck, err error) {
	err = peek(ctx, source, "SELECT (SELECT fingerprint FROM key_checks)", &check.Fingerprint)
	return check, err
}

// IsUsed reports whether a database has a server's data. Every server leaves its owner's token.
func IsUsed(ctx context.Context, source string) (used bool, err error) {
	err = peek(ctx, source, "SELECT EXISTS (SELECT 1 FROM tokens)", &used)
	return used, err
}

// peek reads one value from a database that it neither creates nor migrates. On PostgreSQL, where a database exists before
// its tables do, a missing table leaves the value as it is.
func peek(ctx context.Context, source, query string, into any) (err error) {
	if !IsPostgres(source) {
		file := sqlitePool(source, "mode=rw", 1)
		defer file.Close()
		return file.QueryRowContext(ctx, query).Scan(into)
	}
	p, err := openPostgres(ctx, source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.close()) }()
	err = p.readers.QueryRowContext(ctx, query).Scan(into)
	const undefinedTable = "42P01"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		return nil
	}
	return err
}
