package inboxadmin

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/inbox/queue"
	"github.com/switchboard/switchboard/models"
)

// ListInboxMessages lists or searches messages.
func (h Handlers) ListInboxMessages(
	ctx context.Context, request inboxadminapi.ListInboxMessagesRequestObject,
) (inboxadminapi.ListInboxMessagesResponseObject, error) {
	params := request.Params
	filter := messages.Filter{
		Search:   gateway.Or(params.Q, ""),
		Status:   models.MessageStatus(gateway.Or(params.Status, "")),
		Action:   gateway.Or(params.Action, ""),
		Priority: string(gateway.Or(params.Priority, "")),
		Sender:   gateway.Or(params.Sender, ""),
		ThreadID: gateway.Or(params.ThreadID, ""),
		Since:    params.Since,
		Until:    params.Until,
		Open:     params.Open,
		Overdue:  params.Overdue,
	}
	if params.Assignee != nil {
		filter.Assignee = new(queue.ParseAssignee(ctx, *params.Assignee))
	}
	wanted := paging(params.Cursor, params.Limit)
	wanted.OldestFirst = gateway.Or(params.Order, "") == api.InboxOrderOldest
	page, err := h.Messages.List(ctx, filter, wanted)
	return inboxadminapi.ListInboxMessages200JSONResponse{
		Messages: gateway.Each(page.Rows, view.InboxSummary), NextCursor: nextCursor(page),
	}, err
}

// GetInboxMessage gives a message with its history.
func (h Handlers) GetInboxMessage(
	ctx context.Context, request inboxadminapi.GetInboxMessageRequestObject,
) (inboxadminapi.GetInboxMessageResponseObject, error) {
	history, err := h.Messages.History(ctx, request.ID)
	return inboxadminapi.GetInboxMessage200JSONResponse(view.InboxHistory(history)), err
}

// GetInboxConversation gives what was said in a message's thread.
func (h Handlers) GetInboxConversation(
	ctx context.Context, request inboxadminapi.GetInboxConversationRequestObject,
) (inboxadminapi.GetInboxConversationResponseObject, error) {
	turns, err := h.Messages.Conversation(ctx, request.ID)
	return inboxadminapi.GetInboxConversation200JSONResponse{Turns: gateway.Each(turns, func(t messages.Turn) api.InboxTurn {
		return api.InboxTurn{
			Kind: t.Kind, ID: t.ID, MessageID: t.MessageID, Author: t.Author, Subject: t.Subject, Body: t.Body,
			Data: inbox.RawJSON(t.Data), Attachments: attachments.Views(t.Attachments, ""), CreatedAt: t.At,
		}
	})}, err
}

// RerouteInboxMessage corrects a message's action.
func (h Handlers) RerouteInboxMessage(
	ctx context.Context, request inboxadminapi.RerouteInboxMessageRequestObject,
) (inboxadminapi.RerouteInboxMessageResponseObject, error) {
	defer h.Learner.AwaitChange(ctx)
	if err := h.Intake.Reroute(ctx, request.ID, request.Body.Action, gateway.Or(request.Body.Teach, true)); err != nil {
		return nil, err
	}
	history, err := h.Messages.History(ctx, request.ID)
	return inboxadminapi.RerouteInboxMessage200JSONResponse(view.InboxHistory(history)), err
}

// GetInboxLetter gives the mail that a message is sent as.
func (h Handlers) GetInboxLetter(
	ctx context.Context, request inboxadminapi.GetInboxLetterRequestObject,
) (inboxadminapi.GetInboxLetterResponseObject, error) {
	letter, err := h.Composer.Preview(ctx, request.ID)
	return inboxadminapi.GetInboxLetter200JSONResponse{
		To: letter.To, ReplyTo: letter.ReplyTo, Subject: letter.Subject, Text: letter.Text, HTML: letter.HTML,
	}, err
}
