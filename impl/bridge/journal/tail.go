package journal

import (
	"slices"
	"sort"
	"sync"

	"github.com/switchboard/switchboard/models"
)

// tail holds the newest events that anyone has read, so that a thousand readers who are up to date cost one query
// between them.
type tail struct {
	mu sync.Mutex
	// events are consecutive, and the first has the id from+1.
	from   int64
	events []models.Event
	// completeUntil is the journal's signal of change as it was at the last read. While that is still the current
	// signal, nothing newer than events has been written.
	completeUntil <-chan struct{}
}

func (t *tail) end() int64 {
	if len(t.events) == 0 {
		return t.from
	}
	return t.events[len(t.events)-1].ID
}

// after returns the events past a cursor if the cursor lies in the tail. It reads newer ones if there may be any.
func (t *tail) after(
	cursor int64, changed <-chan struct{}, read func(int64) ([]models.Event, error),
) (_ []models.Event, inTail bool, _ error) {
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

func (t *tail) clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.from, t.events = t.end(), nil
}
