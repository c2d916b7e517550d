package delivery

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/letters"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/models"
)

// warnAfter is the number of failed tries at which staff hear that a mail is stuck. It is about ten minutes.
const warnAfter = 15

// tryResult is how one try went.
type tryResult struct {
	started time.Time
	// err is nil if the other side took the delivery.
	err        error
	httpStatus int
	// refusedWithFiles is why the mail was sent again without its attachments, if it was.
	refusedWithFiles error
	// retry says that there is to be another try, after retryIn.
	retry   bool
	retryIn time.Duration
}

// errorText is the failure as it may be stored and shown. Mail servers like to repeat the Message-ID, which holds the
// reply token.
func (r tryResult) errorText() string {
	if r.err == nil {
		return ""
	}
	return fmt.Sprintf("%.500s", letters.Redact(mail.OneLine(r.err.Error())))
}

// record logs a try and moves the delivery on. The row is as it was when the try began.
func (d *Deliverer) record(ctx context.Context, tried models.InboxDelivery, result tryResult) error {
	if result.err != nil {
		d.opts.Log.Warn("a delivery failed",
			"delivery", tried.ID, "kind", tried.Kind, "again", result.retry, "error", result.errorText())
	}
	took := time.Since(result.started)
	return d.opts.DB.Write(context.WithoutCancel(ctx), func(tx *models.Tx) error {
		var row models.InboxDelivery
		err := tx.Take(&row, "id = ?", tried.ID).Error
		if models.NotFound(err) { // the message was deleted meanwhile
			return nil
		}
		if err != nil {
			return err
		}
		if result.err == nil && result.refusedWithFiles != nil {
			refusal := tryResult{
				started: result.started, err: fmt.Errorf("sent again without its files: %w", result.refusedWithFiles),
			}
			if err := logTry(tx, row.ID, refusal, 0); err != nil {
				return err
			}
		}
		if err := logTry(tx, row.ID, result, took); err != nil {
			return err
		}
		// A replay, a reroute or a bounce may have come in between, and then decides what happens next. But a replay has
		// nothing left to do once the delivery has arrived where it was to go.
		superseded := row.TaskID != tried.TaskID
		arrived := result.err == nil && row.Status == models.DeliveryPending && row.Target == tried.Target
		if superseded && !arrived {
			return nil
		}
		return d.applyResult(tx, row, result)
	})
}

func logTry(tx *models.Tx, deliveryID string, result tryResult, took time.Duration) error {
	return tx.Create(&models.InboxTry{
		DeliveryID: deliveryID,
		StartedAt:  models.Stored(result.started),
		DurationMs: took.Milliseconds(),
		HTTPStatus: result.httpStatus,
		Error:      result.errorText(),
	}).Error
}

// applyResult gives a delivery its status after a try, and plans the next try if there is to be one.
func (d *Deliverer) applyResult(tx *models.Tx, row models.InboxDelivery, result tryResult) error {
	row.TaskID, row.NextTryAt = 0, nil
	if result.err == nil {
		row.Status = models.DeliveryDelivered
		return save(tx, row)
	}
	row.Status = models.DeliveryFailed
	row.Failures++
	if result.retry {
		if err := d.schedule(tx, &row, result.retryIn); err != nil {
			return err
		}
	}
	if err := d.reportFailure(tx, row, result); err != nil {
		return err
	}
	return save(tx, row)
}

// MarkDelivered ends a delivery that is known to have arrived, without a try.
func MarkDelivered(tx *models.Tx, id string) error {
	row, err := inbox.ByID[models.InboxDelivery](tx.DB, "delivery", id)
	if err != nil {
		return err
	}
	row.Status, row.TaskID, row.NextTryAt = models.DeliveryDelivered, 0, nil
	return save(tx, row)
}

// save stores a delivery that has been tried, and passes its status on to the message or response that it carries.
func save(tx *models.Tx, row models.InboxDelivery) error {
	if err := tx.Save(&row).Error; err != nil {
		return err
	}
	switch {
	case row.Kind == models.DeliveryCallback, row.Kind == models.DeliveryPush:
		return messages.SetResponseStatus(tx, row.Status, row.ResponseID)
	case row.Kind != models.DeliveryMail:
		return nil
	case row.Status == models.DeliveryDelivered:
		return messages.SetStatus(tx, row.MessageID, models.MessageRouted)
	default:
		return messages.SetStatus(tx, row.MessageID, models.MessageFailed)
	}
}

func (d *Deliverer) reportFailure(tx *models.Tx, row models.InboxDelivery, result tryResult) error {
	cause := result.errorText()
	if errors.Is(result.err, mail.ErrLogin) {
		if err := d.opts.Notifier.Notify(tx, inbox.LoginFailed("smtp", cause)); err != nil {
			return err
		}
	}
	switch {
	case row.Kind == models.DeliveryNotice, row.Kind == models.DeliveryCancellation:
		return nil
	case !result.retry:
		return d.reportGivingUp(tx, row, cause)
	case row.Kind == models.DeliveryMail && row.Failures == warnAfter:
		return d.opts.Notifier.Notify(tx, inbox.Notice{
			Event:       api.NotificationEventDeliveryFailed,
			About:       row.MessageID,
			Title:       "A mail to " + row.Target + " is delayed",
			Detail:      fmt.Sprintf("It is for %s: %s\n\nIt is tried again for three days.", row.MessageID, cause),
			ThrottleKey: "delayed",
		})
	default:
		return nil
	}
}

func (d *Deliverer) reportGivingUp(tx *models.Tx, row models.InboxDelivery, cause string) error {
	m, err := messages.Get(tx.DB, row.MessageID)
	if err != nil {
		return err
	}
	recipient := row.Target
	switch { // a URL may hold a secret
	case row.Kind == models.DeliveryWebhook:
		recipient = "the URL of " + m.Action
	case row.Kind.IsPost():
		recipient = "the sender " + m.Principal
	}
	return d.opts.Notifier.Notify(tx, inbox.Notice{
		Event: api.NotificationEventDeliveryFailed,
		About: row.MessageID,
		Title: fmt.Sprintf("%s to %s gave up", withArticle(row.Kind), recipient),
		Detail: fmt.Sprintf("It was for %s: %s\n\n%s\n\nYou can try it again on the message's page. "+
			"The console's Deliveries page lists any others.", row.MessageID, cause, inbox.ExcerptOf(m)),
		ThrottleKey: recipient,
	})
}

func withArticle(kind models.DeliveryKind) string {
	if kind == models.DeliveryEscalation {
		return "An escalation"
	}
	return "A " + string(kind)
}
