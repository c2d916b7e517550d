package inboxadmin

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox/precedents"
	"github.com/switchboard/switchboard/models"
)

// ListInboxPrecedents lists the reusable answers.
func (h Handlers) ListInboxPrecedents(
	ctx context.Context, request inboxadminapi.ListInboxPrecedentsRequestObject,
) (inboxadminapi.ListInboxPrecedentsResponseObject, error) {
	params := request.Params
	page, err := h.Precedents.List(ctx, gateway.Or(params.MessageID, ""), paging(params.Cursor, params.Limit))
	return inboxadminapi.ListInboxPrecedents200JSONResponse{
		Precedents: gateway.Each(page.Rows, precedentView), NextCursor: nextCursor(page),
	}, err
}

// PutInboxPrecedent approves a response for reuse.
func (h Handlers) PutInboxPrecedent(
	ctx context.Context, request inboxadminapi.PutInboxPrecedentRequestObject,
) (inboxadminapi.PutInboxPrecedentResponseObject, error) {
	precedent, err := h.Precedents.Approve(ctx, request.ID, gateway.Or(request.Body, api.InboxPrecedentRequest{}).Text)
	return inboxadminapi.PutInboxPrecedent200JSONResponse(precedentView(precedent)), err
}

// DeleteInboxPrecedent ends the reuse of a response.
func (h Handlers) DeleteInboxPrecedent(
	ctx context.Context, request inboxadminapi.DeleteInboxPrecedentRequestObject,
) (inboxadminapi.DeleteInboxPrecedentResponseObject, error) {
	return inboxadminapi.DeleteInboxPrecedent204Response{}, h.Precedents.Withdraw(ctx, request.ID)
}

// FindInboxPrecedents gives the answers that suit a message.
func (h Handlers) FindInboxPrecedents(
	ctx context.Context, request inboxadminapi.FindInboxPrecedentsRequestObject,
) (inboxadminapi.FindInboxPrecedentsResponseObject, error) {
	matches, err := h.Precedents.SimilarToStored(ctx, request.ID)
	return inboxadminapi.FindInboxPrecedents200JSONResponse{
		Precedents: gateway.Each(matches, func(match precedents.Match) api.InboxPrecedent {
			precedent := precedentView(match.InboxPrecedent)
			precedent.Similarity = match.Similarity
			return precedent
		}),
	}, err
}

func precedentView(p models.InboxPrecedent) api.InboxPrecedent {
	return api.InboxPrecedent{
		ResponseID: p.ResponseID, MessageID: p.MessageID, Text: p.Text, ApprovedBy: p.ApprovedBy, ApprovedAt: p.ApprovedAt,
	}
}
