package inboxadmin

import (
	"context"
	"errors"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/models"
)

// GetInboxStats sums the rollups.
func (h Handlers) GetInboxStats(
	ctx context.Context, request inboxadminapi.GetInboxStatsRequestObject,
) (inboxadminapi.GetInboxStatsResponseObject, error) {
	first := inbox.Day(time.Now().UTC().AddDate(0, 0, 1-gateway.Or(request.Params.Days, 30)))
	sumBy := func(column string, rows *[]models.InboxDay) error {
		return h.Inbox.DB.Read(ctx).
			Select(column+", sum(received) AS received, sum(responded) AS responded, sum(response_ms) AS response_ms").
			Where("day >= ? AND received > 0", first).Group(column).Order(column).Find(rows).Error
	}
	var days, actions []models.InboxDay
	err := errors.Join(sumBy("day", &days), sumBy("action", &actions))
	var total models.InboxDay
	for _, day := range days {
		total.Received += day.Received
		total.Responded += day.Responded
		total.ResponseMs += day.ResponseMs
	}
	return inboxadminapi.GetInboxStats200JSONResponse{
		Total: countsView(total), Days: inbox.Views(days, countsView), Actions: inbox.Views(actions, countsView),
	}, err
}

func countsView(d models.InboxDay) api.InboxCounts {
	return api.InboxCounts{
		Day: d.Day, Action: d.Action, Received: d.Received, Responded: d.Responded,
		MeanResponseSeconds: float64(d.ResponseMs) / 1000 / float64(max(d.Responded, 1)),
	}
}
