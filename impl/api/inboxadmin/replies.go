package inboxadmin

import (
	"context"
	"io"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/models"
)

// ReceiveInboxMail takes one incoming mail.
func (h Handlers) ReceiveInboxMail(
	ctx context.Context, request inboxadminapi.ReceiveInboxMailRequestObject,
) (inboxadminapi.ReceiveInboxMailResponseObject, error) {
	raw, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	reply, err := h.Inbox.Receive(ctx, raw)
	return inboxadminapi.ReceiveInboxMail200JSONResponse(replyView(reply)), err
}

// ListInboxReplies lists incoming mail.
func (h Handlers) ListInboxReplies(
	ctx context.Context, request inboxadminapi.ListInboxRepliesRequestObject,
) (inboxadminapi.ListInboxRepliesResponseObject, error) {
	params := request.Params
	query := h.Inbox.DB.Read(ctx).Scopes(equal("status", params.Status))
	rows, next, err := page(query, "seq", paging{params.Cursor, params.Limit}, func(r models.InboxReply) int64 {
		return r.Seq
	})
	return inboxadminapi.ListInboxReplies200JSONResponse{Replies: inbox.Views(rows, replyView), NextCursor: next}, err
}

// AcceptInboxReply overrules a refusal.
func (h Handlers) AcceptInboxReply(
	ctx context.Context, request inboxadminapi.AcceptInboxReplyRequestObject,
) (inboxadminapi.AcceptInboxReplyResponseObject, error) {
	reply, err := h.Inbox.AcceptReply(ctx, request.ID)
	return inboxadminapi.AcceptInboxReply200JSONResponse(replyView(reply)), err
}

func replyView(r models.InboxReply) api.InboxReply {
	return api.InboxReply{
		ID:          r.ID,
		Status:      api.InboxReplyStatus(r.Status),
		Reason:      api.InboxReplyReason(r.Reason),
		Detail:      r.Detail,
		MessageID:   gateway.Or(r.MessageID, ""),
		ResponseID:  r.ResponseID,
		From:        r.Author,
		Subject:     r.Subject,
		Body:        r.Body,
		Attachments: r.Attachments,
		CreatedAt:   r.CreatedAt,
	}
}
