// Package wake lets a goroutine sleep until something has changed, so that nobody polls the database.
// A sleeper first asks to be woken, then reads the state, then sleeps; in that order it misses nothing.
package wake

import (
	"context"
	"sync"
	"time"
)

// Signal wakes all its sleepers at once. The zero value is ready to use.
type Signal struct {
	mu   sync.Mutex
	next chan struct{}
}

// Next returns a channel that the next Send closes.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

// Send never blocks.
func (s *Signal) Send() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// Signals holds a Signal for each key that someone is watching. The zero value is ready to use.
type Signals struct {
	mu      sync.Mutex
	watched map[string]*watched
}

type watched struct {
	Signal
	watchers int
}

// Watch returns the key's Signal, until release is called.
func (s *Signals) Watch(key string) (signal *Signal, release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watched == nil {
		s.watched = map[string]*watched{}
	}
	w := s.watched[key]
	if w == nil {
		w = &watched{}
		s.watched[key] = w
	}
	w.watchers++
	return &w.Signal, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		w.watchers--
		if w.watchers == 0 {
			delete(s.watched, key)
		}
	}
}

// Send wakes those who watch the key or, with an empty one, everybody. It never blocks.
func (s *Signals) Send(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if w := s.watched[key]; w != nil {
		w.Send()
	}
	if key == "" {
		for _, w := range s.watched {
			w.Send()
		}
	}
}

// Await calls reached now and after each Send to the key, until it is true or fails, or the wait ends.
// The end of the wait is not an error.
func (s *Signals) Await(wait context.Context, key string, reached func() (bool, error)) error {
	signal, release := s.Watch(key)
	defer release()
	for {
		changed := signal.Next()
		if done, err := reached(); done || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-wait.Done():
			return nil
		}
	}
}

// LongPoll returns the context of a wait that ends with the request, when the server begins to stop, or after the limit.
func LongPoll(request, stopping context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	wait, cancel := context.WithTimeout(request, limit)
	unwatch := context.AfterFunc(stopping, cancel)
	return wait, func() {
		unwatch()
		cancel()
	}
}
