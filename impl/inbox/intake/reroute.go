package intake

import (
	"context"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/classify"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/impl/inbox/drafts"
	"github.com/switchboard/switchboard/impl/inbox/events"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// maxFollowUps is how many later messages a reroute takes along.
const maxFollowUps = 50

// Reroute gives a message another action, or confirms the one that it has. With teach, the classifier learns from it.
// If the message's address changes, it is mailed again and has no assignee. Its open follow-ups go with it, since they
// had only kept its action.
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
	followUps, err := in.planFollowUps(ctx, snapshot, seen, action)
	if err != nil {
		return err
	}
	by := access.Caller(ctx).ID
	return in.opts.DB.Write(ctx, func(tx *models.Tx) error {
		m, err := messages.Get(tx.DB, id)
		if err != nil {
			return err
		}
		if err := recordReroute(tx, m, action.Name, by, teach); err != nil {
			return err
		}
		if err := in.move(tx, m, decision, draft); err != nil {
			return err
		}
		return in.moveFollowUps(tx, followUps, m.Action, by)
	})
}

// followUpMove is a follow-up's share of a reroute.
type followUpMove struct {
	id       string
	decision classify.Decision
	draft    *drafts.Plan
}

// planFollowUps finds the open messages that follow m up, directly or through others, and that nobody has rerouted.
func (in *Intake) planFollowUps(
	ctx context.Context, snapshot *catalog.Snapshot, m models.InboxMessage, to *catalog.Action,
) (moves []followUpMove, err error) {
	if to.Name == m.Action {
		return nil, nil
	}
	var later []models.InboxMessage
	err = messages.Thread(in.opts.DB.Read(ctx), m).
		Where("seq > ? AND action = ? AND follows <> '' AND method <> ?", m.Seq, m.Action, models.MethodManual).
		Order("seq").Limit(maxFollowUps).Find(&later).Error
	if err != nil {
		return nil, err
	}
	inChain := map[string]bool{m.ID: true}
	for _, each := range later {
		inChain[each.ID] = inChain[each.Follows]
		if !inChain[each.ID] || !each.Open {
			continue
		}
		move := followUpMove{id: each.ID, decision: classify.Decision{Action: to, Method: each.Method, Confidence: 1}}
		if move.draft, err = in.opts.Drafter.Prepare(ctx, snapshot, withDecision(each, move.decision)); err != nil {
			return nil, err
		}
		moves = append(moves, move)
	}
	return moves, nil
}

// moveFollowUps skips any that have been answered, rerouted or deleted since they were planned.
func (in *Intake) moveFollowUps(tx *models.Tx, moves []followUpMove, fromAction, by string) error {
	for _, move := range moves {
		var found []models.InboxMessage
		if err := tx.Find(&found, "id = ? AND open AND action = ?", move.id, fromAction).Error; err != nil {
			return err
		}
		if len(found) == 0 {
			continue
		}
		if err := events.Add(tx, api.InboxEventTypeRerouted, move.id, by, move.decision.Action.Name); err != nil {
			return err
		}
		if err := in.move(tx, found[0], move.decision, move.draft); err != nil {
			return err
		}
	}
	return nil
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
	toOthers := !strings.EqualFold(after.RoutedTo, before.RoutedTo)
	if toOthers { // they would not find it among the unassigned, and could not take it
		after.Assignee = ""
	}
	if err := in.changeAction(tx, before, after, decision.Action, draft); err != nil {
		return err
	}
	if wasClassifying || toOthers {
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
