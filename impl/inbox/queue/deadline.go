package queue

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/models"
)

// deadlineTask tells staff of a message that is still open: first that its time is running out, and then that it has.
type deadlineTask struct {
	MessageID string `json:"message_id"`
	// DueAt and Action tell this deadline from any that the message is given later.
	DueAt   time.Time `json:"due_at"`
	Action  string    `json:"action"`
	Overdue bool      `json:"overdue"`
	// PassedOn says that the message is escalated on behalf of the open ones before it.
	PassedOn bool `json:"passed_on,omitempty"`
}

func (deadlineTask) Kind() string { return "inbox_deadline" }

func (q *Queue) now() time.Time { return models.Stored(q.opts.Clock.Now()) }

// StartDeadline sets when a message is due, by its action's time to answer from a start. The caller saves the message.
func (q *Queue) StartDeadline(tx *models.Tx, m *models.InboxMessage, action *catalog.Action, start time.Time) error {
	within := action.TimeToAnswer()
	if within == 0 {
		m.DueAt = nil
		return nil
	}
	m.DueAt = new(models.Stored(start.Add(within)))
	task := deadlineTask{MessageID: m.ID, DueAt: *m.DueAt, Action: action.Name}
	return q.schedule(tx, task, start.Add(within/4*3))
}

// schedule adds no second task for one deadline, which a message that is rerouted away and back has again.
func (q *Queue) schedule(tx *models.Tx, task deadlineTask, at time.Time) error {
	unfinished := []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable, rivertype.JobStateRunning,
		rivertype.JobStateScheduled,
	}
	_, err := q.opts.Tasks.Add(tx, task, &river.InsertOpts{
		ScheduledAt: at, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: unfinished},
	})
	return err
}

func (q *Queue) checkDeadline(ctx context.Context, job *river.Job[deadlineTask]) error {
	task := job.Args
	snapshot, err := q.opts.Catalog.Current()
	if err != nil {
		return err
	}
	return q.opts.DB.Write(ctx, func(tx *models.Tx) error {
		var found []models.InboxMessage
		err := tx.Find(&found, "id = ? AND open AND action = ? AND due_at = ?", task.MessageID, task.Action,
			models.Stored(task.DueAt)).Error
		if err != nil || len(found) == 0 {
			return err
		}
		m := found[0]
		if !task.Overdue {
			next := task
			next.Overdue = true
			if err := q.schedule(tx, next, task.DueAt); err != nil {
				return err
			}
		}
		// A sender that writes five times while it waits should not cause five reminders.
		predecessors, err := openPredecessors(tx, m)
		if err != nil || !task.PassedOn && len(predecessors) > 0 && predecessors[0].DueAt != nil {
			return err
		}
		if task.Overdue {
			return q.tell(tx, m, models.DeliveryEscalation, snapshot.Named(m.Action).EscalateTo)
		}
		return q.tell(tx, m, models.DeliveryReminder, m.RoutedTo)
	})
}

// passOnWait gives someone who answers a conversation from its oldest message the time to reach the rest.
const passOnWait = 5 * time.Minute

// passOnEscalation is given a message as it was before it left the queue. Its overdue follow-ups were not escalated, since
// it stood for them. The newest now is, because its mail shows the others and its answer serves for them.
func (q *Queue) passOnEscalation(tx *models.Tx, left models.InboxMessage) error {
	if !left.Open || left.DueAt == nil {
		return nil
	}
	_, later, err := messages.Related(tx.DB, left)
	if err != nil {
		return err
	}
	for _, m := range slices.Backward(later) {
		if !m.Open || m.DueAt == nil || m.DueAt.After(q.now()) {
			continue
		}
		predecessors, err := openPredecessors(tx, m)
		if err != nil || slices.ContainsFunc(predecessors, func(each models.InboxMessage) bool { return each.Seq < left.Seq }) {
			return err // an even earlier message still stands for it
		}
		task := deadlineTask{MessageID: m.ID, DueAt: *m.DueAt, Action: m.Action, Overdue: true, PassedOn: true}
		return q.schedule(tx, task, q.now().Add(passOnWait))
	}
	return nil
}

func (q *Queue) tell(tx *models.Tx, m models.InboxMessage, kind models.DeliveryKind, address string) error {
	notice := inbox.Notice{
		Event: api.NotificationEventMessageDueSoon, About: m.ID, Title: "A message for " + m.Action + " is due soon",
		Detail: fmt.Sprintf("It is to be answered by %s, and %s has it.\n\n%s",
			inbox.TimeText(*m.DueAt), cmp.Or(m.Assignee, "nobody"), inbox.ExcerptOf(m)),
	}
	if kind == models.DeliveryEscalation {
		notice.Event, notice.Title = api.NotificationEventMessageOverdue, "A message for "+m.Action+" is overdue"
	}
	if err := q.opts.Notifier.Notify(tx, notice); err != nil {
		return err
	}
	return q.opts.Deliverer.QueueMail(tx, kind, m.ID, address)
}
