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

// maxPredecessors is how many earlier messages leave the queue together with a follow-up.
const maxPredecessors = 100

// openPredecessors returns the open messages that m follows up, directly or through others, and that still have its action.
func openPredecessors(tx *models.Tx, m models.InboxMessage) (open []models.InboxMessage, err error) {
	for next := m.Follows; next != "" && len(open) < maxPredecessors; {
		var earlier []models.InboxMessage
		err := messages.WithoutContent(tx.DB).Find(&earlier, "id = ? AND open AND action = ?", next, m.Action).Error
		if err != nil {
			return nil, err
		}
		if len(earlier) == 0 {
			break
		}
		open, next = append(open, earlier[0]), earlier[0].Follows
	}
	return open, nil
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
	if m.RespondedAt != nil { // its sender has been told the outcome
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
	m.Open, m.ClosedAt, m.ClosedBy, m.AnsweredIn = true, nil, "", ""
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
		m.ClosedAt, m.ClosedBy, m.AnsweredIn = nil, "", ""
	}
	if err := messages.SavePlace(tx, m); err != nil {
		return err
	}
	predecessors, err := openPredecessors(tx, m)
	if err != nil {
		return err
	}
	for _, earlier := range predecessors {
		if needsOwn, err := needsOwnAnswer(tx, earlier); needsOwn || err != nil {
			return err
		}
		earlier.AnsweredIn = m.ID
		err := q.close(tx, earlier, access.InboxID, "A later message of the conversation has been answered.")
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
