package models

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// Transfer copies a SQLite database that no server is using into an empty PostgreSQL one.
type Transfer struct {
	From, To *DB
	// Node is the name that the source's server will have. Its sessions, folders and owner's token stay its own.
	Node string
	// Progress hears how many of the rows have been sent.
	Progress func(done, total int64)
}

// TableCount is how many rows a table has.
type TableCount struct {
	Table string `json:"table"`
	Rows  int64  `json:"rows"`
}

// ownTables come in the order of their creation, and so each after those that it refers to.
const ownTables = `SELECT name FROM sqlite_schema WHERE type = 'table'
	AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'goose_*' AND name NOT GLOB 'river_*'
	AND name NOT GLOB 'inbox_search*' AND name <> 'erasures'
	ORDER BY rowid`

// River's two schemas differ, so only what a waiting task needs is copied. It keeps its id, by which a delivery knows it.
const (
	taskTable    = "river_job"
	waitingTasks = "SELECT id, json(args) AS args, kind, queue, priority, max_attempts, scheduled_at FROM river_job " +
		"WHERE finalized_at IS NULL"
)

func rowsOf(table string) string {
	if table == taskTable {
		return waitingTasks
	}
	return "SELECT * FROM " + table
}

// Run copies everything or nothing, and returns the counts that it found on both sides. The search index is not copied.
func (t Transfer) Run(ctx context.Context) ([]TableCount, error) {
	target, ok := t.To.backend.(*postgres)
	if !ok || t.From.Shared() {
		return nil, errors.New("a database can be copied only from SQLite to PostgreSQL")
	}
	counts, total, err := t.countSource(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, target.config)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	var done int64
	sent := func() {
		done++
		t.Progress(done, total)
	}
	return counts, pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if err := claimEmpty(ctx, tx, counts); err != nil {
			return err
		}
		for _, count := range counts {
			if err := t.copyTable(ctx, tx, count, sent); err != nil {
				return fmt.Errorf("copy the table %s: %w", count.Table, err)
			}
		}
		return t.assignToNode(ctx, tx)
	})
}

func (t Transfer) countSource(ctx context.Context) (counts []TableCount, total int64, err error) {
	var tables []string
	if err := t.From.Read(ctx).Raw(ownTables).Scan(&tables).Error; err != nil {
		return nil, 0, err
	}
	for _, table := range append(tables, taskTable) {
		count := TableCount{Table: table}
		if err := t.From.Read(ctx).Raw("SELECT count(*) FROM (" + rowsOf(table) + ")").Scan(&count.Rows).Error; err != nil {
			return nil, 0, err
		}
		counts, total = append(counts, count), total+count.Rows
	}
	return counts, total, nil
}

// claimEmpty also keeps out any node that starts meanwhile.
func claimEmpty(ctx context.Context, tx pgx.Tx, tables []TableCount) error {
	if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock("+writeLock+")"); err != nil {
		return err
	}
	for _, each := range tables {
		var used bool
		if err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT 1 FROM "+each.Table+")").Scan(&used); err != nil {
			return err
		}
		if used {
			return fmt.Errorf("the PostgreSQL database already has rows in %s: name one that no Switchboard has used",
				each.Table)
		}
	}
	return nil
}

func (t Transfer) copyTable(ctx context.Context, tx pgx.Tx, want TableCount, sent func()) error {
	rows, err := t.From.Read(ctx).Raw(rowsOf(want.Table)).Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	_, err = tx.CopyFrom(ctx, pgx.Identifier{want.Table}, columns, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		sent()
		return scanForPostgres(rows, len(columns))
	}))
	if err != nil {
		return err
	}
	var arrived int64
	if err := tx.QueryRow(ctx, "SELECT count(*) FROM "+want.Table).Scan(&arrived); err != nil {
		return err
	}
	if arrived != want.Rows {
		return fmt.Errorf("it has %d rows, and %d arrived", want.Rows, arrived)
	}
	return t.continueNumbers(ctx, tx, want.Table, columns[0])
}

func scanForPostgres(rows *sql.Rows, columns int) ([]any, error) {
	values, into := make([]any, columns), make([]any, columns)
	for i := range values {
		into[i] = &values[i]
	}
	err := rows.Scan(into...)
	for i, value := range values {
		if text, ok := value.(string); ok {
			values[i] = toPostgres(text)
		}
	}
	return values, err
}

// continueNumbers makes a table's keys go on after the highest that was ever given, and not after the highest that is
// left, since a client's cursor may name a deleted row.
func (t Transfer) continueNumbers(ctx context.Context, tx pgx.Tx, table, key string) error {
	var sequence *string
	if err := tx.QueryRow(ctx, "SELECT pg_get_serial_sequence($1, $2)", table, key).Scan(&sequence); err != nil {
		return err
	}
	if sequence == nil { // the key is not a number that the database gives
		return nil
	}
	var given int64
	if err := t.From.Read(ctx).Raw("SELECT seq FROM sqlite_sequence WHERE name = ?", table).Scan(&given).Error; err != nil {
		return err
	}
	_, err := tx.Exec(ctx, "SELECT setval($1, greatest($2::bigint, (SELECT max("+key+") FROM "+table+")) + 1, false)",
		*sequence, given)
	return err
}

// assignToNode adds what only a shared database knows: whose disk an agent's session and the owner's token are on.
func (t Transfer) assignToNode(ctx context.Context, tx pgx.Tx) error {
	var batch pgx.Batch
	batch.Queue("UPDATE workflow_runs SET node = $1", t.Node)
	batch.Queue("UPDATE jobs SET node = $1 WHERE execution IN ('agent', 'command', 'merge') OR "+
		"execution = 'inference' AND status IN "+
		"('running', 'pause_requested', 'cancel_requested')", t.Node)
	batch.Queue("UPDATE tokens SET node = $1 WHERE principal = 'owner' AND NOT revoked", t.Node)
	batch.Queue("ANALYZE")
	return tx.SendBatch(ctx, &batch).Close()
}
