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
	"github.com/switchboard/switchboard/models"
)

// Handlers implements the Inbox tag's generated interface.
type Handlers struct{ Inbox *Inbox }

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := inboxapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	inboxapi.RegisterHandlersWithOptions(router, strict, inboxapi.GinServerOptions{ErrorHandler: gateway.FailParameter})
}

// GetDiscovery serves the discovery document.
func (h Handlers) GetDiscovery(
	ctx context.Context, request inboxapi.GetDiscoveryRequestObject,
) (inboxapi.GetDiscoveryResponseObject, error) {
	document, err := h.Inbox.Discovery(gateway.RequestOf(ctx).BaseURL)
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
	m, err := h.Inbox.Send(ctx, *request.Body, gateway.Or(request.Params.IdempotencyKey, ""))
	if err != nil {
		return nil, err
	}
	receipt := api.InboxReceipt{ID: m.ID, Action: m.Action, AutoReply: orNull(m.AutoReply)}
	if m.Status != models.MessageRouted && m.Status != models.MessageResponded {
		receipt.Status, receipt.Message = api.InboxReceiptStatusFailed, "The message is stored, but its mail has not "+
			"gone yet. Do not send it again: poll /.agent/inbox/"+m.ID
		return inboxapi.SendMessage502JSONResponse(receipt), nil
	}
	receipt.Status, receipt.Message = api.InboxReceiptStatusRouted, "The message is routed. "+
		"For its response, poll /.agent/inbox/"+m.ID
	return inboxapi.SendMessage200JSONResponse(receipt), nil
}

// PollMessage gives a message's status and responses.
func (h Handlers) PollMessage(
	ctx context.Context, request inboxapi.PollMessageRequestObject,
) (inboxapi.PollMessageResponseObject, error) {
	polled, err := h.Inbox.Poll(ctx, request.ID, gateway.Or(request.Params.After, ""),
		time.Duration(gateway.Or(request.Params.Wait, 0))*time.Second)
	if err != nil {
		return nil, err
	}
	return inboxapi.PollMessage200JSONResponse(pollView(polled)), nil
}

// RespondToMessage adds a response.
func (h Handlers) RespondToMessage(
	ctx context.Context, request inboxapi.RespondToMessageRequestObject,
) (inboxapi.RespondToMessageResponseObject, error) {
	answer := Answer{
		Body: request.Body.Body, StructuredData: JSONText(request.Body.StructuredData),
		By: cmp.Or(request.Body.RespondedBy, "api"),
	}
	response, err := h.Inbox.Respond(ctx, request.ID, answer, gateway.Or(request.Params.IdempotencyKey, ""))
	if err != nil {
		return nil, err
	}
	return inboxapi.RespondToMessage201JSONResponse(ResponseView(response)), nil
}

// RegisterSender gives a stranger a token.
func (h Handlers) RegisterSender(
	ctx context.Context, request inboxapi.RegisterSenderRequestObject,
) (inboxapi.RegisterSenderResponseObject, error) {
	issued, err := h.Inbox.Register(ctx, request.Body.Agent, request.Body.Contact, gateway.RequestOf(ctx).Address)
	if err != nil {
		return nil, err
	}
	return inboxapi.RegisterSender201JSONResponse{
		ID: issued.Principal.ID, Token: issued.Token, WebhookSecret: issued.WebhookSecret,
	}, nil
}
