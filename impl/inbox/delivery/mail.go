package delivery

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/models"
)

// maxRefusalNotices bounds the mail that one leaked reply token can make us send.
const maxRefusalNotices = 5

// SendsMail reports whether this server has a mail server. Without one, messages only wait in the console.
func (d *Deliverer) SendsMail() bool { return d.opts.SMTP != nil }

// Mails reports whether a message is mailed. It is not if its action has only a webhook.
func (d *Deliverer) Mails(m models.InboxMessage) bool { return d.SendsMail() && m.RoutedTo != "" }

// QueueMail has a task send a mail about a message. With no mail server or no address, it does nothing.
func (d *Deliverer) QueueMail(tx *models.Tx, kind models.DeliveryKind, messageID, address string) error {
	if !d.SendsMail() || address == "" {
		return nil
	}
	return d.queue(tx, &models.InboxDelivery{MessageID: messageID, Kind: kind, Target: address}, 0)
}

// QueueFirstMail stores a message's mail for the caller to try with TryMail. If the caller dies first, a task takes over.
func (d *Deliverer) QueueFirstMail(tx *models.Tx, m models.InboxMessage) (*models.InboxDelivery, error) {
	row := &models.InboxDelivery{MessageID: m.ID, Kind: models.DeliveryMail, Target: m.RoutedTo}
	return row, d.queue(tx, row, takeOverAfter)
}

// HasMail reports whether a mail has ever been queued for a message.
func HasMail(tx *models.Tx, messageID string) (bool, error) {
	var count int64
	err := deliveriesOf(tx, messageID, models.DeliveryMail).Count(&count).Error
	return count > 0, err
}

// MailAgain sends a message to the address that it has now, in place of any mail that has not reached an earlier one.
func (d *Deliverer) MailAgain(tx *models.Tx, m models.InboxMessage) error {
	if err := cancel(deliveriesOf(tx, m.ID, models.DeliveryMail)); err != nil {
		return err
	}
	return d.QueueMail(tx, models.DeliveryMail, m.ID, m.RoutedTo)
}

// QueueRefusalNotice tells a reply's author why it was refused. An author is told once for each message, so that no two
// programs can answer each other for ever.
func (d *Deliverer) QueueRefusalNotice(tx *models.Tx, reply models.InboxReply) error {
	if !d.SendsMail() {
		return nil
	}
	var told []string
	err := deliveriesOf(tx, *reply.MessageID, models.DeliveryNotice).Pluck("target", &told).Error
	if err != nil {
		return err
	}
	if len(told) >= maxRefusalNotices || slices.Contains(told, reply.Author) {
		return nil
	}
	return d.queue(tx, &models.InboxDelivery{
		MessageID: *reply.MessageID, ReplyID: reply.ID, Kind: models.DeliveryNotice, Target: reply.Author,
	}, 0)
}

// RecordBounce fails the mail that a report is about: the one that it names, or else the message's latest.
func (d *Deliverer) RecordBounce(tx *models.Tx, messageID string, report mail.Incoming) error {
	var newestFirst []models.InboxDelivery
	err := deliveriesOf(tx, messageID, models.DeliveryMail, models.DeliveryReminder, models.DeliveryEscalation).
		Order("seq DESC").Find(&newestFirst).Error
	if err != nil || len(newestFirst) == 0 {
		return err
	}
	references := strings.ToLower(strings.Join(report.References, " "))
	named := slices.IndexFunc(newestFirst, func(row models.InboxDelivery) bool {
		return strings.Contains(references, row.ID)
	})
	bounced := newestFirst[max(named, 0)]
	result := tryResult{started: time.Now(), err: errors.New("bounced: " + report.Evidence)}
	if err := logTry(tx, bounced.ID, result, 0); err != nil {
		return err
	}
	mailedSince := slices.ContainsFunc(newestFirst, func(row models.InboxDelivery) bool {
		return row.Kind == bounced.Kind && row.Seq > bounced.Seq
	})
	if mailedSince || bounced.Status == models.DeliveryCanceled {
		return nil
	}
	return d.applyResult(tx, bounced, result)
}

// mailRetry gives the pause after a failed try, counted from 1: at most a minute for the first ten minutes, five minutes
// for three hours, and then half an hour for three days. A refusal for good is believed from the third try on.
func mailRetry(try int, refused bool) (wait time.Duration, again bool) {
	switch {
	case refused && try >= 3, try >= 200:
		return 0, false
	case try <= 15:
		return min(time.Second<<try, time.Minute), true
	case try <= 50:
		return 5 * time.Minute, true
	default:
		return 30 * time.Minute, true
	}
}
