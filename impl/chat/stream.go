package chat

import (
	"context"
	"io"
	"time"

	"github.com/switchboard/switchboard/impl/chat/openai"
	"github.com/switchboard/switchboard/impl/engine"
	"github.com/switchboard/switchboard/impl/gateway"
	"github.com/switchboard/switchboard/impl/sse"
	"github.com/switchboard/switchboard/impl/turn"
)

// stream takes the ticket over and returns the body of its answer. It holds the response back until the first token or
// the first keep-alive, so that an early failure is returned here and keeps its HTTP status.
func stream(ctx context.Context, ticket *engine.Ticket, keepAlive time.Duration, dialect completionStream) (io.Reader, error) {
	quiet := time.NewTicker(keepAlive)
	done := func() {
		quiet.Stop()
		ticket.Close()
	}
	events, answer, err := ticket.Next(ctx, quiet.C)
	if err != nil {
		done()
		return nil, err
	}

	first := true
	return &sse.Stream{Done: done, Fill: func(out *sse.Stream) bool {
		if first {
			first = false
			dialect.open(out)
		} else {
			quiet.Reset(keepAlive)
			events, answer, err = ticket.Next(ctx, quiet.C)
		}
		for _, event := range events {
			dialect.event(out, event)
		}
		switch {
		case err != nil:
			dialect.fail(ctx, out, err)
		case answer != nil:
			dialect.close(out, *answer)
		case len(events) == 0:
			out.Comment()
		}
		return err == nil && answer == nil
	}}, nil
}

// completionStream writes an answer as Chat Completions does.
type completionStream struct {
	chunks       openai.Chunks
	includeUsage bool
}

func (c completionStream) open(out *sse.Stream) { out.JSON(c.chunks.Opening()) }

func (c completionStream) event(out *sse.Stream, event turn.Event) { out.JSON(c.chunks.Event(event)) }

func (c completionStream) close(out *sse.Stream, answer turn.Result) {
	out.JSON(c.chunks.Closing(answer.Finish))
	if c.includeUsage {
		out.JSON(c.chunks.Usage(answer.Usage))
	}
	out.Literal("[DONE]")
}

func (completionStream) fail(ctx context.Context, out *sse.Stream, err error) {
	out.JSON(gateway.Envelope(ctx, err))
	out.Literal("[DONE]")
}
