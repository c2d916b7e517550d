package inboxadmin

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/drafts"
	"github.com/switchboard/switchboard/models"
)

// ListInboxDrafts lists drafts.
func (h Handlers) ListInboxDrafts(
	ctx context.Context, request inboxadminapi.ListInboxDraftsRequestObject,
) (inboxadminapi.ListInboxDraftsResponseObject, error) {
	params := request.Params
	page, err := h.Drafter.List(ctx, models.DraftStatus(gateway.Or(params.Status, "")), paging(params.Cursor, params.Limit))
	return inboxadminapi.ListInboxDrafts200JSONResponse{
		Drafts: gateway.Each(page.Rows, view.InboxDraft), NextCursor: nextCursor(page),
	}, err
}

// ApproveInboxDraft sends a draft.
func (h Handlers) ApproveInboxDraft(
	ctx context.Context, request inboxadminapi.ApproveInboxDraftRequestObject,
) (inboxadminapi.ApproveInboxDraftResponseObject, error) {
	given := gateway.Or(request.Body, api.InboxDraftEdit{})
	edit := drafts.Edit{Body: given.Body, StructuredData: inbox.JSONText(given.StructuredData)}
	draft, err := h.Drafter.Approve(ctx, request.ID, edit)
	return inboxadminapi.ApproveInboxDraft200JSONResponse(view.InboxDraft(draft)), err
}

// RejectInboxDraft drops a draft.
func (h Handlers) RejectInboxDraft(
	ctx context.Context, request inboxadminapi.RejectInboxDraftRequestObject,
) (inboxadminapi.RejectInboxDraftResponseObject, error) {
	draft, err := h.Drafter.Reject(ctx, request.ID)
	return inboxadminapi.RejectInboxDraft200JSONResponse(view.InboxDraft(draft)), err
}
