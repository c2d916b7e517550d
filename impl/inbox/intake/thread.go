package intake

import (
	"cmp"
	"context"
	"strings"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/classify"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// ErrNoSuchReplyTo refuses a reply to a message that is not its sender's.
var ErrNoSuchReplyTo = problem.Invalid("reply_to: this sender has no message with that id. Give the id from its receipt.")

// findThread finds the message that a new one comes after, if there is one, and gives the new one its thread. It writes
// nothing, since the new message may yet be refused.
func (in *Intake) findThread(ctx context.Context, a *arrival) error {
	previous, err := in.findPrevious(ctx, a.message, strings.TrimSpace(a.Request.ReplyTo))
	if err != nil || previous == nil {
		return err
	}
	if previous.Status == models.MessageClassifying { // its action is about to be known
		if *previous, err = in.awaitFirstTry(ctx, previous.ID); err != nil {
			return err
		}
	}
	a.previous = previous
	return a.takeThreadOf(*previous)
}

func (a *arrival) takeThreadOf(previous models.InboxMessage) error {
	a.message.ThreadID = cmp.Or(previous.ThreadID, a.Request.ThreadID, previous.ID)
	if a.Request.ThreadID != "" && a.Request.ThreadID != a.message.ThreadID {
		return problem.Invalid("thread_id: the message in reply_to is in the thread %.100q. Leave one of the two out.",
			previous.ThreadID)
	}
	return nil
}

// startThread puts the previous message into the new one's thread, if it had none. Another reply may have given it one
// in the meantime, and then the new message goes there too.
func (a *arrival) startThread(tx *models.Tx) error {
	if a.previous == nil || a.previous.ThreadID != "" {
		return nil
	}
	if err := messages.StartThread(tx, a.previous.ID, a.message.ThreadID); err != nil {
		return err
	}
	previous, err := messages.Get(messages.WithoutContent(tx.DB), a.previous.ID)
	if err != nil {
		return err
	}
	return a.takeThreadOf(previous)
}

// findPrevious returns the message in reply_to, or else the thread's newest. The id of a message that has no thread serves
// as the id of one.
func (in *Intake) findPrevious(ctx context.Context, m models.InboxMessage, replyTo string) (*models.InboxMessage, error) {
	if replyTo == "" && m.ThreadID == "" {
		return nil, nil
	}
	var found []models.InboxMessage
	var err error
	if replyTo != "" {
		err = messages.WithoutContent(in.opts.DB.Read(ctx)).
			Find(&found, "id = ? AND principal = ?", replyTo, m.Principal).Error
		if err == nil && len(found) == 0 {
			err = ErrNoSuchReplyTo
		}
	} else {
		err = messages.WithoutContent(messages.Thread(in.opts.DB.Read(ctx), m)).Order("seq DESC").Limit(1).
			Find(&found).Error
		if err == nil && len(found) == 0 {
			err = messages.WithoutContent(in.opts.DB.Read(ctx)).
				Find(&found, "id = ? AND principal = ? AND thread_id = ''", m.ThreadID, m.Principal).Error
		}
	}
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// keptAction reports whether a message follows the previous one up, and so keeps its action. One that names another
// action, or the same one with parameters, is a request of its own. A webhook's always keeps it, since staff may have
// corrected it.
func (a *arrival) keptAction() (decision classify.Decision, follows bool) {
	if a.previous == nil {
		return decision, false
	}
	m := a.message
	action, exists := a.snapshot.Find(a.previous.Action)
	switch {
	case !exists:
		return decision, false
	case m.Method == models.MethodHook:
		return classify.Decision{Action: action, Method: models.MethodHook, Confidence: 1}, true
	case m.Action == "", strings.EqualFold(m.Action, action.Name) && m.Parameters == inbox.EmptyObject:
		return classify.Decision{Action: action, Method: models.MethodThread, Confidence: 1}, true
	default:
		return decision, false
	}
}

// followUp fills in what a follow-up has left out.
func (a *arrival) followUp() error {
	m := &a.message
	if a.SubjectIsText {
		m.Subject, m.Body = "", cmp.Or(m.Body, m.Subject)
	}
	if m.Action == "" && m.Subject == "" && strings.TrimSpace(m.Body) == "" && m.Parameters == inbox.EmptyObject &&
		m.AttachmentCount == 0 {
		return problem.Invalid("A message that continues a thread needs a body, a subject, parameters or an attachment.")
	}
	m.Follows = a.previous.ID
	m.Subject = cmp.Or(m.Subject, a.previous.Subject)
	m.Priority = cmp.Or(string(a.Request.Priority), a.previous.Priority)
	return nil
}

// keepAssignee gives a message to whoever has the previous one at this moment, if the two have one action.
func (a *arrival) keepAssignee(tx *models.Tx) error {
	if a.previous == nil || a.wantsModel {
		return nil
	}
	return tx.Model(&models.InboxMessage{}).Select("assignee").
		Where("id = ? AND action = ?", a.previous.ID, a.message.Action).
		Scan(&a.message.Assignee).Error
}
