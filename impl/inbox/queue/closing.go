package queue

import (
	"context"
	"net/http"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/events"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// openPredecessors returns the earlier related messages that wait together with m, nearest first. Whatever came before one
// that staff have answered or closed was left open on purpose, so it counts only if m follows it directly.
func openPredecessors(tx *models.Tx, m models.InboxMessage) (open []models.InboxMessage, err error) {
	earlier, err := messages.Related(tx.DB, m)
	dealtWith := false
	for _, each := range earlier {
		if each.Open && (!dealtWith || each.ID == m.Follows) {
			open = append(open, each)
		}
		dealtWith = dealtWith || !each.Open && !each.Canceled
	}
	return open, err
}

func (q *Queue) closeWithPredecessors(tx *models.Tx, m models.InboxMessage, by string) error {
	predecessors, err := openPredecessors(tx, m)
	if err != nil {
		return err
	}
	for _, each := range append(predecessors, m) {
		if err := q.close(tx, each, by, "The message has been closed."); err != nil {
			return err
		}
	}
	return nil
}

// close takes a message out of the queue, and withdraws its draft for a reason. It leaves a closed message as it is.
func (q *Queue) close(tx *models.Tx, m models.InboxMessage, by, reason string) error {
	if m.ClosedAt != nil {
		return nil
	}
	m.Open, m.ClosedAt, m.ClosedBy = false, new(models.Now()), by
	if err := messages.SavePlace(tx, m); err != nil {
		return err
	}
	event := api.InboxEventTypeClosed
	if m.Canceled {
		event = api.InboxEventTypeCanceled
	}
	if err := events.Add(tx, event, m.ID, by, ""); err != nil {
		return err
	}
	if err := q.opts.Drafter.Withdraw(tx, m.ID, reason); err != nil {
		return err
	}
	if messages.OutcomeOf(m) == messages.Answered { // the response is what its sender is told of
		return nil
	}
	return q.opts.Deliverer.QueuePushes(tx, m.ID, "")
}

// reopen gives a message its whole time to answer again.
func (q *Queue) reopen(tx *models.Tx, m models.InboxMessage, action *catalog.Action, by string) error {
	switch {
	case m.Open:
		return nil
	case m.Canceled:
		return problem.New(http.StatusConflict, "message_canceled",
			"Its sender has canceled %s, so it cannot be reopened.", m.ID)
	}
	m.Open, m.ClosedAt, m.ClosedBy = true, nil, ""
	m.ReopenedAt = new(models.Now())
	if err := q.StartDeadline(tx, &m, action, q.now()); err != nil {
		return err
	}
	if err := messages.SavePlace(tx, m); err != nil {
		return err
	}
	return events.Add(tx, api.InboxEventTypeReopened, m.ID, by, "")
}

// takeOutAnswered takes a message that has just got a response out of the queue, with those that it follows up.
func (q *Queue) takeOutAnswered(tx *models.Tx, id string) error {
	m, err := getWithoutContent(tx, id)
	if err != nil {
		return err
	}
	m.Open = false
	if !m.Canceled {
		m.ClosedAt, m.ClosedBy = nil, ""
	}
	if err := messages.SavePlace(tx, m); err != nil {
		return err
	}
	if err := q.takeOutPredecessors(tx, m); err != nil {
		return err
	}
	alsoAnswered, err := messages.AnsweredBy(tx.DB, m)
	if err != nil {
		return err
	}
	for _, each := range alsoAnswered {
		if err := q.opts.Deliverer.QueuePushes(tx, each, ""); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) takeOutPredecessors(tx *models.Tx, answered models.InboxMessage) error {
	predecessors, err := openPredecessors(tx, answered)
	if err != nil {
		return err
	}
	for _, earlier := range predecessors {
		needsOwn, err := needsOwnAnswer(tx, earlier)
		if err != nil {
			return err
		}
		if needsOwn {
			continue
		}
		earlier.AnsweredIn = answered.ID
		err = q.close(tx, earlier, access.InboxID, "A later message of the conversation has been answered.")
		if err != nil {
			return err
		}
	}
	return nil
}

// needsOwnAnswer reports whether a message's sender gave it parameters. A program waits for the response to such a request,
// and would take the answer to a follow-up for that.
func needsOwnAnswer(tx *models.Tx, m models.InboxMessage) (bool, error) {
	if m.Method == models.MethodHook || m.Method == models.MethodModel {
		return false, nil
	}
	stored, err := messages.Get(tx.Select("parameters"), m.ID)
	return stored.Parameters != inbox.EmptyObject, err
}

// Cancel closes the caller's own message for good, and tells the staff who were mailed it. It refuses one that already has
// another outcome.
func (q *Queue) Cancel(ctx context.Context, id string) error {
	return q.opts.DB.Write(ctx, func(tx *models.Tx) error {
		m, err := getWithoutContent(tx, id)
		switch {
		case err != nil:
			return err
		case m.Principal != access.Caller(ctx).ID:
			return problem.NotFound("message")
		case m.Canceled:
			return nil
		case messages.OutcomeOf(m) != messages.Waiting:
			return problem.New(http.StatusConflict, "not_cancelable", "The message has been %s already.",
				messages.OutcomeOf(m))
		}
		m.Canceled = true
		if err := q.close(tx, m, m.Principal, "The sender has canceled the message."); err != nil {
			return err
		}
		return q.opts.Deliverer.QueueMail(tx, models.DeliveryCancellation, m.ID, m.RoutedTo)
	})
}
