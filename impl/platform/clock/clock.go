// Package clock tells the time for deadlines, leases and retries. A test moves its server's clock forward instead of
// sleeping. The times that rows record, such as when they were created, come from the system.
package clock

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Clock is the system's time plus however far it has been advanced. The zero value is ready to use.
type Clock struct {
	ahead atomic.Int64

	mu     sync.Mutex
	timers map[*timer]bool
}

type timer struct {
	due    time.Time
	system *time.Timer
}

// Now returns the present.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }

// Until returns how long it is until t, which is negative if t has passed.
func (c *Clock) Until(t time.Time) time.Duration { return t.Sub(c.Now()) }

// Advance moves the clock forward, and fires the timers that this makes due.
func (c *Clock) Advance(by time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ahead.Add(int64(by))
	for t := range c.timers {
		if t.system.Stop() {
			t.system.Reset(c.Until(t.due))
		}
	}
}

// At calls do on a goroutine of its own once the clock reaches due, unless stop is called first.
func (c *Clock) At(due time.Time, do func()) (stop func()) {
	t := &timer{due: due}
	stop = func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		t.system.Stop()
		delete(c.timers, t)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timers == nil {
		c.timers = map[*timer]bool{}
	}
	c.timers[t] = true
	t.system = time.AfterFunc(c.Until(due), func() {
		stop()
		do()
	})
	return stop
}

// WithDeadline returns a context that ends with the cause once the clock reaches due.
func (c *Clock) WithDeadline(parent context.Context, due time.Time, cause error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	stop := c.At(due, func() { cancel(cause) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// WithTimeout is WithDeadline for a time counted from now.
func (c *Clock) WithTimeout(parent context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	return c.WithDeadline(parent, c.Now().Add(limit), cause)
}

// Sleep waits for a duration, and reports whether it did so before ctx ended.
func (c *Clock) Sleep(ctx context.Context, duration time.Duration) bool {
	slept, cancel := c.WithTimeout(ctx, duration, nil)
	defer cancel()
	<-slept.Done()
	return ctx.Err() == nil
}
