package intake

import (
	"context"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/impl/inbox/events"

	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/classify"
	"github.com/switchboard/switchboard/impl/inbox/drafts"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Reroute gives a message another action, or confirms the one that it has. With teach, the classifier learns from it.
// If the message's address changes, it is mailed again.
func (in *Intake) Reroute(ctx context.Context, id, actionName string, teach bool) error {
	snapshot, err := in.opts.Catalog.Current()
	if err != nil {
		return err
	}
	action, found := snapshot.Find(actionName)
	if !found {
		return problem.Invalid("action: there is none named %.100q.", actionName)
	}
	decision := classify.Decision{Action: action, Method: models.MethodManual, Confidence: 1}
	seen, err := messages.Get(in.opts.DB.Read(ctx), id)
	if err != nil {
		return err
	}
	draft, err := in.opts.Drafter.Prepare(ctx, snapshot, withDecision(seen, decision))
	if err != nil {
		return err
	}
	return in.opts.DB.Write(ctx, func(tx *models.Tx) error {
		m, err := messages.Get(tx.DB, id)
		if err != nil {
			return err
		}
		if err := recordReroute(tx, m, action.Name, access.Caller(ctx).ID, teach); err != nil {
			return err
		}
		return in.move(tx, m, decision, draft)
	})
}

func recordReroute(tx *models.Tx, m models.InboxMessage, toAction, by string, teach bool) error {
	// Only a message's last reroute teaches the classifier.
	if err := tx.Model(&models.InboxReroute{}).Where("message_id = ?", m.ID).Update("example", "").Error; err != nil {
		return err
	}
	reroute := models.InboxReroute{MessageID: m.ID, FromAction: m.Action, ToAction: toAction, Principal: by}
	if teach {
		reroute.Example = classify.Example(m.Subject, m.Body)
	}
	catalog.MarkChanged(tx)
	if err := events.Add(tx, api.InboxEventTypeRerouted, m.ID, by, toAction); err != nil {
		return err
	}
	return tx.Create(&reroute).Error
}

// move applies a person's decision. For a message that a model is still classifying, that ends the classification.
func (in *Intake) move(tx *models.Tx, before models.InboxMessage, decision classify.Decision, draft *drafts.Plan) error {
	wasClassifying := before.Status == models.MessageClassifying
	after := withDecision(before, decision)
	if !wasClassifying {
		after.AutoReply = before.AutoReply // the sender has already been given it
	}
	if wasClassifying || (after.RoutedTo == "" && after.Status != models.MessageResponded) {
		after.Status = in.statusOnceClassified(after)
	}
	if err := in.changeAction(tx, before, after, decision.Action, draft); err != nil {
		return err
	}
	if wasClassifying || !strings.EqualFold(after.RoutedTo, before.RoutedTo) {
		return in.opts.Deliverer.MailAgain(tx, after)
	}
	return nil
}

func (in *Intake) changeAction(
	tx *models.Tx, before, after models.InboxMessage, to *catalog.Action, draft *drafts.Plan,
) error {
	if before.Status != models.MessageClassifying && after.Action == before.Action {
		return messages.Update(tx, before, after)
	}
	if err := in.opts.Drafter.Withdraw(tx, after.ID, "The message has been rerouted to "+after.Action+"."); err != nil {
		return err
	}
	if err := delivery.CancelWebhooks(tx, after.ID); err != nil {
		return err
	}
	return in.giveAction(tx, before, after, to, draft)
}

// giveAction stores a message's new action. If the message is open, it starts that action's deadline, draft and webhook.
// The deadline counts from the message's arrival, since that is how long its sender has waited.
func (in *Intake) giveAction(
	tx *models.Tx, before, after models.InboxMessage, action *catalog.Action, draft *drafts.Plan,
) error {
	if !after.Open {
		return messages.Update(tx, before, after)
	}
	if err := in.opts.Queue.StartDeadline(tx, &after, action, after.ReceivedAt); err != nil {
		return err
	}
	if err := messages.Update(tx, before, after); err != nil {
		return err
	}
	if err := in.opts.Drafter.Start(tx, draft); err != nil {
		return err
	}
	return in.opts.Deliverer.QueueWebhook(tx, after.ID, action.WebhookURL)
}
