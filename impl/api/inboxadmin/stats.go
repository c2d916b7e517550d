package inboxadmin

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/models"
)

// GetInboxStats gives the counts of the last days.
func (h Handlers) GetInboxStats(
	ctx context.Context, request inboxadminapi.GetInboxStatsRequestObject,
) (inboxadminapi.GetInboxStatsResponseObject, error) {
	stats, err := h.Messages.Statistics(ctx, gateway.Or(request.Params.Days, 30))
	return inboxadminapi.GetInboxStats200JSONResponse{
		Total:   countsView(stats.Total),
		Days:    view.Each(stats.ByDay, countsView),
		Actions: view.Each(stats.ByAction, countsView),
	}, err
}

func countsView(d models.InboxDay) api.InboxCounts {
	return api.InboxCounts{
		Day: d.Day, Action: d.Action, Received: d.Received, Responded: d.Responded,
		MeanResponseSeconds: float64(d.ResponseMs) / 1000 / float64(max(d.Responded, 1)),
	}
}
