package jobs

import (
	"sync"
	"time"

	"github.com/switchboard/switchboard/impl/platform/clock"
)

// timeLimit counts down an attempt's time. It stands still while the agent waits for a person.
type timeLimit struct {
	clock  *clock.Clock
	expire func()

	mu sync.Mutex
	// pauses counts the waits under way. While there is one, left holds the time that remains, and otherwise due its end.
	pauses int
	left   time.Duration
	due    time.Time
	cancel func()
}

func startTimeLimit(c *clock.Clock, limit time.Duration, expire func()) *timeLimit {
	t := &timeLimit{clock: c, expire: expire, pauses: 1, left: limit}
	t.resume()
	return t
}

func (t *timeLimit) pause() (resume func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pauses++; t.pauses == 1 {
		t.cancel()
		t.left = t.clock.Until(t.due)
	}
	return t.resume
}

func (t *timeLimit) resume() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pauses--; t.pauses == 0 {
		t.due = t.clock.Now().Add(t.left)
		t.cancel = t.clock.At(t.due, t.expire)
	}
}

// stop ends the count for good.
func (t *timeLimit) stop() { t.pause() }
