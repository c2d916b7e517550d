package process

import (
	"iter"
	"sync"
)

// Queue is a first-in, first-out queue for one reader, whose writers never wait.
type Queue[T any] struct {
	mu     sync.Mutex
	items  []T
	closed bool
	ready  chan struct{}
}

// NewQueue returns an empty queue.
func NewQueue[T any]() *Queue[T] { return &Queue[T]{ready: make(chan struct{}, 1)} }

// Push adds an item, unless the queue is closed.
func (q *Queue[T]) Push(item T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.closed {
		q.items = append(q.items, item)
		q.signal()
	}
}

// Close refuses further items. Those already queued can still be taken.
func (q *Queue[T]) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.signal()
}

func (q *Queue[T]) signal() {
	select {
	case q.ready <- struct{}{}:
	default:
	}
}

// Ready receives when there is an item to take, or when the queue is closed. Take must follow.
func (q *Queue[T]) Ready() <-chan struct{} { return q.ready }

// Take removes the oldest item. After Ready, ok is false only at the end of a closed queue.
func (q *Queue[T]) Take() (item T, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	ok = len(q.items) > 0
	if ok {
		item = q.items[0]
		clear(q.items[:1])
		q.items = q.items[1:]
	}
	select {
	case <-q.ready:
	default:
	}
	if len(q.items) > 0 || q.closed {
		q.signal()
	}
	return item, ok
}

// All yields each item as it comes, until the queue is closed and empty.
func (q *Queue[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for range q.ready {
			if item, ok := q.Take(); !ok || !yield(item) {
				return
			}
		}
	}
}
