// Package inbox serves the Inbox tag: the routes that other people's agents use.
package inbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/intake"
	"github.com/switchboard/switchboard/impl/inbox/responses"
	"github.com/switchboard/switchboard/models"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	Catalog   *catalog.Catalog
	Intake    *intake.Intake
	Registrar intake.Registrar
	Responder *responses.Responder
}

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := inboxapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	inboxapi.RegisterHandlersWithOptions(router, strict, inboxapi.GinServerOptions{ErrorHandler: gateway.FailParameter})
}

// GetDiscovery serves the discovery document.
func (h Handlers) GetDiscovery(
	ctx context.Context, request inboxapi.GetDiscoveryRequestObject,
) (inboxapi.GetDiscoveryResponseObject, error) {
	document, err := h.Catalog.Discovery(gateway.RequestOf(ctx).BaseURL)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(document); err != nil {
		return nil, err
	}
	tag := fmt.Sprintf(`"%.12x"`, hash.Sum(nil))
	if held := gateway.Or(request.Params.IfNoneMatch, ""); held == "*" || strings.Contains(held, tag) {
		return inboxapi.GetDiscovery304Response{Headers: inboxapi.GetDiscovery304ResponseHeaders{ETag: tag}}, nil
	}
	return inboxapi.GetDiscovery200JSONResponse{
		Body: document, Headers: inboxapi.GetDiscovery200ResponseHeaders{ETag: tag},
	}, nil
}

// SendMessage takes a message.
func (h Handlers) SendMessage(
	ctx context.Context, request inboxapi.SendMessageRequestObject,
) (inboxapi.SendMessageResponseObject, error) {
	m, err := h.Intake.Send(ctx, *request.Body, gateway.Or(request.Params.IdempotencyKey, ""))
	if err != nil {
		return nil, err
	}
	receipt := api.InboxReceipt{ID: m.ID, Action: m.Action, AutoReply: inbox.OrNull(m.AutoReply)}
	if m.Status != models.MessageRouted && m.Status != models.MessageResponded {
		receipt.Status = api.InboxReceiptStatusFailed
		receipt.Message = "The message is stored, but its mail has not gone yet. Do not send it again: " +
			"poll /.agent/inbox/" + m.ID
		return inboxapi.SendMessage502JSONResponse(receipt), nil
	}
	receipt.Status = api.InboxReceiptStatusRouted
	receipt.Message = "The message is routed. For its response, poll /.agent/inbox/" + m.ID
	return inboxapi.SendMessage200JSONResponse(receipt), nil
}

// PollMessage gives a message's status and responses.
func (h Handlers) PollMessage(
	ctx context.Context, request inboxapi.PollMessageRequestObject,
) (inboxapi.PollMessageResponseObject, error) {
	wait := time.Duration(gateway.Or(request.Params.Wait, 0)) * time.Second
	polled, err := h.Responder.Poll(ctx, request.ID, gateway.Or(request.Params.After, ""), wait)
	if err != nil {
		return nil, err
	}
	return inboxapi.PollMessage200JSONResponse(pollView(polled)), nil
}

func pollView(polled responses.Polled) api.InboxPoll {
	m := polled.Message
	poll := api.InboxPoll{
		ID: m.ID, Status: api.InboxStatus(m.Status), ReceivedAt: m.ReceivedAt,
		Responses: view.Each(polled.Later, answerView),
	}
	if m.Status != models.MessageClassifying {
		poll.Action = &m.Action
		poll.AutoReply = inbox.OrNull(m.AutoReply)
		poll.RoutedTo = inbox.OrNull(m.RoutedTo)
	}
	if count := len(polled.Responses); count > 0 {
		poll.Response = new(answerView(polled.Responses[count-1]))
	}
	return poll
}

// answerView is a response as its sender sees it.
func answerView(r models.InboxResponse) api.InboxAnswer {
	return api.InboxAnswer{
		ID: r.ID, Body: inbox.OrNull(r.Body), StructuredData: inbox.RawJSON(r.StructuredData), RespondedAt: r.CreatedAt,
	}
}

// RespondToMessage adds a response.
func (h Handlers) RespondToMessage(
	ctx context.Context, request inboxapi.RespondToMessageRequestObject,
) (inboxapi.RespondToMessageResponseObject, error) {
	content := responses.Content{
		Body: request.Body.Body, StructuredData: inbox.JSONText(request.Body.StructuredData),
		By: cmp.Or(request.Body.RespondedBy, "api"),
	}
	response, err := h.Responder.Respond(ctx, request.ID, content, gateway.Or(request.Params.IdempotencyKey, ""))
	if err != nil {
		return nil, err
	}
	return inboxapi.RespondToMessage201JSONResponse(view.InboxResponse(response)), nil
}

// RegisterSender gives a stranger a token.
func (h Handlers) RegisterSender(
	ctx context.Context, request inboxapi.RegisterSenderRequestObject,
) (inboxapi.RegisterSenderResponseObject, error) {
	issued, err := h.Registrar.Register(ctx, request.Body.Agent, request.Body.Contact, gateway.RequestOf(ctx).Address)
	if err != nil {
		return nil, err
	}
	return inboxapi.RegisterSender201JSONResponse{
		ID: issued.Principal.ID, Token: issued.Token, WebhookSecret: issued.WebhookSecret,
	}, nil
}
