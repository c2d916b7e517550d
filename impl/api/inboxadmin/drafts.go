package inboxadmin

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/models"
)

// ListInboxDrafts lists drafts.
func (h Handlers) ListInboxDrafts(
	ctx context.Context, request inboxadminapi.ListInboxDraftsRequestObject,
) (inboxadminapi.ListInboxDraftsResponseObject, error) {
	params := request.Params
	query := h.Inbox.DB.Read(ctx).Scopes(equal("status", params.Status))
	rows, next, err := page(query, "seq", paging{params.Cursor, params.Limit}, func(d models.InboxDraft) int64 {
		return d.Seq
	})
	return inboxadminapi.ListInboxDrafts200JSONResponse{Drafts: inbox.Views(rows, draftView), NextCursor: next}, err
}

// ApproveInboxDraft sends a draft.
func (h Handlers) ApproveInboxDraft(
	ctx context.Context, request inboxadminapi.ApproveInboxDraftRequestObject,
) (inboxadminapi.ApproveInboxDraftResponseObject, error) {
	draft, err := h.Inbox.ApproveDraft(ctx, request.ID, gateway.Or(request.Body, api.InboxDraftEdit{}))
	return inboxadminapi.ApproveInboxDraft200JSONResponse(draftView(draft)), err
}

// RejectInboxDraft drops a draft.
func (h Handlers) RejectInboxDraft(
	ctx context.Context, request inboxadminapi.RejectInboxDraftRequestObject,
) (inboxadminapi.RejectInboxDraftResponseObject, error) {
	draft, err := h.Inbox.RejectDraft(ctx, request.ID)
	return inboxadminapi.RejectInboxDraft200JSONResponse(draftView(draft)), err
}

func draftView(d models.InboxDraft) api.InboxDraft {
	return api.InboxDraft{
		ID:             d.ID,
		MessageID:      d.MessageID,
		Status:         api.InboxDraftStatus(d.Status),
		Body:           d.Body,
		StructuredData: inbox.RawJSON(d.StructuredData),
		Error:          d.Error,
		JobID:          d.JobID,
		RunID:          d.RunID,
		ResponseID:     d.ResponseID,
		DecidedBy:      d.DecidedBy,
		CreatedAt:      d.CreatedAt,
		UpdatedAt:      d.UpdatedAt,
	}
}
