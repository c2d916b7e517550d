package inboxadmin

import (
	"context"

	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/models"
)

// ListInboxDeliveries gives the delivery log.
func (h Handlers) ListInboxDeliveries(
	ctx context.Context, request inboxadminapi.ListInboxDeliveriesRequestObject,
) (inboxadminapi.ListInboxDeliveriesResponseObject, error) {
	params := request.Params
	page, err := h.Deliverer.List(ctx, delivery.Filter{
		Status:  models.DeliveryStatus(gateway.Or(params.Status, "")),
		Kind:    models.DeliveryKind(gateway.Or(params.Kind, "")),
		Failing: gateway.Or(params.Failing, false),
	}, paging(params.Cursor, params.Limit))
	return inboxadminapi.ListInboxDeliveries200JSONResponse{
		Deliveries: gateway.Each(page.Rows, view.InboxDelivery), NextCursor: nextCursor(page),
	}, err
}

// ReplayInboxDelivery tries a delivery again.
func (h Handlers) ReplayInboxDelivery(
	ctx context.Context, request inboxadminapi.ReplayInboxDeliveryRequestObject,
) (inboxadminapi.ReplayInboxDeliveryResponseObject, error) {
	replayed, err := h.Deliverer.Replay(ctx, request.ID)
	return inboxadminapi.ReplayInboxDelivery200JSONResponse(view.InboxDelivery(replayed)), err
}

// ReplayInboxDeliveries tries the failing deliveries again.
func (h Handlers) ReplayInboxDeliveries(
	ctx context.Context, request inboxadminapi.ReplayInboxDeliveriesRequestObject,
) (inboxadminapi.ReplayInboxDeliveriesResponseObject, error) {
	replayed, err := h.Deliverer.ReplayFailing(ctx, models.DeliveryKind(request.Body.Kind), request.Body.Ids)
	return inboxadminapi.ReplayInboxDeliveries200JSONResponse{Replayed: replayed}, err
}
