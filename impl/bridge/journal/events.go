package journal

import (
	"context"
	"net/http"
	"time"

	"github.com/riverqueue/river"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/tasks"
	"github.com/switchboard/switchboard/models"
)

const (
	// EventsKept is how many of the newest events can be replayed.
	EventsKept = 100_000
	// pageSize is the most events that are read at once, and the most that are kept in memory.
	pageSize = 256
)

// ErrCursorExpired is the answer to a cursor whose next events are no longer kept.
var ErrCursorExpired = problem.New(http.StatusConflict, "event_cursor_expired",
	"The events after this Last-Event-ID are not kept. List the jobs to catch up, then connect without it.")

// Span returns the lowest and highest cursors that can be read from.
func (j *Journal) Span(ctx context.Context) (floor, newest int64, err error) {
	row := j.db.Read(ctx).
		Raw("SELECT coalesce((SELECT min(id) - 1 FROM events), 0), coalesce((SELECT max(id) FROM events), 0)").Row()
	err = row.Scan(&floor, &newest)
	return floor, newest, err
}

// Reader follows the stream from a cursor.
type Reader struct {
	journal *Journal
	cursor  int64
}

// Follow starts after a cursor or, without one, at the oldest event that is kept. The Reader must be closed.
func (j *Journal) Follow(ctx context.Context, cursor *int64) (*Reader, error) {
	floor, newest, err := j.Span(ctx)
	switch {
	case err != nil:
		return nil, err
	case cursor == nil:
		cursor = &floor
	case *cursor < floor || *cursor > newest: // a cursor from the future is from another database, or one since restored
		return nil, ErrCursorExpired
	}
	j.readers.Add(1)
	return &Reader{journal: j, cursor: *cursor}, nil
}

// Next returns the next events, everyone's, in order. When there are none, changed is closed once there may be.
// The events are shared with other readers and must not be altered.
func (r *Reader) Next(ctx context.Context) (events []models.Event, changed <-chan struct{}, err error) {
	events, changed, err = r.journal.after(ctx, r.cursor)
	if len(events) > 0 {
		r.cursor = events[len(events)-1].ID
	}
	return events, changed, err
}

// Close ends the reading.
func (r *Reader) Close() { r.journal.readers.Add(-1) }

// Readers counts the open Readers.
func (j *Journal) Readers() int { return int(j.readers.Load()) }

func (j *Journal) after(ctx context.Context, cursor int64) (events []models.Event, changed <-chan struct{}, err error) {
	changed = j.changed.Next()
	events, inTail, err := j.tail.after(cursor, changed, func(cursor int64) ([]models.Event, error) {
		return j.page(ctx, cursor)
	})
	if err != nil || inTail {
		return events, changed, err
	}
	if events, err = j.page(ctx, cursor); err != nil {
		return nil, nil, err
	}
	if len(events) < pageSize {
		j.tail.advance(cursor, events, changed)
	}
	return events, changed, nil
}

func (j *Journal) page(ctx context.Context, cursor int64) ([]models.Event, error) {
	var events []models.Event
	if err := j.db.Read(ctx).Where("id > ?", cursor).Order("id").Limit(pageSize).Find(&events).Error; err != nil {
		return nil, err
	}
	if len(events) > 0 && events[0].ID != cursor+1 {
		return nil, ErrCursorExpired
	}
	return events, nil
}

// Prune deletes all but the newest events, a little at a time so that other writers are not kept waiting.
func (j *Journal) Prune(ctx context.Context, keep int64) error {
	floor, newest, err := j.Span(ctx)
	for err == nil && floor < newest-keep {
		floor = min(floor+models.BatchSize, newest-keep)
		err = j.db.Write(ctx, func(tx *models.Tx) error { return tx.Delete(&models.Event{}, "id <= ?", floor).Error })
	}
	return err
}

type pruneEvents struct{}

func (pruneEvents) Kind() string { return "prune_events" }

// Schedule has old events pruned from time to time.
func (j *Journal) Schedule(runner *tasks.Runner) {
	tasks.Handle(runner, func(ctx context.Context, _ *river.Job[pruneEvents]) error { return j.Prune(ctx, EventsKept) })
	runner.Every(10*time.Minute, pruneEvents{})
}
