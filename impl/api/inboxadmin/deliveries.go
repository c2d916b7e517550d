package inboxadmin

import (
	"context"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/models"
)

// ListInboxDeliveries gives the delivery log.
func (h Handlers) ListInboxDeliveries(
	ctx context.Context, request inboxadminapi.ListInboxDeliveriesRequestObject,
) (inboxadminapi.ListInboxDeliveriesResponseObject, error) {
	params := request.Params
	query := h.Inbox.DB.Read(ctx).Scopes(withTries, equal("status", params.Status), equal("kind", params.Kind))
	rows, next, err := page(query, "seq", paging{params.Cursor, params.Limit}, func(d models.InboxDelivery) int64 {
		return d.Seq
	})
	return inboxadminapi.ListInboxDeliveries200JSONResponse{
		Deliveries: inbox.Views(rows, deliveryView), NextCursor: next,
	}, err
}

// ReplayInboxDelivery tries a delivery again.
func (h Handlers) ReplayInboxDelivery(
	ctx context.Context, request inboxadminapi.ReplayInboxDeliveryRequestObject,
) (inboxadminapi.ReplayInboxDeliveryResponseObject, error) {
	if err := h.Inbox.Replay(ctx, request.ID); err != nil {
		return nil, err
	}
	var d models.InboxDelivery
	err := h.Inbox.DB.Read(ctx).Scopes(withTries).Take(&d, "id = ?", request.ID).Error
	return inboxadminapi.ReplayInboxDelivery200JSONResponse(deliveryView(d)), err
}

func withTries(query *gorm.DB) *gorm.DB {
	return query.Preload("Tries", func(tries *gorm.DB) *gorm.DB { return tries.Order("seq") })
}

func deliveryView(d models.InboxDelivery) api.InboxDelivery {
	return api.InboxDelivery{
		ID:         d.ID,
		MessageID:  d.MessageID,
		ResponseID: d.ResponseID,
		Kind:       api.InboxDeliveryKind(d.Kind),
		Target:     d.Target,
		Status:     api.InboxDeliveryStatus(d.Status),
		NextTryAt:  gateway.Or(d.NextTryAt, time.Time{}),
		CreatedAt:  d.CreatedAt,
		Tries: inbox.Views(d.Tries, func(t models.InboxTry) api.InboxTry {
			return api.InboxTry{At: t.StartedAt, DurationMs: t.DurationMs, HTTPStatus: t.HTTPStatus, Error: t.Error}
		}),
	}
}
