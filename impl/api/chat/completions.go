package chat

import (
	"context"
	"slices"

	"github.com/switchboard/switchboard/gen/chatapi"
	"github.com/switchboard/switchboard/impl/api/chat/openai"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/sse"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// CreateChatCompletion makes a job, and answers with its receipt, its stream or its whole answer.
func (h Handlers) CreateChatCompletion(
	ctx context.Context, request chatapi.CreateChatCompletionRequestObject,
) (chatapi.CreateChatCompletionResponseObject, error) {
	body := request.Body
	decoded, err := openai.Decode(body)
	if err != nil {
		return nil, err
	}
	c := call{
		Decoded: decoded, model: body.Model, options: body.Bridge, streaming: body.Stream,
		operation: "createChatCompletion", key: request.Params.IdempotencyKey, body: body,
	}
	if slices.ContainsFunc(decoded.Request.Messages, turn.Message.HasImage) {
		c.imageRevision = gateway.Or(request.Params.XBridgeImageRevision, "")
	}
	ticket, err := h.submit(ctx, c)
	if err != nil {
		return nil, err
	}
	body.Messages, body.Tools = nil, nil
	job := ticket.Job
	if body.Bridge.Background {
		_, ignored := ticket.headers()
		receipt, err := view.Job(ctx, h.Engine, job)
		return chatapi.CreateChatCompletion202JSONResponse{
			Body: receipt, Headers: chatapi.CreateChatCompletion202ResponseHeaders{
				XBridgeJobID: job.ID, XBridgeIgnored: ignored,
			},
		}, err
	}

	headers := chatapi.CreateChatCompletion200ResponseHeaders{XBridgeJobID: job.ID}
	if body.Stream {
		headers.CacheControl, headers.XAccelBuffering = sse.CacheControl, sse.AccelBuffering
		out := &sse.Stream{}
		err := h.stream(ctx, out, ticket, completionStream{
			out, ticket.Ticket, openai.Chunks{Job: job}, body.StreamOptions.IncludeUsage,
		})
		headers.XBridgeProfile, headers.XBridgeIgnored = ticket.headers()
		return chatapi.CreateChatCompletion200TextEventStreamResponse{Body: out, Headers: headers}, err
	}
	defer ticket.Close()
	answer, err := ticket.Wait(ctx)
	headers.XBridgeProfile, headers.XBridgeIgnored = ticket.headers()
	headers.XBridgeDenials = gateway.OrNull(len(ticket.Job.Denials))
	return chatapi.CreateChatCompletion200JSONResponse{Body: openai.Completion(job, answer), Headers: headers}, err
}

// completionStream writes an answer as Chat Completions does.
type completionStream struct {
	out          *sse.Stream
	ticket       *jobs.Ticket
	chunks       openai.Chunks
	includeUsage bool
}

func (c completionStream) Open() { c.out.JSON(c.chunks.Opening()) }

func (c completionStream) Add(event turn.Event) { c.out.JSON(c.chunks.Event(event)) }

func (c completionStream) Close(answer turn.Answer) {
	closing := c.chunks.Closing(answer.Finish)
	closing.Bridge = view.Outcome(c.ticket.Job)
	c.out.JSON(closing)
	if c.includeUsage {
		c.out.JSON(c.chunks.Usage(answer.Usage))
	}
	c.out.Literal("[DONE]")
}

func (c completionStream) KeepAlive() { c.out.Comment() }

func (completionStream) FailsInStream(error) bool { return false }

func (c completionStream) Fail(ctx context.Context, err error) {
	c.out.JSON(gateway.Envelope(ctx, err))
	c.out.Literal("[DONE]")
}
