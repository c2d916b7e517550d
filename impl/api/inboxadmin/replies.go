package inboxadmin

import (
	"context"
	"io"

	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
)

// ReceiveInboxMail takes one incoming mail.
func (h Handlers) ReceiveInboxMail(
	ctx context.Context, request inboxadminapi.ReceiveInboxMailRequestObject,
) (inboxadminapi.ReceiveInboxMailResponseObject, error) {
	raw, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	reply, err := h.Receiver.Receive(ctx, raw)
	return inboxadminapi.ReceiveInboxMail200JSONResponse(view.InboxReply(reply)), err
}

// ListInboxReplies lists incoming mail.
func (h Handlers) ListInboxReplies(
	ctx context.Context, request inboxadminapi.ListInboxRepliesRequestObject,
) (inboxadminapi.ListInboxRepliesResponseObject, error) {
	params := request.Params
	page, err := h.Receiver.List(ctx, string(gateway.Or(params.Status, "")), paging(params.Cursor, params.Limit))
	return inboxadminapi.ListInboxReplies200JSONResponse{
		Replies: gateway.Each(page.Rows, view.InboxReply), NextCursor: nextCursor(page),
	}, err
}

// AcceptInboxReply overrules a refusal.
func (h Handlers) AcceptInboxReply(
	ctx context.Context, request inboxadminapi.AcceptInboxReplyRequestObject,
) (inboxadminapi.AcceptInboxReplyResponseObject, error) {
	reply, err := h.Receiver.Accept(ctx, request.ID, gateway.Or(request.Params.IfUnanswered, false))
	return inboxadminapi.AcceptInboxReply200JSONResponse(view.InboxReply(reply)), err
}
