package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"time"

	"github.com/tmaxmax/go-sse"

	"github.com/switchboard/switchboard/gen/api"
)

const (
	// reconnectFor is how long Events waits for a server that has gone away.
	reconnectFor   = time.Minute
	reconnectEvery = time.Second
)

var eventLimit = &sse.ReadConfig{MaxEventSize: 64 << 20}

// StreamChat yields a completion as it is written. An error is the last thing yielded.
// Leaving the loop early hangs up, which cancels the job.
func (c *Client) StreamChat(ctx context.Context, request api.ChatRequest) iter.Seq2[api.ChatCompletionChunk, error] {
	request.Stream = true
	return func(yield func(api.ChatCompletionChunk, error) bool) {
		if err := c.streamChat(ctx, request, yield); err != nil {
			yield(api.ChatCompletionChunk{}, err)
		}
	}
}

func (c *Client) streamChat(
	ctx context.Context, request api.ChatRequest, yield func(api.ChatCompletionChunk, error) bool,
) error {
	response, err := c.CreateChatCompletion(ctx, nil, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for event, err := range sse.Read(response.Body, eventLimit) {
		if err != nil {
			return err
		}
		if event.Data == "[DONE]" {
			return nil
		}
		if failure := decodeError(response.StatusCode, []byte(event.Data)); failure != nil {
			return failure
		}
		var chunk api.ChatCompletionChunk
		if err := json.Unmarshal([]byte(event.Data), &chunk); err != nil {
			return err
		}
		if !yield(chunk, nil) {
			return nil
		}
	}
	return fmt.Errorf("the answer was cut short: %w", io.ErrUnexpectedEOF)
}

// Events yields every event after a cursor, such as the status's EventCursor, with no gap and no repeat.
// It reconnects, and waits up to a minute for a server that is restarting. An error is the last thing yielded.
func (c *Client) Events(ctx context.Context, after int64) iter.Seq2[api.Event, error] {
	return follow(ctx, after, func(event api.Event) int64 { return event.ID }, func(cursor int64) (*http.Response, error) {
		return c.StreamEvents(ctx, &api.StreamEventsParams{LastEventID: &cursor})
	})
}

// InboxEvents is Events for the inbox, and needs the scope inbox:manage. A cursor of zero starts at the oldest event that
// is kept, and FromNow at the next one.
func (c *Client) InboxEvents(ctx context.Context, after int64) iter.Seq2[api.InboxEvent, error] {
	idOf := func(event api.InboxEvent) int64 { return event.ID }
	return follow(ctx, after, idOf, func(cursor int64) (*http.Response, error) {
		if cursor <= 0 {
			return c.StreamInboxEvents(ctx, &api.StreamInboxEventsParams{OnlyNew: new(cursor == FromNow)})
		}
		return c.StreamInboxEvents(ctx, &api.StreamInboxEventsParams{LastEventID: &cursor})
	})
}

// FromNow is the cursor for InboxEvents that leaves out all that has happened so far.
const FromNow = -1

// follow yields the events of a stream that open gives from a cursor on.
func follow[Event any](
	ctx context.Context, after int64, idOf func(Event) int64, open func(cursor int64) (*http.Response, error),
) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		var none Event
		for cursor, reached := after, time.Now(); ; {
			response, err := open(cursor) //nolint:bodyclose // readEvents does
			if err == nil {
				more := readEvents(response.Body, func(event Event, err error) bool {
					cursor = idOf(event)
					return yield(event, err)
				})
				if !more {
					return
				}
				reached = time.Now()
			}
			refusal, refused := errors.AsType[*Error](err)
			isFinal := refused && refusal.Status < http.StatusInternalServerError
			if isFinal || time.Since(reached) > reconnectFor {
				yield(none, err)
				return
			}
			if err := sleep(ctx, reconnectEvery); err != nil {
				yield(none, err)
				return
			}
		}
	}
}

// readEvents reads one connection to its end, and reports whether the caller wants more.
func readEvents[Event any](body io.ReadCloser, yield func(Event, error) bool) bool {
	defer body.Close()
	for frame, err := range sse.Read(body, eventLimit) {
		if err != nil {
			break
		}
		var event Event
		err := json.Unmarshal([]byte(frame.Data), &event)
		if !yield(event, err) || err != nil {
			return false
		}
	}
	return true
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}
