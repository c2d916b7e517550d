package chat

import (
	"context"
	"net/http"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/chatapi"
	"github.com/switchboard/switchboard/impl/api/chat/anthropic"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/sse"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// errNoThread has the code on which Anthropic's SDKs send the whole conversation again.
var errNoThread = problem.New(http.StatusNotFound, "thread_not_found",
	"thread.previous_message_id: you have no such message. Send the whole conversation.")

// CreateAnthropicMessage makes a job, and answers with its stream or its whole answer.
func (h Handlers) CreateAnthropicMessage(
	ctx context.Context, request chatapi.CreateAnthropicMessageRequestObject,
) (chatapi.CreateAnthropicMessageResponseObject, error) {
	body := request.Body
	earlier, err := h.thread(ctx, body.Thread)
	if err != nil {
		return nil, err
	}
	decoded, err := anthropic.Decode(body, earlier)
	if err != nil {
		return nil, err
	}
	ticket, err := h.submit(ctx, call{
		Decoded: decoded, model: body.Model, streaming: body.Stream, operation: "createAnthropicMessage",
		key: request.Params.IdempotencyKey, body: body,
	})
	if err != nil {
		return nil, err
	}
	*body = api.AnthropicRequest{Stream: body.Stream}
	showReasoning := decoded.Request.ShowReasoning

	headers := chatapi.CreateAnthropicMessage200ResponseHeaders{XBridgeJobID: ticket.Job.ID}
	if body.Stream {
		headers.CacheControl, headers.XAccelBuffering = sse.CacheControl, sse.AccelBuffering
		out := &sse.Stream{}
		events := anthropic.NewWriter(ticket.Job, showReasoning, func(event api.AnthropicEvent) {
			out.Named(string(event.Type), event)
		})
		err := h.stream(ctx, out, ticket, messageStream{events, out})
		headers.XBridgeProfile, headers.XBridgeIgnored = ticket.headers()
		return chatapi.CreateAnthropicMessage200TextEventStreamResponse{Body: out, Headers: headers}, err
	}
	defer ticket.Close()
	answer, err := ticket.Wait(ctx)
	headers.XBridgeProfile, headers.XBridgeIgnored = ticket.headers()
	return chatapi.CreateAnthropicMessage200JSONResponse{
		Body: anthropic.Whole(ticket.Job, showReasoning, answer), Headers: headers,
	}, err
}

// thread returns the call that a request goes on from, or nil. Every answered call can be continued, by its own principal.
func (h Handlers) thread(ctx context.Context, thread api.AnthropicThread) (earlier *dialect.Earlier, err error) {
	if thread.Type != api.AnthropicThreadTypeContinue {
		return nil, nil
	}
	caller := access.Caller(ctx)
	job, err := h.Engine.Store.Job(ctx, caller, strings.TrimPrefix(thread.PreviousMessageID, anthropic.IDPrefix))
	if err != nil {
		if problem.From(err).Status == http.StatusNotFound {
			return nil, errNoThread
		}
		return nil, err
	}
	if job.Principal != caller.ID || job.Execution != models.ExecutionInference || job.Status != models.JobSucceeded {
		return nil, errNoThread
	}
	request, err := h.Engine.Store.Request(ctx, job)
	if err != nil {
		return nil, err
	}
	answer, err := jobs.AnswerOf(job)
	return &dialect.Earlier{Request: request, Answer: answer}, err
}

type messageStream struct {
	*anthropic.Writer
	out *sse.Stream
}

func (messageStream) FailsInStream(error) bool { return false }

func (m messageStream) Fail(ctx context.Context, err error) {
	m.out.Named("error", gateway.AnthropicEnvelope(ctx, err))
}
