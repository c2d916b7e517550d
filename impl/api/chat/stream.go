package chat

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/impl/api/sse"
	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// source gives an answer as it comes. See jobs.Ticket.
type source interface {
	Next(ctx context.Context, idle <-chan time.Time) (events []turn.Event, answer *turn.Answer, err error)
	Close()
}

// writer puts an answer on a stream in one dialect.
type writer interface {
	Open()
	Add(turn.Event)
	KeepAlive()
	Close(turn.Answer)
	Fail(context.Context, error)
	// FailsInStream reports whether clients expect this error in the stream even if nothing has been sent yet.
	FailsInStream(error) bool
}

// stream writes the source's answer to out, and closes the source when out is done. It waits for the first token or the
// first keep-alive, so that an early failure is returned here and keeps its HTTP status.
func (h Handlers) stream(ctx context.Context, out *sse.Stream, from source, to writer) error {
	keepAlive := time.NewTicker(h.KeepAlive)
	out.Done = func() {
		keepAlive.Stop()
		from.Close()
	}
	events, answer, err := from.Next(ctx, keepAlive.C)
	if err != nil && !to.FailsInStream(err) {
		out.Done()
		return err
	}

	first := true
	out.Fill = func(*sse.Stream) bool {
		if first {
			first = false
			to.Open()
		} else {
			events, answer, err = from.Next(ctx, keepAlive.C)
		}
		for _, event := range events {
			to.Add(event)
		}
		switch {
		case err != nil:
			to.Fail(ctx, err)
		case answer != nil:
			to.Close(*answer)
		case len(events) == 0 && out.Empty():
			to.KeepAlive()
		}
		if !out.Empty() { // an event that the dialect does not show leaves the stream as quiet as it was
			keepAlive.Reset(h.KeepAlive)
		}
		return err == nil && answer == nil
	}
	return nil
}
