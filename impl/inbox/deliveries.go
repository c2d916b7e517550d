package inbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/riverqueue/river"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/ops/notify"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Mail and callbacks have their own workers, so that neither waits for the other.
const (
	mailQueue       = "inbox_mail"
	mailWorkers     = 3
	callbackQueue   = "inbox_callbacks"
	callbackWorkers = 256
)

// deliveryTask is one try. A failed try adds the task for the next.
type deliveryTask struct {
	ID string `json:"id"`
}

func (deliveryTask) Kind() string { return "inbox_delivery" }

// outcome is how one try went.
type outcome struct {
	err        error
	httpStatus int
	again      bool
	wait       time.Duration
}

// deliver stores a new delivery, to be tried after delay.
func (in *Inbox) deliver(tx *models.Tx, d *models.InboxDelivery, delay time.Duration) error {
	d.ID = newID("dlv_")
	if err := in.schedule(tx, d, delay); err != nil {
		return err
	}
	return tx.Create(d).Error
}

// schedule adds the task for the next try, which overtakes any earlier one. The caller saves d.
func (in *Inbox) schedule(tx *models.Tx, d *models.InboxDelivery, delay time.Duration) (err error) {
	options := &river.InsertOpts{Queue: mailQueue}
	if d.Kind == models.DeliveryCallback {
		options.Queue = callbackQueue
	}
	due := models.Stored(time.Now().Add(delay))
	if delay > 0 {
		options.ScheduledAt = due
	}
	d.Status, d.NextTryAt = models.DeliveryPending, &due
	d.TaskID, err = in.Tasks.Add(tx, deliveryTask{d.ID}, options)
	return err
}

func (in *Inbox) work(ctx context.Context, task *river.Job[deliveryTask]) error {
	var d models.InboxDelivery
	if err := in.DB.Read(ctx).Limit(1).Find(&d, "id = ? AND task_id = ?", task.Args.ID, task.ID).Error; err != nil ||
		d.ID == "" {
		return err
	}
	m, err := Message(in.DB.Read(ctx), d.MessageID)
	if err != nil {
		return err
	}
	if m.Status == models.MessageClassifying { // its request died while the model was thinking
		if err := in.classified(ctx, &d, &m, nil, ""); err != nil || d.Status != models.DeliveryPending {
			return err
		}
	}
	if d.Kind == models.DeliveryCallback {
		leave, entered := in.lanes.Enter(m.Principal, d.Target)
		if !entered {
			// The longer a lane has been full, the less often it is worth a look.
			return river.JobSnooze(min(time.Since(*d.NextTryAt)/4, 30*time.Second) + 100*time.Millisecond)
		}
		defer leave()
	}
	return in.try(ctx, d, m)
}

// try makes one try and records it. An error is the database's; the delivery's own goes into its log.
func (in *Inbox) try(ctx context.Context, d models.InboxDelivery, m models.InboxMessage) error {
	if d.Unaddressed() { // the database is the mailbox
		return in.DB.Write(context.WithoutCancel(ctx), func(tx *models.Tx) error {
			return errors.Join(tx.Delete(&d).Error, setStatus(tx, m.ID, models.MessageRouted))
		})
	}
	started := time.Now()
	send := in.sendMail
	if d.Kind == models.DeliveryCallback {
		send = in.sendCallback
	}
	result, err := send(ctx, d, m)
	if err != nil {
		return err
	}
	entry := models.InboxTry{
		DeliveryID: d.ID, StartedAt: models.Stored(started), DurationMs: time.Since(started).Milliseconds(),
		HTTPStatus: result.httpStatus,
	}
	if result.err != nil {
		entry.Error = fmt.Sprintf("%.500s", mail.OneLine(result.err.Error()))
		in.Log.Warn("a delivery failed", "delivery", d.ID, "kind", d.Kind, "again", result.again, "error", entry.Error)
	}
	return in.DB.Write(context.WithoutCancel(ctx), func(tx *models.Tx) error {
		if err := tx.Create(&entry).Error; err != nil {
			return err
		}
		current, err := byID[models.InboxDelivery](tx.DB, "delivery", d.ID)
		if err != nil || current.TaskID != d.TaskID {
			return err // a replay, a reroute or a bounce came in between
		}
		return in.settle(tx, current, m, result)
	})
}

// settle moves a delivery on after a try, and with it the message or response that it carries.
func (in *Inbox) settle(tx *models.Tx, d models.InboxDelivery, m models.InboxMessage, result outcome) (err error) {
	d.Status, d.TaskID, d.NextTryAt = models.DeliveryDelivered, 0, nil
	messageStatus := models.MessageRouted
	if result.err != nil {
		d.Status, d.Failures, messageStatus = models.DeliveryFailed, d.Failures+1, models.MessageFailed
		if result.again {
			err = in.schedule(tx, &d, result.wait)
		}
		err = errors.Join(err, in.reportFailure(tx, d, m, result.err))
	}
	if err = errors.Join(err, tx.Save(&d).Error); err != nil {
		return err
	}
	switch d.Kind {
	case models.DeliveryMail:
		return setStatus(tx, m.ID, messageStatus)
	case models.DeliveryCallback:
		return setResponseStatus(tx, d.Status, d.ResponseID)
	default:
		return nil
	}
}

func (in *Inbox) reportFailure(tx *models.Tx, d models.InboxDelivery, m models.InboxMessage, cause error) error {
	if errors.Is(cause, mail.ErrLogin) {
		if err := in.reportLogin(tx, "smtp", cause); err != nil {
			return err
		}
	}
	if d.Status != models.DeliveryFailed || d.Kind == models.DeliveryNotice {
		return nil
	}
	whither := d.Target
	if d.Kind == models.DeliveryCallback {
		whither = "the sender " + m.Principal
	}
	return in.Notifier.Add(tx, notify.Notice{
		Event: api.NotificationEventDeliveryFailed, About: m.ID, Once: whither,
		Title: fmt.Sprintf("A %s to %s gave up", d.Kind, whither),
		Detail: fmt.Sprintf("It was for %s: %.500s\n\nPOST /v1/inbox/deliveries/%s/replay tries it again. "+
			"GET /v1/inbox/deliveries?status=failed lists any others.",
			m.ID, cause, d.ID),
	})
}

func (in *Inbox) reportLogin(tx *models.Tx, protocol string, cause error) error {
	return in.Notifier.Add(tx, notify.Notice{
		Event: api.NotificationEventMailLoginFailed, Once: protocol,
		Title:  "The login of inbox." + protocol + " was refused",
		Detail: fmt.Sprintf("%.500s\n\nMend it in the configuration and restart. Mail waits until then.", cause),
	})
}

// Replay tries a delivery at once, and starts its schedule afresh.
func (in *Inbox) Replay(ctx context.Context, id string) error {
	c, err := in.catalog()
	if err != nil {
		return err
	}
	return in.DB.Write(ctx, func(tx *models.Tx) error {
		d, err := byID[models.InboxDelivery](tx.DB, "delivery", id)
		if err != nil {
			return err
		}
		if d.Status == models.DeliveryCanceled {
			return problem.New(http.StatusConflict, "delivery_canceled",
				"The message has been rerouted since. Replay its newer mail.")
		}
		if d.Kind == models.DeliveryMail && !d.Unaddressed() {
			if err := readdress(tx, c, &d); err != nil {
				return err
			}
		}
		d.Failures = 0
		if err := in.schedule(tx, &d, 0); err != nil {
			return err
		}
		return errors.Join(tx.Save(&d).Error, setResponseStatus(tx, models.DeliveryPending, d.ResponseID))
	})
}

// readdress points a message and its mail at the address that its action has now, since a wrong one is the usual reason
// for a replay.
func readdress(tx *models.Tx, c *catalog, d *models.InboxDelivery) error {
	m, err := Message(tx.DB, d.MessageID)
	if err != nil {
		return err
	}
	d.Target = cmp.Or(c.of(m).Email, m.RoutedTo, d.Target)
	return change(tx, &m, func() { m.RoutedTo = d.Target })
}
