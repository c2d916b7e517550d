package models

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime"

	"github.com/mattn/go-sqlite3"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	gormsqlite "gorm.io/driver/sqlite"
	"gorm.io/gorm"
)

// sqlite is a file that one server has to itself.
type sqlite struct {
	path            string
	readers, writer *sql.DB
	reserve         reserve
}

func openSQLite(path string) (*sqlite, error) {
	// SQLite would create a file that everyone can read, and gives its other files the same mode.
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	// FULL makes an acknowledged write survive a power cut; group commit pays for it.
	// Keys that are hashes touch pages all over their index, so the writer caches 16 MiB and not SQLite's usual 2.
	const writing = "_journal_mode=WAL&_synchronous=FULL&_txlock=immediate&_foreign_keys=on&_secure_delete=on&_cache_size=-16384"
	writer := sql.OpenDB(writerSource(sqliteSource(path, writing)))
	writer.SetMaxOpenConns(1)
	return &sqlite{
		path: path, writer: writer, readers: sqlitePool(path, "_query_only=on", max(4, runtime.GOMAXPROCS(0))),
	}, nil
}

func sqliteSource(path, options string) string {
	source := url.URL{
		Scheme: "file", OmitHost: true, Path: path, RawQuery: options + "&_busy_timeout=5000&_stmt_cache_size=128",
	}
	return source.String()
}

func sqlitePool(path, options string, connections int) *sql.DB {
	pool, _ := sql.Open(gormsqlite.DriverName, sqliteSource(path, options)) // fails only for an unknown driver
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool
}

func (s *sqlite) dialectors() (reads, writes gorm.Dialector) {
	return gormsqlite.New(gormsqlite.Config{Conn: s.readers}), gormsqlite.New(gormsqlite.Config{Conn: s.writer})
}

func (s *sqlite) river() riverdriver.Driver[*sql.Tx] { return riversqlite.New(s.writer) }

func (s *sqlite) migrate(ctx context.Context) error {
	if err := migrate(ctx, goose.DialectSQLite3, s.writer, s.river()); err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	return nil
}

// begin has nothing to wait for: there is one connection that writes.
func (*sqlite) begin(*sql.Tx) error { return nil }

func (s *sqlite) close() error { return errors.Join(s.readers.Close(), s.writer.Close()) }

// markDiskFault adds ErrUnavailable to SQLite's report of a full or failing disk.
func markDiskFault(err error) error {
	if fault, ok := errors.AsType[sqlite3.Error](err); ok &&
		(fault.Code == sqlite3.ErrFull || fault.Code == sqlite3.ErrIoErr) {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

// Snapshot writes the SQLite file at path, as it is at one moment, to a new file. A server may be using it meanwhile.
func Snapshot(ctx context.Context, path, to string) error {
	source := sqlitePool(path, "mode=rw", 1)
	defer source.Close()
	if _, err := source.ExecContext(ctx, "VACUUM INTO ?", to); err != nil {
		return err
	}
	// The server may not have erased the words of deleted messages from its search index yet.
	copied := sqlitePool(to, "mode=rw&_secure_delete=on", 1)
	defer copied.Close()
	_, err := copied.ExecContext(ctx, rewriteSearchIndex)
	return err
}

// Verify checks every page of the SQLite file at path, and that this Switchboard can open it. It changes nothing.
func Verify(ctx context.Context, path string) error {
	file := sqlitePool(path, "mode=rw", 1)
	defer file.Close()
	var verdict string
	if err := file.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return fmt.Errorf("the database is damaged: %s", verdict)
	}
	_, err := newMigrator(ctx, goose.DialectSQLite3, file)
	return err
}
