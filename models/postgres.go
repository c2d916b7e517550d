package models

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	gormpostgres "gorm.io/driver/postgres"
	"gorm.io/gorm"
)

// The advisory locks, which are each database's own.
const (
	// writeLock makes all nodes' writes take turns, as on SQLite. So a transaction can trust what it has read,
	// and rows are numbered in the order of their commits: a cursor never passes one that is still to come.
	writeLock   = "7377697463680001"
	migrateLock = "7377697463680002"
)

const (
	// stallLimit is when PostgreSQL drops a node that has gone silent in a transaction, and frees the write lock.
	// It is well under LeaseTime, so that the others' leases outlast it.
	stallLimit = 8 * time.Second

	readConnections  = 8
	riverConnections = 4
)

// postgres is a database that any number of servers share.
type postgres struct {
	config          *pgx.ConnConfig
	readers, writer *sql.DB
	// plain is without the wrapper of postgres_conn.go and its time limit, for River and migrations.
	plain     *sql.DB
	plainPool *pgxpool.Pool
}

func openPostgres(ctx context.Context, source string) (*postgres, error) {
	config, err := pgxpool.ParseConfig(source)
	if err != nil {
		// The library's error quotes the URL, and cannot always tell which part of a bad one is the password.
		return nil, errors.New("the database's URL cannot be used: write it as postgres://user:password@host:5432/name, " +
			"with any special character of the password in %-form, and check its options and the files that they name")
	}
	p := &postgres{config: config.ConnConfig}
	p.config.ConnectTimeout = cmp.Or(p.config.ConnectTimeout, 5*time.Second)
	p.config.RuntimeParams["application_name"] = cmp.Or(p.config.RuntimeParams["application_name"], "switchboard")
	p.config.AfterConnect = sessionSettings(p.config.RuntimeParams)
	config.MaxConns = riverConnections
	if p.plainPool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	p.plain, p.readers, p.writer = stdlib.OpenDBFromPool(p.plainPool), p.pool(readConnections), p.pool(1)
	return p, nil
}

// sessionSettings returns a function that applies our settings after connecting, since a pooler refuses them in the
// start-up message. A value that the URL gives for one of them wins, and is removed from fromURL.
func sessionSettings(fromURL map[string]string) pgconn.AfterConnectFunc {
	stall := strconv.FormatInt(stallLimit.Milliseconds(), 10)
	var values [][]byte
	for name, value := range map[string]string{
		"idle_in_transaction_session_timeout": stall, "tcp_user_timeout": stall,
		"default_transaction_isolation": "read committed", // a stricter one would take its snapshot before the write lock
	} {
		values = append(values, []byte(name), []byte(cmp.Or(fromURL[name], value)))
		delete(fromURL, name)
	}
	return func(ctx context.Context, connection *pgconn.PgConn) error {
		ctx, cancel := context.WithTimeout(ctx, stallLimit)
		defer cancel()
		const set = "SELECT set_config($1, $2, false), set_config($3, $4, false), set_config($5, $6, false)"
		return connection.ExecParams(ctx, set, values, nil, nil, nil).Read().Err
	}
}

func (p *postgres) pool(connections int) *sql.DB {
	pool := sql.OpenDB(connector{stdlib.GetConnector(*p.config)})
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool
}

func (p *postgres) dialectors() (reads, writes gorm.Dialector) {
	return gormpostgres.New(gormpostgres.Config{Conn: p.readers}), gormpostgres.New(gormpostgres.Config{Conn: p.writer})
}

func (p *postgres) river() riverdriver.Driver[*sql.Tx] {
	return riverdatabasesql.NewWithPgxListener(p.plain, p.plainPool)
}

// migrate lets one node at a time look at the format. The lock ends with its connection.
func (p *postgres) migrate(ctx context.Context) error {
	locker, err := pgx.ConnectConfig(ctx, p.config)
	if err != nil {
		return err
	}
	defer locker.Close(ctx)
	if encoding := locker.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return fmt.Errorf("the database's encoding is %s: create it with ENCODING 'UTF8'", encoding)
	}
	if _, err := locker.Exec(ctx, "SELECT pg_advisory_lock("+migrateLock+")"); err != nil {
		return err
	}
	return migrate(ctx, goose.DialectPostgres, p.plain, p.river())
}

func (*postgres) begin(tx *sql.Tx) error {
	_, err := tx.Exec("SELECT pg_advisory_xact_lock(" + writeLock + ")")
	return err
}

func (p *postgres) close() error {
	defer p.plainPool.Close()
	return errors.Join(p.readers.Close(), p.writer.Close(), p.plain.Close())
}
