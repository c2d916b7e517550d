package chat

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/chatapi"
	"github.com/switchboard/switchboard/impl/api/chat/responses"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/sse"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

func (h Handlers) responses() responses.Store { return responses.Store{DB: h.DB, Engine: h.Engine} }

// CreateResponse makes a job, and answers with its stream, its whole answer or, in the background, its state.
func (h Handlers) CreateResponse(
	ctx context.Context, request chatapi.CreateResponseRequestObject,
) (chatapi.CreateResponseResponseObject, error) {
	body := request.Body
	decoded, err := responses.Decode(ctx, body, h.responses())
	if err != nil {
		return nil, err
	}
	ticket, err := h.submit(ctx, call{
		Decoded: decoded, model: body.Model, options: api.BridgeOptions{Background: body.Background}, streaming: body.Stream,
		operation: "createResponse", key: request.Params.IdempotencyKey, body: body, made: responses.Saver(body),
	})
	if err != nil {
		return nil, err
	}
	response := responses.New(ticket.Job, body, decoded.Request)
	*body = api.ResponseRequest{Stream: body.Stream, Background: body.Background}

	headers := chatapi.CreateResponse200ResponseHeaders{XBridgeJobID: ticket.Job.ID}
	switch {
	case body.Stream:
		headers.CacheControl, headers.XAccelBuffering = sse.CacheControl, sse.AccelBuffering
		var from source = ticket
		if body.Background {
			from = h.watch(ticket.Job.ID)
		}
		events, err := h.streamResponse(ctx, from, response, -1)
		headers.XBridgeProfile, headers.XBridgeIgnored = ticket.headers()
		return chatapi.CreateResponse200TextEventStreamResponse{Body: events, Headers: headers}, err
	case body.Background:
		queued, err := response.Current()
		headers.XBridgeProfile, headers.XBridgeIgnored = ticket.headers()
		return chatapi.CreateResponse200JSONResponse{Body: queued, Headers: headers}, err
	}
	defer ticket.Close()
	answer, err := ticket.Wait(ctx)
	headers.XBridgeProfile, headers.XBridgeIgnored = ticket.headers()
	return chatapi.CreateResponse200JSONResponse{Body: response.Whole(answer), Headers: headers}, err
}

// GetResponse gives a stored response in its current state, or as a stream that waits for its end.
func (h Handlers) GetResponse(
	ctx context.Context, request chatapi.GetResponseRequestObject,
) (chatapi.GetResponseResponseObject, error) {
	response, err := h.responses().Load(ctx, request.ID)
	if err != nil {
		return nil, err
	}
	if gateway.Or(request.Params.Stream, false) {
		// Its events are not kept, and a replay has other numbers.
		if request.Params.StartingAfter != nil && !response.Job.Background {
			return nil, problem.Invalid(
				"starting_after: only a background response's stream can be taken up again. Ask for it whole.")
		}
		events, err := h.streamResponse(ctx, h.watch(response.Job.ID), response,
			gateway.Or(request.Params.StartingAfter, -1))
		return chatapi.GetResponse200TextEventStreamResponse{Body: events}, err
	}
	rendered, err := response.Current()
	return chatapi.GetResponse200JSONResponse(rendered), err
}

// CancelResponse cancels a stored response's job.
func (h Handlers) CancelResponse(
	ctx context.Context, request chatapi.CancelResponseRequestObject,
) (chatapi.CancelResponseResponseObject, error) {
	response, err := h.responses().Load(ctx, request.ID)
	if err != nil {
		return nil, err
	}
	if response.Job, err = h.Engine.Control(ctx, access.Caller(ctx), response.Job.ID, h.Engine.Cancel); err != nil {
		return nil, err
	}
	rendered, err := response.Current()
	return chatapi.CancelResponse200JSONResponse(rendered), err
}

// DeleteResponse deletes a stored response. Its job stays.
func (h Handlers) DeleteResponse(
	ctx context.Context, request chatapi.DeleteResponseRequestObject,
) (chatapi.DeleteResponseResponseObject, error) {
	if err := h.responses().Delete(ctx, request.ID); err != nil {
		return nil, err
	}
	return chatapi.DeleteResponse200JSONResponse{
		ID: request.ID, Object: api.ResponseDeletedObjectResponse, Deleted: true,
	}, nil
}

// streamResponse sends the events whose numbers are above after.
func (h Handlers) streamResponse(
	ctx context.Context, from source, response *responses.Response, after int,
) (*sse.Stream, error) {
	out := &sse.Stream{}
	events := response.Writer(func(event api.ResponseEvent) {
		if event.SequenceNumber > after || event.Type == api.ResponseEventTypeError {
			out.Named(string(event.Type), event)
		}
	})
	events.SendToolSearch = func(event api.ResponseToolSearchEvent) {
		if event.SequenceNumber > after {
			out.Named(string(event.Type), event)
		}
	}
	return out, h.stream(ctx, out, from, responseStream{Writer: events, from: from, out: out})
}

type responseStream struct {
	*responses.Writer
	from source
	out  *sse.Stream
}

// KeepAlive sends no event on a stream that can be taken up again, since that would change the numbers of the rest.
func (r responseStream) KeepAlive() {
	if _, watching := r.from.(*watcher); watching {
		r.out.Comment()
	} else {
		r.Writer.KeepAlive()
	}
}

// FailsInStream is true of an overflow. OpenAI reports that in the stream, and only there does it make Codex compact.
func (responseStream) FailsInStream(err error) bool {
	return problem.From(err).Code == string(turn.FailContextLength)
}

func (r responseStream) Fail(ctx context.Context, err error) {
	failure := gateway.Envelope(ctx, err).Error
	if watching, ok := r.from.(*watcher); ok && !watching.failed {
		r.Interrupt(failure)
		return
	}
	r.Writer.Fail(failure)
}
