package a2a

import (
	"context"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
)

const (
	// longestStream is how long a stream waits for an answer. Its client may then subscribe again.
	longestStream = 24 * time.Hour
	// streamsPerSender keeps one sender from taking every connection.
	streamsPerSender = 100
)

// Streams counts each sender's open streams on this node. The zero value is ready to use.
type Streams struct {
	mu   sync.Mutex
	open map[string]int
}

// add changes a sender's count, and returns the new one.
func (s *Streams) add(sender string, change int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[string]int{}
	}
	s.open[sender] += change
	count := s.open[sender]
	if count == 0 {
		delete(s.open, sender)
	}
	return count
}

func (t tasks) SendStreamingMessage(ctx context.Context, request *a2a.SendMessageRequest) iter.Seq2[a2a.Event, error] {
	return t.stream(ctx, func() (a2a.TaskID, error) { return t.send(ctx, request) })
}

func (t tasks) SubscribeToTask(ctx context.Context, request *a2a.SubscribeToTaskRequest) iter.Seq2[a2a.Event, error] {
	return t.stream(ctx, func() (a2a.TaskID, error) {
		m, err := t.own(ctx, request.ID)
		if err == nil && messages.OutcomeOf(m) != messages.Waiting {
			err = a2a.NewError(a2a.ErrUnsupportedOperation, "The task has ended. Get it in place of subscribing.")
		}
		return request.ID, err
	})
}

// stream sends the task that begin names, and then follows it to its end.
func (t tasks) stream(ctx context.Context, begin func() (a2a.TaskID, error)) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		sender := access.Caller(ctx).ID
		defer t.Streams.add(sender, -1)
		if t.Streams.add(sender, 1) > streamsPerSender {
			yield(nil, a2a.NewError(a2a.ErrInvalidRequest, fmt.Sprintf(
				"A sender may have %d streams open. Close one, or use push notifications.", streamsPerSender)))
			return
		}
		id, err := begin()
		if err == nil {
			err = t.follow(ctx, id, func(event a2a.Event) bool { return yield(event, nil) })
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// follow sends a task, and once it has ended its artifacts and its last status.
func (t tasks) follow(ctx context.Context, id a2a.TaskID, send func(a2a.Event) bool) error {
	task, err := t.task(ctx, id)
	if err != nil || !send(task) || task.Status.State.Terminal() {
		return err
	}
	if err := t.awaitOutcome(ctx, id, longestStream); err != nil {
		return err
	}
	known := len(task.Artifacts)
	if task, err = t.task(ctx, id); err != nil || !task.Status.State.Terminal() {
		return err
	}
	for _, artifact := range task.Artifacts[known:] {
		if !send(&a2a.TaskArtifactUpdateEvent{TaskID: id, ContextID: task.ContextID, Artifact: artifact, LastChunk: true}) {
			return nil
		}
	}
	send(&a2a.TaskStatusUpdateEvent{TaskID: id, ContextID: task.ContextID, Status: task.Status})
	return nil
}
