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
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/hooks"
	"github.com/switchboard/switchboard/impl/inbox/intake"
	"github.com/switchboard/switchboard/impl/inbox/responses"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	Catalog     *catalog.Catalog
	Intake      *intake.Intake
	Registrar   intake.Registrar
	Responder   *responses.Responder
	Attachments *attachments.Store
	Hooks       *hooks.Hooks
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
	given := request.Body
	if err := gateway.CheckSmall(given.Parameters, given.Metadata); err != nil {
		return nil, err
	}
	files, err := h.Attachments.FromSender(ctx, access.Caller(ctx).ID, given.Attachments)
	if err != nil {
		return nil, err
	}
	defer files.Close(ctx)
	given.Attachments = nil
	gateway.ReleaseBody(ctx)

	m, err := h.Intake.Send(ctx, intake.Submission{
		Request: *given, Files: files, IdempotencyKey: gateway.Or(request.Params.IdempotencyKey, ""),
	})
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
	return inboxapi.PollMessage200JSONResponse(pollView(polled, h.Catalog.PublicURL(gateway.RequestOf(ctx).BaseURL))), nil
}

func pollView(polled responses.Polled, baseURL string) api.InboxPoll {
	m := polled.Message
	answerView := func(r models.InboxResponse) api.InboxAnswer {
		return api.InboxAnswer{
			ID: r.ID, Body: inbox.OrNull(r.Body), StructuredData: inbox.RawJSON(r.StructuredData), RespondedAt: r.CreatedAt,
			Attachments: attachments.Views(r.Attachments, baseURL),
		}
	}
	poll := api.InboxPoll{
		ID: m.ID, Status: api.InboxStatus(m.Status), ReceivedAt: m.ReceivedAt,
		Responses: gateway.Each(polled.Later, answerView), Attachments: attachments.Views(m.Attachments, baseURL),
		ThreadID: m.ThreadID, Closed: m.ClosedAt != nil && m.AnsweredIn == "", AnsweredIn: m.AnsweredIn,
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

// RespondToMessage adds a response.
func (h Handlers) RespondToMessage(
	ctx context.Context, request inboxapi.RespondToMessageRequestObject,
) (inboxapi.RespondToMessageResponseObject, error) {
	given := request.Body
	if err := gateway.CheckSmall(given.StructuredData); err != nil {
		return nil, err
	}
	files, err := h.Attachments.FromStaff(ctx, given.Attachments)
	if err != nil {
		return nil, err
	}
	defer files.Close(ctx)
	content := responses.Content{
		Body: given.Body, StructuredData: inbox.JSONText(given.StructuredData), Files: files,
		By: cmp.Or(given.RespondedBy, "api"), Author: cmp.Or(given.RespondedBy, access.Caller(ctx).ID),
		IfUnanswered: given.IfUnanswered,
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
