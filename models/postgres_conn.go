package models

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// This file wraps pgx's driver so that no query has to know which database it is on:
// any text can be stored, times come back in UTC, and an outage is ErrUnavailable, never a hang.

// queryTimeout bounds a query or a transaction, in case the network has gone silent.
const queryTimeout = 30 * time.Second

// PostgreSQL's text cannot hold NUL. It is stored as a code point that Unicode reserves for a program's own use.
var (
	escapeNUL   = strings.NewReplacer("\x00", "\ufdd0", "\ufdd0", "\ufdd1\ufdd0", "\ufdd1", "\ufdd1\ufdd1")
	unescapeNUL = strings.NewReplacer("\ufdd0", "\x00", "\ufdd1\ufdd0", "\ufdd0", "\ufdd1\ufdd1", "\ufdd1")
)

// escapePrefix starts both of the reserved code points in UTF-8.
const escapePrefix = "\xef\xb7"

// toPostgres also replaces each byte that is not UTF-8, as any JSON answer would.
func toPostgres(text string) string {
	text = strings.Map(func(r rune) rune { return r }, text)
	if strings.Contains(text, "\x00") || strings.Contains(text, escapePrefix) {
		return escapeNUL.Replace(text)
	}
	return text
}

func fromPostgres(text string) string {
	if strings.Contains(text, escapePrefix) {
		return unescapeNUL.Replace(text)
	}
	return text
}

type connector struct{ driver.Connector }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return conn{opened.(*stdlib.Conn)}, nil
}

type conn struct{ *stdlib.Conn }

// outages are the starts of the SQLSTATEs for a lost connection, a lack of resources, an operator's act, a failing disk
// and a standby.
var outages = []string{"08", "53", "57", "58", "25006"}

func isOutage(err error) bool {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	return refused && slices.ContainsFunc(outages, func(code string) bool { return strings.HasPrefix(refusal.Code, code) })
}

// mark adds ErrUnavailable to an error that is not the query's fault.
func (c conn) mark(err error) error {
	if err == nil || errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) {
		return err
	}
	if isOutage(err) || c.Conn.Conn().IsClosed() {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

func (conn) CheckNamedValue(argument *driver.NamedValue) error {
	// A value that database/sql cannot convert is left to pgx, which takes more types.
	if value, err := driver.DefaultParameterConverter.ConvertValue(argument.Value); err == nil {
		argument.Value = value
	}
	if text, ok := argument.Value.(string); ok {
		argument.Value = toPostgres(text)
	}
	return nil
}

func (c conn) ResetSession(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stallLimit)
	defer cancel()
	return c.Conn.ResetSession(ctx)
}

func (c conn) ExecContext(ctx context.Context, query string, arguments []driver.NamedValue) (driver.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	result, err := c.Conn.ExecContext(ctx, query, arguments)
	return result, c.mark(err)
}

func (c conn) QueryContext(ctx context.Context, query string, arguments []driver.NamedValue) (driver.Rows, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	found, err := c.Conn.QueryContext(ctx, query, arguments)
	if err != nil {
		cancel()
		return nil, c.mark(err)
	}
	return rows{Rows: found, conn: c, cancel: cancel}, nil
}

func (c conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	begun, err := c.Conn.BeginTx(ctx, options)
	if err != nil {
		cancel()
		return nil, c.mark(err)
	}
	return transaction{Tx: begun, conn: c, cancel: cancel}, nil
}

type rows struct {
	driver.Rows
	conn   conn
	cancel context.CancelFunc
}

func (r rows) Next(values []driver.Value) error {
	if err := r.Rows.Next(values); err != nil {
		return r.conn.mark(err)
	}
	for i, value := range values {
		switch value := value.(type) {
		case string:
			values[i] = fromPostgres(value)
		case time.Time:
			values[i] = value.UTC()
		}
	}
	return nil
}

func (r rows) Close() error {
	defer r.cancel()
	return r.conn.mark(r.Rows.Close())
}

type transaction struct {
	driver.Tx
	conn   conn
	cancel context.CancelFunc
}

func (t transaction) Commit() error {
	defer t.cancel()
	return t.conn.mark(t.Tx.Commit())
}

func (t transaction) Rollback() error {
	defer t.cancel()
	return t.Tx.Rollback()
}
