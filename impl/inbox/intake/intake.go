// Package intake takes senders and their messages in. It stores a message, gives it its action, and sets its mail and
// its draft going.
package intake

import (
	"cmp"
	"context"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/classify"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/impl/inbox/drafts"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/inbox/queue"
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
	Queue      *queue.Queue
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

// Submission is a message as a sender hands it in.
type Submission struct {
	// Request has no attachments: they are in Files.
	Request        api.InboxSendRequest
	Files          *attachments.Upload
	IdempotencyKey string
	// SubjectIsText says that the subject is only the first line of the sender's text, which a follow-up does not need.
	SubjectIsText bool
	// Push is where an A2A client wants to hear of the outcome, or nil.
	Push *delivery.Push
}

// arrival is a new message on its way in.
type arrival struct {
	Submission
	message  models.InboxMessage
	snapshot *catalog.Snapshot
	// previous is the message of its thread that it comes after, or nil.
	previous *models.InboxMessage
	// wantsModel says that the built-in classifier was unsure of the message's action.
	wantsModel bool
	draft      *drafts.Plan
	// firstMail is the mail that the request is to try. It is nil if there is none, or none yet.
	firstMail *models.InboxDelivery
}

// Send stores the caller's message and tries its mail once. It returns the message as it is after that.
func (in *Intake) Send(ctx context.Context, submitted Submission) (models.InboxMessage, error) {
	caller := access.Caller(ctx)
	identity := submitted.Request
	identity.Attachments = submitted.Files.Fingerprint()
	key, err := idempotency.NewKey(caller.ID, "inbox.send", submitted.IdempotencyKey, identity)
	if err != nil {
		return models.InboxMessage{}, err
	}
	a := &arrival{Submission: submitted, message: newMessage(caller, submitted.Request)}
	switch id, repeated, err := in.accept(ctx, a, key); {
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

// TakeFromHook stores the message that an incoming webhook has made of a delivery, unless it has come before, and returns
// its id. The other service waits only a few seconds, so the mail is left to a task.
func (in *Intake) TakeFromHook(
	ctx context.Context, principal, deliveryID string, request api.InboxSendRequest,
) (id string, repeated bool, err error) {
	key, err := idempotency.NewKey(principal, "inbox.hook", deliveryID)
	if err != nil {
		return "", false, err
	}
	a := &arrival{message: newMessage(access.Principal{ID: principal}, request)}
	a.message.Method = models.MethodHook
	return in.accept(ctx, a, key)
}

// accept prepares and stores a message, unless its key has been used.
func (in *Intake) accept(ctx context.Context, a *arrival, key idempotency.Key) (id string, repeated bool, err error) {
	// A refusal does not apply to the repeat of a request that was accepted before its action was changed or deleted.
	refusal := in.prepare(ctx, a)
	if refusal != nil && key.IsZero() {
		return "", false, refusal
	}
	err = in.opts.DB.Write(ctx, func(tx *models.Tx) (err error) {
		id, repeated, err = key.Once(tx, func() (string, error) {
			if refusal != nil {
				return "", refusal
			}
			return a.message.ID, in.store(tx, a)
		})
		return err
	})
	return id, repeated, err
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
func (in *Intake) prepare(ctx context.Context, a *arrival) (err error) {
	m := &a.message
	if m.CallbackURL != "" {
		if err := webhook.CheckURL(m.CallbackURL); err != nil {
			return problem.Invalid("from.callback_url: %s.", err)
		}
	}
	m.Attachments = a.Files.Files()
	m.AttachmentCount = len(m.Attachments)
	if err := in.findThread(ctx, a); err != nil {
		return err
	}
	if a.snapshot, err = in.opts.Catalog.Current(); err != nil {
		return err
	}
	decision, follows := a.keptAction()
	if follows {
		err = a.followUp()
	} else {
		decision, err = in.chooseAction(a.snapshot, *m)
	}
	if err != nil {
		return err
	}
	*m = withDecision(*m, decision)
	a.wantsModel = in.opts.Classifier.WantsModel(a.snapshot, m.Principal, decision)
	a.draft, err = in.opts.Drafter.PrepareAfter(ctx, a.snapshot, *m, a.previous)
	return err
}

func (in *Intake) chooseAction(snapshot *catalog.Snapshot, m models.InboxMessage) (classify.Decision, error) {
	if m.Method == models.MethodHook { // a delivery is not refused because its action has been deleted
		action, _ := snapshot.Find(m.Action)
		return classify.Decision{Action: cmp.Or(action, snapshot.General), Method: models.MethodHook, Confidence: 1}, nil
	}
	if m.Action == "" && m.Subject == "" {
		return classify.Decision{}, problem.Invalid("A message needs an action or a subject, unless it continues a thread.")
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
func (in *Intake) statusOnceClassified(m models.InboxMessage) models.MessageStatus {
	if in.opts.Deliverer.Mails(m) {
		return models.MessageReceived
	}
	return models.MessageRouted // it has reached the console, which is as far as its mail goes
}

// store is the commit that accepts a message.
func (in *Intake) store(tx *models.Tx, a *arrival) (err error) {
	m := &a.message
	if err := inbox.CheckNotBlocked(tx, m.Principal); err != nil {
		return err
	}
	if err := a.startThread(tx); err != nil {
		return err
	}
	if err := a.keepAssignee(tx); err != nil {
		return err
	}
	askModel := a.wantsModel
	if askModel {
		if askModel, err = in.opts.Budget.Spend(tx, m.Principal); err != nil {
			return err
		}
	}
	if askModel {
		err = in.storeForModel(tx, m)
	} else {
		err = in.storeClassified(tx, a)
	}
	if err != nil {
		return err
	}
	if err := a.Files.Attach(tx, m.ID, "", ""); err != nil || a.Push == nil {
		return err
	}
	return in.opts.Deliverer.SetPush(tx, m.ID, *a.Push)
}

// storeClassified stores a message whose action is settled, and sets all that follows from that going.
func (in *Intake) storeClassified(tx *models.Tx, a *arrival) (err error) {
	m := &a.message
	action := a.snapshot.Named(m.Action)
	m.Status = in.statusOnceClassified(*m)
	if err := in.opts.Queue.StartDeadline(tx, m, action, in.opts.Clock.Now()); err != nil {
		return err
	}
	if err := in.opts.Messages.Insert(tx, m); err != nil {
		return err
	}
	if err := in.opts.Drafter.Start(tx, a.draft); err != nil {
		return err
	}
	if err := in.opts.Deliverer.QueueWebhook(tx, m.ID, action.WebhookURL); err != nil {
		return err
	}
	if m.Method == models.MethodHook {
		return in.opts.Deliverer.QueueMail(tx, models.DeliveryMail, m.ID, m.RoutedTo)
	}
	if in.opts.Deliverer.Mails(*m) {
		a.firstMail, err = in.opts.Deliverer.QueueFirstMail(tx, *m)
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
