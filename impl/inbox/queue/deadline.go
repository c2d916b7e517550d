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

// The wait before an overdue follow-up is looked at again grows from the one to the other.
const (
	shortestPostponement = 5 * time.Minute
	longestPostponement  = time.Hour
)

// deadlineTask tells staff of a message that is still open: first that its time is running out, and then that it has.
type deadlineTask struct {
	MessageID string `json:"message_id"`
	// DueAt and Action tell this deadline from any that the message is given later.
	DueAt   time.Time `json:"due_at"`
	Action  string    `json:"action"`
	Overdue bool      `json:"overdue"`
	// Postponed counts how often the escalation has been put off because an earlier message stood for this one.
	Postponed int `json:"postponed,omitempty"`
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
		stoodFor := len(predecessors) > 0 && predecessors[0].DueAt != nil
		switch {
		case err != nil || stoodFor && !task.Overdue:
			return err
		case !task.Overdue:
			return q.tell(tx, m, models.DeliveryReminder, m.RoutedTo)
		case stoodFor: // the earlier message may leave the queue without this one
			next := task
			next.Postponed++
			return q.schedule(tx, next, q.now().Add(min(time.Duration(next.Postponed)*shortestPostponement, longestPostponement)))
		case m.Follows != "":
			if m, err = q.newestOverdue(tx, m); err != nil {
				return err
			}
		}
		return q.tell(tx, m, models.DeliveryEscalation, snapshot.Named(m.Action).EscalateTo)
	})
}

// newestOverdue returns the last overdue follow-up that waits together with m, or else m. Its mail shows the others, and an
// answer to it serves for them.
func (q *Queue) newestOverdue(tx *models.Tx, m models.InboxMessage) (models.InboxMessage, error) {
	var later []models.InboxMessage
	err := messages.Thread(tx.DB, m).Where("seq > ? AND open AND action = ? AND due_at <= ?", m.Seq, m.Action, q.now()).
		Order("seq DESC").Limit(1).Find(&later).Error
	if err != nil || len(later) == 0 {
		return m, err
	}
	predecessors, err := openPredecessors(tx, later[0])
	if slices.ContainsFunc(predecessors, func(each models.InboxMessage) bool { return each.ID == m.ID }) {
		return later[0], err
	}
	return m, err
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
