// Package delivery sends what has to leave the inbox: mail to staff, callbacks and pushes to senders, and messages to
// actions' webhooks. Each is stored as a delivery together with the task for its next try, and every try is logged.
package delivery

import (
	"context"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/letters"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/impl/platform/tasks"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// Mail and posts have their own workers, so that neither waits for the other.
const (
	mailQueue       = "inbox_mail"
	mailWorkers     = 3
	callbackQueue   = "inbox_callbacks"
	callbackWorkers = 256
)

// Options are what a Deliverer is built on.
type Options struct {
	DB       *models.DB
	Tasks    *tasks.Runner
	Catalog  *catalog.Catalog
	Composer letters.Composer
	// SMTP is nil on a server that sends no mail.
	SMTP *mail.Sender
	// Tokens has the keys that sign callbacks.
	Tokens *access.Tokens
	// Key seals the secrets of pushes, and gives those of actions' webhooks.
	Key *secret.Key
	// RenderPush writes the body of a push.
	RenderPush PushRenderer
	Links      inbox.Links
	// Guard says which addresses a post may reach.
	Guard    webhook.Guard
	Notifier inbox.Notifier
	Clock    *clock.Clock
	Log      *slog.Logger
}

// Deliverer is safe for concurrent use.
type Deliverer struct {
	opts     Options
	posts    *webhook.Client
	limiter  webhook.Limiter
	inFlight *inFlight
}

// New registers the Deliverer's task, so it comes before the task runner is opened.
func New(opts Options) *Deliverer {
	d := &Deliverer{opts: opts, posts: webhook.NewClient(opts.Guard), inFlight: newInFlight()}
	opts.Tasks.Queue(mailQueue, mailWorkers)
	opts.Tasks.Queue(callbackQueue, callbackWorkers)
	tasks.Handle(opts.Tasks, d.runTask)
	return d
}

// tryTask is one try at a delivery. A failed try adds the task for the next.
type tryTask struct {
	ID string `json:"id"`
}

func (tryTask) Kind() string { return "inbox_delivery" }

// queue stores a new delivery, to be tried after delay.
func (d *Deliverer) queue(tx *models.Tx, row *models.InboxDelivery, delay time.Duration) error {
	row.ID = inbox.NewID("dlv_")
	if err := d.schedule(tx, row, delay); err != nil {
		return err
	}
	return tx.Create(row).Error
}

// schedule adds the task for the next try, which supersedes any earlier one. The caller saves the row.
func (d *Deliverer) schedule(tx *models.Tx, row *models.InboxDelivery, delay time.Duration) error {
	due := models.Stored(d.opts.Clock.Now().Add(delay))
	options := &river.InsertOpts{Queue: mailQueue}
	if row.Kind.IsPost() {
		options.Queue = callbackQueue
	}
	if delay > 0 {
		options.ScheduledAt = due
	}
	taskID, err := d.opts.Tasks.Add(tx, tryTask{row.ID}, options)
	if err != nil {
		return err
	}
	row.Status = models.DeliveryPending
	row.TaskID = taskID
	row.NextTryAt = &due
	return nil
}

// cancel ends the deliveries that a query chooses, unless they have arrived.
func cancel(chosen *gorm.DB) error {
	return chosen.Where("status <> ?", models.DeliveryDelivered).
		Select("status", "task_id", "next_try_at").Updates(models.InboxDelivery{Status: models.DeliveryCanceled}).Error
}

// deliveriesOf is a query for a message's deliveries of some kinds.
func deliveriesOf(tx *models.Tx, messageID string, kinds ...models.DeliveryKind) *gorm.DB {
	return tx.Model(&models.InboxDelivery{}).Where("message_id = ? AND kind IN ?", messageID, kinds)
}

// forTask returns a delivery if the task is still the one for its next try.
func (d *Deliverer) forTask(ctx context.Context, id string, taskID int64) (row models.InboxDelivery, found bool, err error) {
	result := d.opts.DB.Read(ctx).Limit(1).Find(&row, "id = ? AND task_id = ?", id, taskID)
	return row, result.RowsAffected > 0, result.Error
}

func (d *Deliverer) runTask(ctx context.Context, task *river.Job[tryTask]) error {
	row, found, err := d.forTask(ctx, task.Args.ID, task.ID)
	switch {
	case err != nil:
		return err
	case !found:
		return nil
	case row.Kind.IsPost():
		return d.runPostTask(ctx, row)
	default:
		return d.runMailTask(ctx, row)
	}
}
