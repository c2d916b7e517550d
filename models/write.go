package models

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"gorm.io/gorm"
)

// maxGroup bounds how long the first caller in a group waits for the others.
// Past 64 savepoints in a transaction, PostgreSQL slows every reader down.
const maxGroup = 64

// maxRefused is how many of the waiting writes fail together when the database turns out to be down.
const maxRefused = 10_000

// ErrClosed is returned by a Write that came after Close.
var ErrClosed = errors.New("the database is closed")

// Tx is one caller's part of a transaction.
type Tx struct {
	*gorm.DB
	db    *DB
	last  []lastStep
	after []func()

	publications []publication
}

type lastStep struct {
	key any
	do  func(*Tx) error
}

// Finally runs do when the caller's change is done, still inside its transaction. However often a key is given
// before its step runs, the step runs once.
func (tx *Tx) Finally(key any, do func(*Tx) error) {
	if !slices.ContainsFunc(tx.last, func(step lastStep) bool { return step.key == key }) {
		tx.last = append(tx.last, lastStep{key, do})
	}
}

// AfterCommit runs do once the caller's writes are durable, and never if they are rolled back.
// It runs on the writer, in commit order, so it must not block or call Write.
func (tx *Tx) AfterCommit(do func()) { tx.after = append(tx.after, do) }

// SQL is the underlying transaction, for River.
func (tx *Tx) SQL() *sql.Tx { return tx.Statement.ConnPool.(*sql.Tx) }

type write struct {
	change func(*Tx) error
	tx     Tx
	err    error
	done   chan struct{}
}

// Write runs change atomically and returns once it is on disk. An error from change undoes it, and is returned as it is.
//
// Every writer, on every node, waits while change runs, so it must be quick and must not call Write.
// The context can only withdraw a write that has not begun. A nil result means that the change is committed. An error
// means that it is not, except that ErrUnavailable can hide a commit whose confirmation was lost.
func (db *DB) Write(ctx context.Context, change func(tx *Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := &write{change: change, tx: Tx{db: db}, done: make(chan struct{})}
	select {
	case db.queue <- w:
		<-w.done
		err := markDiskFault(w.err)
		if errors.Is(err, ErrUnavailable) {
			db.writeFailed.Store(true)
		}
		return err
	case <-db.open.Done():
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (db *DB) commitLoop() {
	for {
		select {
		case first := <-db.queue:
			db.commitGroup(first)
		case <-db.open.Done():
			return
		}
	}
}

// commitGroup commits first and whoever is waiting behind it, with one flush to disk. It does not wait for more
// writes to arrive.
func (db *DB) commitGroup(first *write) {
	group := []*write{first}
	var began time.Time
	var committing bool
	err := db.writes.Transaction(func(tx *gorm.DB) error {
		raw := tx.Statement.ConnPool.(*sql.Tx)
		if err := db.backend.begin(raw); err != nil {
			return err
		}
		began = time.Now()
		for i := 0; i < len(group); i++ {
			if err := group[i].apply(tx); err != nil {
				return err
			}
			if len(group) < maxGroup {
				group = append(group, db.waiting(1)...)
			}
		}
		err := db.notifyOthers(raw, group)
		committing = err == nil
		return err
	})
	if err == nil {
		db.commits.Add(1)
		db.writing.Add(int64(time.Since(began)))
	}
	if errors.Is(err, ErrUnavailable) {
		if committing { // it may have been committed all the same
			db.listeners.callAll()
		}
		group = append(group, db.waiting(maxRefused)...) // each would otherwise wait out a timeout of its own
	}
	for _, w := range group {
		if w.err == nil && err != nil {
			w.err = fmt.Errorf("commit: %w", err)
		}
		if w.err == nil {
			for _, do := range w.tx.after {
				do()
			}
		}
		close(w.done)
	}
}

// waiting takes writes that are in the queue now, up to a limit.
func (db *DB) waiting(limit int) (taken []*write) {
	for len(taken) < limit {
		select {
		case next := <-db.queue:
			taken = append(taken, next)
		default:
			return taken
		}
	}
	return taken
}

// apply runs one caller inside a savepoint. It returns an error only when the whole transaction is lost,
// as it is when the disk is full.
func (w *write) apply(tx *gorm.DB) error {
	w.tx.DB = tx
	if _, err := w.tx.SQL().Exec("SAVEPOINT caller"); err != nil {
		return err
	}
	if w.err = w.run(); w.err != nil {
		if _, err := w.tx.SQL().Exec("ROLLBACK TO caller"); err != nil {
			return errors.Join(w.err, err)
		}
	}
	_, err := w.tx.SQL().Exec("RELEASE caller")
	return err
}

// run turns a panic into that caller's error, as it would be on the caller's own goroutine.
func (w *write) run() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic in a transaction: %v\n%s", cause, debug.Stack())
		}
	}()
	err = w.change(&w.tx)
	for err == nil && len(w.tx.last) > 0 {
		step := w.tx.last[0]
		w.tx.last = w.tx.last[1:]
		err = step.do(&w.tx)
	}
	return err
}
