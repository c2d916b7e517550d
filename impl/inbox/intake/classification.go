package intake

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/classify"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/impl/inbox/events"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// takeOverMargin is how long after the model's deadline a task assumes that the sender's request has died.
const takeOverMargin = 5 * time.Second

// classificationTask ends a message's classification with the built-in decision, if the request that was asking the
// model has died. Usually it finds nothing left to do.
type classificationTask struct {
	MessageID string `json:"message_id"`
}

func (classificationTask) Kind() string { return "inbox_classification" }

// storeForModel stores a message whose mail and draft wait for a model to choose its action.
func (in *Intake) storeForModel(tx *models.Tx, m *models.InboxMessage) error {
	m.Status = models.MessageClassifying
	if err := in.opts.Messages.Insert(tx, m); err != nil {
		return err
	}
	due := in.opts.Clock.Now().Add(in.opts.Classifier.Config.Timeout + takeOverMargin)
	_, err := in.opts.Tasks.Add(tx, classificationTask{m.ID}, &river.InsertOpts{ScheduledAt: due})
	return err
}

// classifyByModel returns the mail that the caller is to try, if there is one.
func (in *Intake) classifyByModel(
	ctx context.Context, snapshot *catalog.Snapshot, m models.InboxMessage,
) (*models.InboxDelivery, error) {
	// The job is recorded as soon as it exists, so that deleting the message finds it even after a crash.
	recordJob := func(jobID string) error {
		return in.opts.DB.Write(ctx, func(tx *models.Tx) error {
			exists, err := messages.SetJob(tx, m.ID, jobID)
			if err == nil && !exists {
				return problem.NotFound("message")
			}
			return err
		})
	}
	decision := in.opts.Classifier.AskModel(ctx, snapshot, inbox.Quoted{Subject: m.Subject, Body: m.Body}, recordJob)
	return in.endClassification(ctx, m, decision)
}

func (in *Intake) takeOverClassification(ctx context.Context, task *river.Job[classificationTask]) error {
	var m models.InboxMessage
	err := in.opts.DB.Read(ctx).Take(&m, "id = ?", task.Args.MessageID).Error
	if models.NotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	firstMail, err := in.endClassification(ctx, m, nil)
	if err != nil {
		return err
	}
	if firstMail != nil {
		_, err = in.opts.Deliverer.TryMail(ctx, *firstMail)
	}
	return err
}

// endClassification settles a message's action, by the model's decision or, with none, the one that it has. It starts
// the draft, and returns the mail that the caller is to try. Calling it twice does no harm.
func (in *Intake) endClassification(
	ctx context.Context, seen models.InboxMessage, decision *classify.Decision,
) (firstMail *models.InboxDelivery, err error) {
	decided := func(m models.InboxMessage) models.InboxMessage {
		if decision != nil {
			m = withDecision(m, *decision)
		}
		m.Status = in.statusOnceClassified(m)
		return m
	}
	snapshot, err := in.opts.Catalog.Current()
	if err != nil {
		return nil, err
	}
	draft, err := in.opts.Drafter.Prepare(ctx, snapshot, decided(seen))
	if err != nil {
		return nil, err
	}
	err = in.opts.DB.Write(ctx, func(tx *models.Tx) error {
		m, err := messages.Get(tx.DB, seen.ID)
		if err != nil {
			return err
		}
		if m.Status == models.MessageClassifying { // if not, staff have answered or rerouted it meanwhile
			before := m
			m = decided(m)
			if err := in.giveAction(tx, before, m, snapshot.Named(m.Action), draft); err != nil {
				return err
			}
			if err := events.Add(tx, api.InboxEventTypeClassified, m.ID, "", m.Action); err != nil {
				return err
			}
		}
		firstMail, err = in.queueMailOnce(tx, m)
		return err
	})
	return firstMail, err
}

func (in *Intake) queueMailOnce(tx *models.Tx, m models.InboxMessage) (*models.InboxDelivery, error) {
	if !in.opts.Deliverer.Mails(m) {
		return nil, nil
	}
	queued, err := delivery.HasMail(tx, m.ID)
	if err != nil {
		return nil, err
	}
	if queued {
		return nil, nil
	}
	return in.opts.Deliverer.QueueFirstMail(tx, m)
}
