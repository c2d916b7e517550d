// Package models holds the GORM models, their migrations, and the one way to read and write them,
// on SQLite for one server or on PostgreSQL for any number.
package models

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river/riverdriver"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// ErrUnavailable marks a failure that is not the caller's and may pass: the database is down, or its disk is full.
var ErrUnavailable = errors.New("the database is unavailable")

// DB is the database: a pool of readers, and one writer that commits callers in groups.
type DB struct {
	backend backend
	reads   *gorm.DB
	writes  *gorm.DB
	// process tells this DB from every other on the same database, and from itself after a restart.
	process   string
	listeners listeners
	// queries, commits and writing are what Activity reports.
	queries, commits, writing atomic.Int64
	// writeFailed is set when the database could not take a write, until CheckReady has seen that it can again.
	writeFailed atomic.Bool

	queue chan *write
	// open ends at Close.
	open    context.Context
	shut    context.CancelFunc
	running sync.WaitGroup
}

// backend is what differs between the two databases, apart from search and the care of SQLite's files.
type backend interface {
	dialectors() (reads, writes gorm.Dialector)
	river() riverdriver.Driver[*sql.Tx]
	migrate(ctx context.Context) error
	// begin waits until the transaction is the only one that writes.
	begin(tx *sql.Tx) error
	close() error
}

// IsPostgres reports whether a source is a PostgreSQL URL, and not the path of a SQLite file.
func IsPostgres(source string) bool {
	return strings.HasPrefix(source, "postgres://") || strings.HasPrefix(source, "postgresql://")
}

// Open brings the database at source to the current format. A SQLite file is created if it is missing.
func Open(ctx context.Context, source string) (*DB, error) { return open(ctx, source, true) }

// OpenWithoutMigrating is for looking into a database that a server of another version may be using, or have used.
func OpenWithoutMigrating(ctx context.Context, source string) (*DB, error) {
	return open(ctx, source, false)
}

func open(ctx context.Context, source string, migrate bool) (_ *DB, err error) {
	db := &DB{process: rand.Text(), queue: make(chan *write)}
	if IsPostgres(source) {
		db.backend, err = openPostgres(ctx, source)
	} else {
		db.backend, err = openSQLite(source)
	}
	if err != nil {
		return nil, err
	}
	db.open, db.shut = context.WithCancel(context.Background())
	if err := db.start(ctx, migrate); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (db *DB) start(ctx context.Context, migrate bool) (err error) {
	if migrate {
		if err := db.backend.migrate(ctx); err != nil {
			return err
		}
	}
	reads, writes := db.backend.dialectors()
	if db.reads, err = newORM(reads); err != nil {
		return err
	}
	if db.writes, err = newORM(writes); err != nil {
		return err
	}
	db.running.Go(db.commitLoop)
	if shared, ok := db.backend.(*postgres); ok {
		db.running.Go(func() { db.listenToOthers(shared) })
	}
	return nil
}

func newORM(dialector gorm.Dialector) (*gorm.DB, error) {
	return gorm.Open(dialector, &gorm.Config{
		SkipDefaultTransaction: true,
		TranslateError:         true,
		NowFunc:                Now,
		Logger:                 logger.Discard, // GORM would log users' text with each slow or failed statement
	})
}

// Shared reports whether other servers may be using the database too.
func (db *DB) Shared() bool { return onPostgres(db.reads) }

func onPostgres(db *gorm.DB) bool { return db.Name() == "postgres" }

// Read starts a query that sees everything committed so far.
func (db *DB) Read(ctx context.Context) *gorm.DB {
	db.queries.Add(1)
	return db.reads.WithContext(ctx)
}

// Activity is what this process has asked of the database since it opened it, River's own work aside.
type Activity struct {
	Reads, Commits int64
	// Writing is the time for which it has been the one writer.
	Writing time.Duration
}

// Activity returns the counts so far.
func (db *DB) Activity() Activity {
	return Activity{Reads: db.queries.Load(), Commits: db.commits.Load(), Writing: time.Duration(db.writing.Load())}
}

// River is the driver for River's client. Its tables are migrated with ours.
func (db *DB) River() riverdriver.Driver[*sql.Tx] { return db.backend.river() }

// CheckReady returns an error unless the database answers and has room for more. For a full disk that is ErrDiskFull.
func (db *DB) CheckReady(ctx context.Context) error {
	if err := db.Read(ctx).Exec("SELECT 1 FROM tokens LIMIT 1").Error; err != nil {
		return err
	}
	return db.checkWritable(ctx)
}

// Size is the bytes that the database takes.
func (db *DB) Size(ctx context.Context) (bytes int64, err error) {
	query := "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
	if db.Shared() {
		query = "SELECT pg_database_size(current_database())"
	}
	err = db.Read(ctx).Raw(query).Scan(&bytes).Error
	return bytes, err
}

// Close waits for the writes under way. Later ones fail with ErrClosed.
func (db *DB) Close() error {
	db.shut()
	db.running.Wait()
	return db.backend.close()
}

// Now is the present as it is stored.
func Now() time.Time { return Stored(time.Now()) }

// Stored rounds a time to what every database keeps. SQLite compares times as text, so they must all be in UTC.
func Stored(t time.Time) time.Time { return t.UTC().Truncate(time.Microsecond) }

// NotFound reports whether err means that a query for one row found none.
func NotFound(err error) bool { return errors.Is(err, gorm.ErrRecordNotFound) }
