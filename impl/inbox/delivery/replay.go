package delivery

import (
	"cmp"
	"context"
	"net/http"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// isFailing is true of a delivery that has given up, or is pending after a try that failed.
const isFailing = "(status = 'failed' OR (status = 'pending' AND failures > 0))"

// replayBatch is how many deliveries one write replays, since all other writes wait meanwhile.
const replayBatch = 100

// Filter narrows the list of deliveries. A zero field does not.
type Filter struct {
	Status  models.DeliveryStatus
	Kind    models.DeliveryKind
	Failing bool
}

// List returns deliveries with their tries and the outline of their messages, newest first.
func (d *Deliverer) List(ctx context.Context, f Filter, paging inbox.Paging) (inbox.Page[models.InboxDelivery], error) {
	query := d.opts.DB.Read(ctx).
		Scopes(messages.WithTries, inbox.WhereEqual("status", f.Status), inbox.WhereEqual("kind", f.Kind)).
		Preload("Message", func(db *gorm.DB) *gorm.DB { return db.Select("seq", "id", "subject", "principal") })
	if f.Failing {
		query = query.Where(isFailing)
	}
	return inbox.ReadPage(query, "seq", paging, func(row models.InboxDelivery) int64 { return row.Seq })
}

// ReplayFailing replays the failing deliveries, and counts them. A kind or a list of ids chooses among them.
func (d *Deliverer) ReplayFailing(ctx context.Context, kind models.DeliveryKind, ids []string) (replayed int, err error) {
	snapshot, err := d.opts.Catalog.Current()
	if err != nil {
		return 0, err
	}
	// Each batch goes on after the last, since a delivery may fail again while the others are replayed.
	for last, more := int64(0), true; more && err == nil; {
		err = d.opts.DB.Write(ctx, func(tx *models.Tx) (err error) {
			query := tx.Scopes(inbox.WhereEqual("kind", kind)).Where(isFailing+" AND seq > ?", last).Order("seq")
			if len(ids) > 0 {
				query = query.Where("id IN ?", ids)
			}
			var batch []models.InboxDelivery
			if batch, more, err = models.Page[models.InboxDelivery](query, replayBatch); err != nil {
				return err
			}
			for _, row := range batch {
				if err := d.replay(tx, snapshot, row.ID); err != nil {
					return err
				}
				last = row.Seq
			}
			replayed += len(batch)
			return nil
		})
	}
	return replayed, err
}

// Replay tries a delivery at once and starts its schedule afresh. It returns the delivery with its tries.
func (d *Deliverer) Replay(ctx context.Context, id string) (models.InboxDelivery, error) {
	snapshot, err := d.opts.Catalog.Current()
	if err != nil {
		return models.InboxDelivery{}, err
	}
	if err := d.opts.DB.Write(ctx, func(tx *models.Tx) error { return d.replay(tx, snapshot, id) }); err != nil {
		return models.InboxDelivery{}, err
	}
	return inbox.ByID[models.InboxDelivery](messages.WithTries(d.opts.DB.Read(ctx)), "delivery", id)
}

func (d *Deliverer) replay(tx *models.Tx, snapshot *catalog.Snapshot, id string) error {
	row, err := inbox.ByID[models.InboxDelivery](tx.DB, "delivery", id)
	if err != nil {
		return err
	}
	switch {
	case row.Status == models.DeliveryCanceled:
		return problem.New(http.StatusConflict, "delivery_canceled",
			"The message has been rerouted since, or the sender no longer wants this push. Replay a newer delivery.")
	case row.Kind == models.DeliveryMail:
		err = readdress(tx, snapshot, &row)
	case row.Kind == models.DeliveryWebhook, row.Kind == models.DeliveryEscalation:
		err = retarget(tx, snapshot, &row)
	case row.Kind == models.DeliveryCallback, row.Kind == models.DeliveryPush:
		err = messages.SetResponseStatus(tx, models.DeliveryPending, row.ResponseID)
	}
	if err != nil {
		return err
	}
	row.Failures = 0
	if err := d.schedule(tx, &row, 0); err != nil {
		return err
	}
	return tx.Save(&row).Error
}

// readdress points a message and its mail at the address that its action has now, since a wrong address is the usual
// reason for a replay.
func readdress(tx *models.Tx, snapshot *catalog.Snapshot, row *models.InboxDelivery) error {
	m, err := messages.Get(tx.DB, row.MessageID)
	if err != nil {
		return err
	}
	row.Target = cmp.Or(snapshot.Named(m.Action).Email, m.RoutedTo, row.Target)
	changed := m
	changed.RoutedTo = row.Target
	return messages.Update(tx, m, changed)
}

// retarget is readdress for a webhook or an escalation. It keeps the target if the action no longer has one.
func retarget(tx *models.Tx, snapshot *catalog.Snapshot, row *models.InboxDelivery) error {
	m, err := messages.Get(tx.Select("action"), row.MessageID)
	if action := snapshot.Named(m.Action); row.Kind == models.DeliveryWebhook {
		row.Target = cmp.Or(action.WebhookURL, row.Target)
	} else {
		row.Target = cmp.Or(action.EscalateTo, row.Target)
	}
	return err
}
