package inboxadmin

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox/drafts"
	"github.com/switchboard/switchboard/models"
)

// GetInboxStats gives the counts of the last days.
func (h Handlers) GetInboxStats(
	ctx context.Context, request inboxadminapi.GetInboxStatsRequestObject,
) (inboxadminapi.GetInboxStatsResponseObject, error) {
	days := gateway.Or(request.Params.Days, 30)
	stats, err := h.Messages.Statistics(ctx, days)
	if err != nil {
		return nil, err
	}
	outcomes, err := h.Drafter.Outcomes(ctx, days)
	return inboxadminapi.GetInboxStats200JSONResponse{
		Total:   countsView(stats.Total),
		Days:    gateway.Each(stats.ByDay, countsView),
		Actions: gateway.Each(stats.ByAction, countsView),
		Responders: gateway.Each(stats.ByResponder, func(r models.InboxResponderDay) api.InboxResponderCounts {
			return api.InboxResponderCounts{
				Name: r.Name, Responses: r.Responses, FirstResponses: r.FirstResponses, Late: r.Late,
				MeanResponseSeconds: float64(r.ResponseMs) / 1000 / float64(max(r.FirstResponses, 1)),
			}
		}),
		Drafts: gateway.Each(outcomes, func(o drafts.Outcomes) api.InboxDraftOutcomes {
			return api.InboxDraftOutcomes{
				Action: o.Action, Unedited: o.Unedited, Edited: o.Edited, Automatic: o.Automatic, Unused: o.Unused,
			}
		}),
	}, err
}

func countsView(d models.InboxDay) api.InboxCounts {
	return api.InboxCounts{
		Day: d.Day, Action: d.Action, Received: d.Received, Responded: d.Responded,
		MeanResponseSeconds: float64(d.ResponseMs) / 1000 / float64(max(d.Responded, 1)),
	}
}
