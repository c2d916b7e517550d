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

// joinThread finds the message that a new one comes after, if there is one, and puts the two into one thread.
func (in *Intake) joinThread(ctx context.Context, a *arrival) error {
	m := &a.message
	previous, err := in.findPrevious(ctx, *m, strings.TrimSpace(a.Request.ReplyTo))
	if err != nil || previous == nil {
		return err
	}
	if previous.ThreadID == "" {
		err := in.opts.DB.Write(ctx, func(tx *models.Tx) (err error) {
			if err := messages.StartThread(tx, previous.ID, cmp.Or(m.ThreadID, previous.ID)); err != nil {
				return err
			}
			*previous, err = messages.Get(messages.WithoutContent(tx.DB), previous.ID)
			return err
		})
		if err != nil {
			return err
		}
	}
	if m.ThreadID != "" && m.ThreadID != previous.ThreadID {
		return problem.Invalid("thread_id: the message in reply_to is in the thread %.100q. Leave one of the two out.",
			previous.ThreadID)
	}
	if previous.Status == models.MessageClassifying { // its action is about to be known
		if *previous, err = in.awaitFirstTry(ctx, previous.ID); err != nil {
			return err
		}
	}
	m.ThreadID, a.previous = previous.ThreadID, previous
	return nil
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
			err = problem.Invalid("reply_to: this sender has no message with that id. Give one that starts with msg_.")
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
