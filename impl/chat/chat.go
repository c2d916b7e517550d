// Package chat serves the Chat tag: the OpenAI-compatible API.
package chat

import (
	"context"
	"slices"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/chatapi"
	"github.com/switchboard/switchboard/impl/access"
	"github.com/switchboard/switchboard/impl/chat/openai"
	"github.com/switchboard/switchboard/impl/engine"
	"github.com/switchboard/switchboard/impl/engine/probe"
	"github.com/switchboard/switchboard/impl/gateway"
	"github.com/switchboard/switchboard/impl/idempotency"
	"github.com/switchboard/switchboard/impl/profile"
	"github.com/switchboard/switchboard/impl/sse"
	"github.com/switchboard/switchboard/impl/turn"
	"github.com/switchboard/switchboard/impl/view"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	Engine    *engine.Engine
	Profiles  profile.Set
	Prober    *probe.Prober
	KeepAlive time.Duration
	// Started is given as the time at which each model was created.
	Started time.Time
}

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := chatapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	chatapi.RegisterHandlersWithOptions(router, strict, chatapi.GinServerOptions{ErrorHandler: gateway.FailParameter})
}

// CreateChatCompletion makes a job, and answers with its receipt, its stream or its whole answer.
func (h Handlers) CreateChatCompletion(ctx context.Context, request chatapi.CreateChatCompletionRequestObject) (chatapi.CreateChatCompletionResponseObject, error) {
	ticket, ignored, err := h.submit(ctx, request)
	if err != nil {
		return nil, err
	}
	body, job := request.Body, ticket.Job
	if body.Bridge.Background {
		receipt, err := view.Job(ctx, h.Engine, job)
		return chatapi.CreateChatCompletion202JSONResponse{
			Body: receipt, Headers: chatapi.CreateChatCompletion202ResponseHeaders{XBridgeJobID: job.ID, XBridgeIgnored: ignored},
		}, err
	}

	headers := chatapi.CreateChatCompletion200ResponseHeaders{XBridgeJobID: job.ID, XBridgeIgnored: ignored}
	if body.Stream {
		headers.CacheControl, headers.XAccelBuffering = sse.CacheControl, sse.AccelBuffering
		events, err := stream(ctx, ticket, h.KeepAlive, completionStream{openai.Chunks{Job: job}, body.StreamOptions.IncludeUsage})
		return chatapi.CreateChatCompletion200TextEventStreamResponse{Body: events, Headers: headers}, err
	}
	defer ticket.Close()
	answer, err := ticket.Wait(ctx)
	return chatapi.CreateChatCompletion200JSONResponse{Body: openai.Completion(job, answer), Headers: headers}, err
}

func (h Handlers) submit(ctx context.Context, request chatapi.CreateChatCompletionRequestObject) (_ *engine.Ticket, ignored *string, err error) {
	caller, body := access.Caller(ctx), request.Body
	target, err := h.Profiles.Resolve(caller, body.Model)
	if err != nil {
		return nil, nil, err
	}
	asked, dropped, err := openai.Decode(body)
	if err != nil {
		return nil, nil, err
	}
	spec := engine.Spec{Principal: caller, Profile: target.Name, Model: body.Model, Streaming: body.Stream}
	if err := shape(&spec, asked, body.Bridge); err != nil {
		return nil, nil, err
	}

	revision := ""
	if hasPictures(asked) && request.Params.XBridgeImageRevision != nil {
		revision = *request.Params.XBridgeImageRevision
		spec.Check = probe.Demand(ctx, target, revision)
	}
	key, err := idempotency.NewKey(caller.ID, "createChatCompletion", gateway.Or(request.Params.IdempotencyKey, ""), body, revision)
	if err != nil {
		return nil, nil, err
	}
	ticket, err := h.Engine.Submit(ctx, spec, key)
	return ticket, ignoredHeader(dropped, gateway.UnknownFields(ctx), ignoredOptions(body, spec.Execution, target)), err
}

func hasPictures(request turn.Request) bool {
	return slices.ContainsFunc(request.Messages, turn.Message.HasImage)
}
