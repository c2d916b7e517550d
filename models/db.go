// Package models holds the GORM models, their migrations, and the one way to read and write them.
package models

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"time"

	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// DB is the database: a pool of readers, and one writer that commits callers in groups.
type DB struct {
	reads  *gorm.DB
	writes *gorm.DB

	readPool  *sql.DB
	writePool *sql.DB

	queue   chan *write
	closing chan struct{}
	closed  chan struct{}
}

// Open opens or creates the SQLite file at path and brings it to the current format.
func Open(ctx context.Context, path string) (*DB, error) {
	db := &DB{queue: make(chan *write), closing: make(chan struct{}), closed: make(chan struct{})}
	var err error
	// FULL makes an acknowledged write survive a power cut; group commit pays for it.
	db.writes, db.writePool, err = connect(path, "_journal_mode=WAL&_synchronous=FULL&_txlock=immediate&_foreign_keys=on", 1)
	if err != nil {
		return nil, err
	}
	if err = migrate(ctx, db.writePool); err == nil {
		db.reads, db.readPool, err = connect(path, "_query_only=on", max(4, runtime.GOMAXPROCS(0)))
	}
	if err != nil {
		return nil, errors.Join(err, db.writePool.Close())
	}
	go db.commitLoop()
	return db, nil
}

func connect(path, options string, connections int) (*gorm.DB, *sql.DB, error) {
	source := url.URL{Scheme: "file", OmitHost: true, Path: path, RawQuery: options + "&_busy_timeout=5000&_stmt_cache_size=128"}
	orm, err := gorm.Open(sqlite.Open(source.String()), &gorm.Config{
		SkipDefaultTransaction: true,
		TranslateError:         true,
		NowFunc:                Now,
		Logger:                 logger.Discard, // GORM would log users' text with each slow or failed statement
	})
	if err != nil {
		return nil, nil, fmt.Errorf("open %s: %w", path, err)
	}
	pool, err := orm.DB()
	if err != nil {
		return nil, nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return orm, pool, nil
}

// Read starts a query that sees everything committed so far.
func (db *DB) Read(ctx context.Context) *gorm.DB { return db.reads.WithContext(ctx) }

// WritePool is the writer's connection, for River, which must share it.
func (db *DB) WritePool() *sql.DB { return db.writePool }

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error {
	return db.Read(ctx).Exec("SELECT 1 FROM tokens LIMIT 1").Error
}

// Close waits for the writes under way. Later ones fail with ErrClosed.
func (db *DB) Close() error {
	close(db.closing)
	<-db.closed
	return errors.Join(db.readPool.Close(), db.writePool.Close())
}

// Now is the present as it is stored.
func Now() time.Time { return Stored(time.Now()) }

// Stored rounds a time to what every database keeps. SQLite compares times as text, so they must all be in UTC.
func Stored(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }

// NotFound reports whether err means that a query for one row found none.
func NotFound(err error) bool { return errors.Is(err, gorm.ErrRecordNotFound) }
