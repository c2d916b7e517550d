// Package learning is what the classifier and the precedents share in order to learn in the background: a loop that
// works again after each change, and the stored vectors of their texts.
package learning

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/wake"
)

const retryDelay = 5 * time.Second

// Loop does its work once, and again whenever something has changed. Changes that come during a round share the next.
type Loop struct {
	Clock *clock.Clock
	Log   *slog.Logger

	// A round takes in the changes that were counted when it began. The other two hold that count plus one.
	changes, usable, finished atomic.Int64
	changed, progressed       wake.Signal
}

// Round is one run of the work.
type Round struct {
	// Outdated is closed at the next change. Slow work may then end early, since another round follows.
	Outdated <-chan struct{}
	// Usable lets those who wait go on before the round ends.
	Usable func()
}

// Changed asks for another round. It never blocks.
func (l *Loop) Changed() {
	l.changes.Add(1)
	l.changed.Send()
}

// Run works until ctx ends. A round that fails is tried again.
func (l *Loop) Run(ctx context.Context, work func(context.Context, Round) error) {
	for ctx.Err() == nil {
		outdated := l.changed.Next()
		mark := l.changes.Load() + 1
		round := Round{Outdated: outdated, Usable: func() {
			l.usable.Store(mark)
			l.progressed.Send()
		}}
		err := work(ctx, round)
		round.Usable()
		if err != nil && ctx.Err() == nil {
			l.Log.Error("learning failed, and will be tried again", "error", err)
			l.Clock.Sleep(ctx, retryDelay)
			continue
		}
		l.finished.Store(mark)
		select {
		case <-outdated:
		case <-ctx.Done():
		}
	}
}

// Busy reports whether a change is still being learnt.
func (l *Loop) Busy() bool { return l.finished.Load() <= l.changes.Load() }

// Wait returns when all changes so far are in use, or after limit.
func (l *Loop) Wait(ctx context.Context, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for changes := l.changes.Load(); ctx.Err() == nil; {
		progressed := l.progressed.Next()
		if l.usable.Load() > changes {
			return
		}
		select {
		case <-progressed:
		case <-ctx.Done():
		}
	}
}
