package journal

import (
	"context"
	"net/http"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/switchboard/switchboard/impl/problem"
	"github.com/switchboard/switchboard/impl/tasks"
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
	row := j.db.Read(ctx).Raw("SELECT coalesce((SELECT min(id) - 1 FROM events), 0), coalesce((SELECT max(id) FROM events), 0)").Row()
	err = row.Scan(&floor, &newest)
	return floor, newest, err
}

// After returns the next events after a cursor, everyone's, in order. When there are none,
// changed is closed once there may be. The events are shared with other readers and must not be altered.
func (j *Journal) After(ctx context.Context, cursor int64) (events []models.Event, changed <-chan struct{}, err error) {
	changed = j.changed.Next()
	events, inTail, err := j.tail.after(cursor, changed, func(cursor int64) ([]models.Event, error) { return j.page(ctx, cursor) })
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
		floor, _, err := j.Span(ctx)
		if err != nil {
			return nil, err
		}
		if cursor < floor {
			return nil, ErrCursorExpired
		}
	}
	return events, nil
}

// tail holds the newest events that anyone has read, so that a thousand readers who are up to date cost one query between them.
type tail struct {
	mu sync.Mutex
	// events are all those after from, up to some point.
	from   int64
	events []models.Event
	// completeUntil is the signal before which there is nothing newer than events.
	completeUntil <-chan struct{}
}

func (t *tail) end() int64 {
	if len(t.events) == 0 {
		return t.from
	}
	return t.events[len(t.events)-1].ID
}

func (t *tail) after(cursor int64, changed <-chan struct{}, read func(int64) ([]models.Event, error)) (_ []models.Event, inTail bool, _ error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if cursor < t.from || cursor > t.end() {
		return nil, false, nil
	}
	if cursor == t.end() && t.completeUntil != changed {
		newer, err := read(cursor)
		if err != nil {
			return nil, true, err
		}
		t.events, t.completeUntil = slices.Concat(t.events, newer), changed
		if len(newer) == pageSize {
			t.completeUntil = nil
		}
		if surplus := len(t.events) - pageSize; surplus > 0 {
			t.from, t.events = t.events[surplus-1].ID, t.events[surplus:]
		}
	}
	return t.events[sort.Search(len(t.events), func(i int) bool { return t.events[i].ID > cursor }):], true, nil
}

// advance moves the tail to where a reader has found the end of the stream.
func (t *tail) advance(cursor int64, events []models.Event, changed <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if cursor > t.end() {
		t.from, t.events, t.completeUntil = cursor, events, changed
	}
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
