package inbox

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// takeOver is when a task may assume that the request which stored a message has died with its mail unsent.
const takeOver = mail.SendTimeout + 5*time.Second

// noParameters is what a message without any has.
const noParameters = "{}"

// Send stores the caller's message and tries its mail once. The message that it returns is routed, responded or failed.
func (in *Inbox) Send(
	ctx context.Context, request api.InboxSendRequest, idempotencyKey string,
) (models.InboxMessage, error) {
	m := newMessage(access.Caller(ctx), request)
	key, err := idempotency.NewKey(m.Principal, "inbox.send", idempotencyKey, request)
	if err != nil {
		return m, err
	}
	c, err := in.catalog()
	if err != nil {
		return m, err
	}
	if err := in.route(c, &m); err != nil {
		return m, err
	}
	var misfit error
	if m.Method != models.MethodSender {
		misfit = c.of(m).misfit(m.Parameters)
	}

	var first *models.InboxDelivery
	var repeated bool
	err = in.DB.Write(ctx, func(tx *models.Tx) (err error) {
		m.ID, repeated, err = key.Once(tx, func() (string, error) {
			first, err = in.store(tx, c, &m, misfit)
			return m.ID, err
		})
		return err
	})
	switch {
	case err != nil:
		return m, err
	case repeated:
		return in.outcome(ctx, m.ID)
	case first == nil:
		return m, nil
	}
	// The message is ours now, whether or not its sender waits.
	if err := in.firstTry(context.WithoutCancel(ctx), c, *first, m); err != nil {
		return m, err
	}
	return in.outcome(ctx, m.ID)
}

func (in *Inbox) firstTry(ctx context.Context, c *catalog, d models.InboxDelivery, m models.InboxMessage) error {
	if m.Status == models.MessageClassifying {
		chosen, jobID := in.askModel(ctx, c, m.Subject, m.Body)
		if err := in.classified(ctx, &d, &m, chosen, jobID); err != nil || d.Status != models.DeliveryPending {
			return err
		}
	}
	return in.try(ctx, d, m)
}

func newMessage(sender access.Principal, request api.InboxSendRequest) models.InboxMessage {
	return models.InboxMessage{
		ID:          newID("msg_"),
		Principal:   sender.ID,
		TokenID:     sender.TokenID,
		Action:      strings.TrimSpace(request.Action),
		Priority:    string(cmp.Or(request.Priority, api.InboxPriorityNormal)),
		ThreadID:    request.ThreadID,
		Agent:       request.From.Agent,
		OnBehalfOf:  request.From.OnBehalfOf,
		CallbackURL: strings.TrimSpace(request.From.CallbackURL),
		Subject:     strings.TrimSpace(request.Subject),
		Body:        request.Body,
		Parameters:  cmp.Or(JSONText(request.Parameters), noParameters),
		Metadata:    cmp.Or(JSONText(request.Metadata), "{}"),
	}
}

// route checks a new message and gives it its action.
func (in *Inbox) route(c *catalog, m *models.InboxMessage) error {
	if m.CallbackURL != "" {
		if err := webhook.CheckURL(m.CallbackURL); err != nil {
			return problem.Invalid("from.callback_url: %s.", err)
		}
	}
	if m.Action == "" {
		if m.Subject == "" {
			return problem.Invalid("A message needs an action or a subject.")
		}
		in.guess(c, m.Subject, m.Body).applyTo(m)
		return nil
	}
	a, found := c.find(m.Action)
	if !found {
		return problem.Invalid(
			"action: there is none named %.100q. /.well-known/agent.json lists them; or send a subject in its place.",
			m.Action)
	}
	if err := a.checkParameters(m.Parameters); err != nil {
		return problem.Invalid("parameters: %s.", err)
	}
	decision{action: a, method: models.MethodSender, confidence: 1}.applyTo(m)
	return nil
}

// store returns the message's mail, or nil when the database is the mailbox and there is nothing more to do.
func (in *Inbox) store(tx *models.Tx, c *catalog, m *models.InboxMessage, misfit error) (*models.InboxDelivery, error) {
	m.ReceivedAt, m.Status = models.Now(), models.MessageRouted
	delay := takeOver
	switch asking, err := in.mayAsk(tx, c, m.Principal, m.Confidence); {
	case err != nil:
		return nil, err
	case asking:
		m.Status, delay = models.MessageClassifying, delay+in.Config.Classifier.Timeout
	case in.Post.SMTP != nil:
		m.Status = models.MessageReceived
	}
	if err := tx.Create(m).Error; err != nil {
		return nil, err
	}
	tx.AfterCommit(in.markUntidy)
	err := count(tx, *m, 1)
	if err == nil && m.Status != models.MessageClassifying {
		err = in.startDraft(tx, c, *m, misfit)
	}
	if err != nil || m.Status == models.MessageRouted {
		return nil, err
	}
	first := &models.InboxDelivery{MessageID: m.ID, Kind: models.DeliveryMail}
	if in.Post.SMTP != nil {
		first.Target = m.RoutedTo
	}
	return first, in.deliver(tx, first, delay)
}

// outcome returns a message once its first try is over. A repeated request may come while that is under way.
func (in *Inbox) outcome(ctx context.Context, id string) (m models.InboxMessage, err error) {
	err = in.await(ctx, id, takeOver+in.Config.Classifier.Timeout, func() (bool, error) {
		m, err = Message(in.DB.Read(ctx), id)
		return m.Status != models.MessageReceived && m.Status != models.MessageClassifying, err
	})
	return m, err
}

// await calls check, and again at each change of the message, until it is satisfied or the time is up.
func (in *Inbox) await(ctx context.Context, id string, wait time.Duration, check func() (bool, error)) error {
	patience, release := wake.LongPoll(ctx, in.Stopping, wait)
	defer release()
	return cmp.Or(in.changes.Await(patience, id, check), ctx.Err())
}
