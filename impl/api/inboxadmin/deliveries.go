package inboxadmin

import (
	"context"

	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/models"
)

// ListInboxDeliveries gives the delivery log.
func (h Handlers) ListInboxDeliveries(
	ctx context.Context, request inboxadminapi.ListInboxDeliveriesRequestObject,
) (inboxadminapi.ListInboxDeliveriesResponseObject, error) {
	params := request.Params
	status := models.DeliveryStatus(gateway.Or(params.Status, ""))
	kind := models.DeliveryKind(gateway.Or(params.Kind, ""))
	page, err := h.Deliverer.List(ctx, status, kind, paging(params.Cursor, params.Limit))
	return inboxadminapi.ListInboxDeliveries200JSONResponse{
		Deliveries: view.Each(page.Rows, view.InboxDelivery), NextCursor: nextCursor(page),
	}, err
}

// ReplayInboxDelivery tries a delivery again.
func (h Handlers) ReplayInboxDelivery(
	ctx context.Context, request inboxadminapi.ReplayInboxDeliveryRequestObject,
) (inboxadminapi.ReplayInboxDeliveryResponseObject, error) {
	replayed, err := h.Deliverer.Replay(ctx, request.ID)
	return inboxadminapi.ReplayInboxDelivery200JSONResponse(view.InboxDelivery(replayed)), err
}
