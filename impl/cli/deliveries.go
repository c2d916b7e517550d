package cli

import (
	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func inboxDeliveriesCommand() *cobra.Command {
	var page paging
	var status choice[api.InboxDeliveryStatus]
	var kind choice[api.InboxDeliveryKind]
	command := page.addTo(&cobra.Command{
		Use: "deliveries", Short: "List mail, callbacks and webhooks, newest first",
		Example: "  switchboard inbox deliveries --status failed", Args: cobra.NoArgs,
		RunE: remote(func(c *call, _ []string) error {
			list, err := body(c.ListInboxDeliveriesWithResponse(c.ctx, &api.ListInboxDeliveriesParams{
				Status: optional(status.one()), Kind: optional(kind.one()), Limit: &page.limit,
				Cursor: optional(page.cursor),
			}))
			if err != nil {
				return err
			}
			defer c.noteMore(list.NextCursor)
			return c.show(list, deliveryTable(list.Deliveries))
		}),
	})
	choiceFlag(command, &status, "status", "InboxDeliveryStatus", "only this status")
	choiceFlag(command, &kind, "kind", "InboxDeliveryKind", "only this kind")
	return command
}

func deliveryTable(deliveries []api.InboxDelivery) string {
	return table("DELIVERY STATUS KIND TO TRIES ERROR", deliveries, func(d api.InboxDelivery) []any {
		var last api.InboxTry
		if len(d.Tries) > 0 {
			last = d.Tries[len(d.Tries)-1]
		}
		return []any{d.ID, d.Status, d.Kind, d.Target, len(d.Tries), last.Error}
	})
}

func failedDeliveries(c *call) ([]string, error) {
	page, err := body(c.ListInboxDeliveriesWithResponse(c.ctx, &api.ListInboxDeliveriesParams{
		Status: new(api.InboxDeliveryStatusFailed),
	}))
	if err != nil {
		return nil, err
	}
	return entries(page.Deliveries, func(d api.InboxDelivery) (string, string) { return d.ID, d.Target }), nil
}

func inboxReplayCommand() *cobra.Command {
	return onOne("inbox replay DELIVERY", "Try a delivery again", failedDeliveries,
		func(c *call, id string) error {
			delivery, err := body(c.ReplayInboxDeliveryWithResponse(c.ctx, id))
			if err != nil {
				return err
			}
			return c.show(delivery, string(delivery.Status))
		})
}
