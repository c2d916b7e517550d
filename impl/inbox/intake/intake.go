// Package intake takes senders and their messages in. It stores a message, gives it its action, and sets its mail and
// its draft going.
package intake

import (
	"cmp"
	"context"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/classify"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/impl/inbox/drafts"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/tasks"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// Options are what an Intake is built on.
type Options struct {
	DB         *models.DB
	Tasks      *tasks.Runner
	Catalog    *catalog.Catalog
	Messages   *messages.Store
	Classifier *classify.Classifier
	Drafter    *drafts.Drafter
	Deliverer  *delivery.Deliverer
	Budget     inbox.Budget
	Clock      *clock.Clock
}

// Intake is safe for concurrent use.
type Intake struct{ opts Options }

// New registers the Intake's task, so it comes before the task runner is opened.
func New(opts Options) *Intake {
	in := &Intake{opts}
	tasks.Handle(opts.Tasks, in.takeOverClassification)
	return in
}

// arrival is a new message on its way through Send.
type arrival struct {
	message  models.InboxMessage
	snapshot *catalog.Snapshot
	// wantsModel says that the built-in classifier was unsure of the message's action.
	wantsModel bool
	draft      *drafts.Plan
	// firstMail is the mail that the request is to try. It is nil if there is none, or none yet.
	firstMail *models.InboxDelivery
}

// Send stores the caller's message and tries its mail once. It returns the message as it is after that.
func (in *Intake) Send(
	ctx context.Context, request api.InboxSendRequest, idempotencyKey string,
) (models.InboxMessage, error) {
	caller := access.Caller(ctx)
	key, err := idempotency.NewKey(caller.ID, "inbox.send", idempotencyKey, request)
	if err != nil {
		return models.InboxMessage{}, err
	}
	// A refusal does not apply to the repeat of a request that was accepted before its action was changed or deleted.
	a, refusal := in.prepare(ctx, newMessage(caller, request))
	if refusal != nil && idempotencyKey == "" {
		return models.InboxMessage{}, refusal
	}
	var id string
	var repeated bool
	err = in.opts.DB.Write(ctx, func(tx *models.Tx) (err error) {
		id, repeated, err = key.Once(tx, func() (string, error) {
			if refusal != nil {
				return "", refusal
			}
			return a.message.ID, in.store(tx, a)
		})
		return err
	})
	switch {
	case err != nil:
		return models.InboxMessage{}, err
	case repeated:
		return in.awaitFirstTry(ctx, id)
	case a.message.Status == models.MessageRouted: // nothing is mailed
		return a.message, nil
	default:
		return in.dispatch(ctx, a)
	}
}

func newMessage(sender access.Principal, request api.InboxSendRequest) models.InboxMessage {
	return models.InboxMessage{
		ID:          inbox.NewID("msg_"),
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
		Parameters:  cmp.Or(inbox.JSONText(request.Parameters), inbox.EmptyObject),
		Metadata:    cmp.Or(inbox.JSONText(request.Metadata), inbox.EmptyObject),
	}
}

// prepare checks a new message and gives it its action. It does all that is slow, so that the write can be quick.
func (in *Intake) prepare(ctx context.Context, m models.InboxMessage) (*arrival, error) {
	if m.CallbackURL != "" {
		if err := webhook.CheckURL(m.CallbackURL); err != nil {
			return nil, problem.Invalid("from.callback_url: %s.", err)
		}
	}
	snapshot, err := in.opts.Catalog.Current()
	if err != nil {
		return nil, err
	}
	decision, err := in.chooseAction(snapshot, m)
	if err != nil {
		return nil, err
	}
	a := &arrival{
		message:    withDecision(m, decision),
		snapshot:   snapshot,
		wantsModel: in.opts.Classifier.WantsModel(snapshot, m.Principal, decision),
	}
	a.draft, err = in.opts.Drafter.Prepare(ctx, snapshot, a.message)
	return a, err
}

func (in *Intake) chooseAction(snapshot *catalog.Snapshot, m models.InboxMessage) (classify.Decision, error) {
	if m.Action == "" && m.Subject == "" {
		return classify.Decision{}, problem.Invalid("A message needs an action or a subject.")
	}
	if m.Action == "" {
		return in.opts.Classifier.Guess(snapshot, m.Subject, m.Body), nil
	}
	action, found := snapshot.Find(m.Action)
	if !found {
		return classify.Decision{}, problem.Invalid(
			"action: there is none named %.100q. /.well-known/agent.json lists them; or send a subject in its place.",
			m.Action)
	}
	if err := action.CheckParameters(m.Parameters); err != nil {
		return classify.Decision{}, problem.Invalid("parameters: %s.", err)
	}
	return classify.Decision{Action: action, Method: models.MethodSender, Confidence: 1}, nil
}

// withDecision returns a copy of a message that has the chosen action.
func withDecision(m models.InboxMessage, decision classify.Decision) models.InboxMessage {
	m.Action = decision.Action.Name
	m.RoutedTo = decision.Action.Email
	m.AutoReply = decision.Action.AutoReply
	m.Method = decision.Method
	m.Confidence = decision.Confidence
	if m.Parameters == inbox.EmptyObject && decision.Parameters != "" {
		m.Parameters = decision.Parameters
	}
	return m
}

// statusOnceClassified is the status of a message whose action is settled, and whose mail has not been tried.
func (in *Intake) statusOnceClassified() models.MessageStatus {
	if in.opts.Deliverer.SendsMail() {
		return models.MessageReceived
	}
	return models.MessageRouted // it has reached the console, which is as far as it goes
}

// store is the commit that accepts a message.
func (in *Intake) store(tx *models.Tx, a *arrival) (err error) {
	if a.wantsModel {
		withinBudget, err := in.opts.Budget.Spend(tx, a.message.Principal)
		if err != nil {
			return err
		}
		if withinBudget {
			return in.storeForModel(tx, &a.message)
		}
	}
	a.message.Status = in.statusOnceClassified()
	if err := in.opts.Messages.Insert(tx, &a.message); err != nil {
		return err
	}
	if err := in.opts.Drafter.Start(tx, a.draft); err != nil {
		return err
	}
	if in.opts.Deliverer.SendsMail() {
		a.firstMail, err = in.opts.Deliverer.QueueFirstMail(tx, a.message)
	}
	return err
}

// dispatch asks the model, if the message waits for one, and tries the mail. It does so even if the sender hangs up,
// since the message has been stored.
func (in *Intake) dispatch(ctx context.Context, a *arrival) (m models.InboxMessage, err error) {
	detached := context.WithoutCancel(ctx)
	if a.message.Status == models.MessageClassifying {
		if a.firstMail, err = in.classifyByModel(detached, a.snapshot, a.message); err != nil {
			return m, err
		}
	}
	if a.firstMail == nil { // nothing is mailed, or staff rerouted the message meanwhile and that mailed it
		return in.awaitFirstTry(ctx, a.message.ID)
	}
	if _, err := in.opts.Deliverer.TryMail(detached, *a.firstMail); err != nil {
		return m, err
	}
	return messages.Get(in.opts.DB.Read(ctx), a.message.ID)
}

// awaitFirstTry returns a message once a try that someone else is making has ended, or has taken as long as the first
// request would have waited.
func (in *Intake) awaitFirstTry(ctx context.Context, id string) (m models.InboxMessage, err error) {
	limit := in.opts.Classifier.Config.Timeout + delivery.MailWait
	err = in.opts.Messages.Await(ctx, id, limit, func() (done bool, err error) {
		m, err = messages.Get(in.opts.DB.Read(ctx), id)
		return m.Status != models.MessageReceived && m.Status != models.MessageClassifying, err
	})
	return m, err
}
