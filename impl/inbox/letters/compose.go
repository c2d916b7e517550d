// Package letters writes the mail that staff get about a message, and finds the answer in a reply to it. The two belong
// together, since a reply usually holds a copy of that mail, which must not reach the sender.
package letters

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/models"
)

// maxReferences is how many earlier mails of its thread a mail refers to.
const maxReferences = 10

// Composer writes the inbox's mail.
type Composer struct {
	DB      *models.DB
	Mailbox inbox.Mailbox
	Tokens  Tokens
}

// Preview returns the mail that a message is sent as.
func (c Composer) Preview(ctx context.Context, messageID string) (mail.Letter, error) {
	m, err := messages.Get(c.DB.Read(ctx), messageID)
	if err != nil {
		return mail.Letter{}, err
	}
	return c.message(ctx, models.InboxDelivery{Target: m.RoutedTo}, m)
}

// Compose returns the mail that a delivery carries: its message, or the reason why a reply was refused.
func (c Composer) Compose(ctx context.Context, d models.InboxDelivery, m models.InboxMessage) (mail.Letter, error) {
	if d.Kind == models.DeliveryNotice {
		return c.refusal(ctx, d, m)
	}
	return c.message(ctx, d, m)
}

func (c Composer) message(ctx context.Context, d models.InboxDelivery, m models.InboxMessage) (mail.Letter, error) {
	page := pageOf(m)
	html, err := page.HTML()
	if err != nil {
		return mail.Letter{}, err
	}
	earlier, err := c.earlierMails(ctx, m)
	if err != nil {
		return mail.Letter{}, err
	}
	letter := mail.Letter{
		From:     c.Mailbox.From,
		To:       d.Target,
		ReplyTo:  c.replyTo(m.ID),
		ID:       c.mailID(m.ID, d.ID),
		Subject:  subjectOf(m),
		Text:     page.Text(),
		HTML:     html,
		Date:     m.ReceivedAt,
		Priority: m.Priority,
	}
	if letter.From.Name == "" {
		// A mail program would decode "=?…?=" in the sender's name.
		letter.From.Name = fmt.Sprintf("%.40s via Switchboard", strings.ReplaceAll(m.Agent, "=?", "= ?"))
	}
	if len(earlier) > 0 {
		letter.InReplyTo = earlier[len(earlier)-1]
	}
	// The mail also refers to itself. Some services replace the Message-ID, and a reply then still has our id among its
	// References.
	letter.References = slices.Concat(earlier, []string{letter.ID})
	return letter, nil
}

func (c Composer) replyTo(messageID string) string {
	return c.Tokens.ReplyTo(c.Mailbox.ReplyAddress, messageID)
}

// mailID is the same on every try, and differs when a reroute sends the message again.
func (c Composer) mailID(messageID, deliveryID string) string {
	return c.Tokens.Of(messageID) + "." + deliveryID + "@" + mail.Domain(c.Mailbox.From.Address)
}

// earlierMails returns the ids of the latest mails in a message's thread that went to the same address, oldest first.
func (c Composer) earlierMails(ctx context.Context, m models.InboxMessage) (ids []string, err error) {
	if m.ThreadID == "" {
		return nil, nil
	}
	db := c.DB.Read(ctx)
	earlier := messages.Thread(db, m).Select("id").Where("seq < ?", m.Seq).Order("seq DESC").Limit(maxReferences)
	var deliveries []models.InboxDelivery
	if err := db.Where("message_id IN (?)", earlier).Order("seq").Find(&deliveries).Error; err != nil {
		return nil, err
	}
	for _, d := range deliveries {
		if d.Kind == models.DeliveryMail && strings.EqualFold(d.Target, m.RoutedTo) {
			ids = append(ids, c.mailID(d.MessageID, d.ID))
		}
	}
	return ids, nil
}

// refusal tells a reply's author why it did not count. It carries no token.
func (c Composer) refusal(ctx context.Context, d models.InboxDelivery, m models.InboxMessage) (mail.Letter, error) {
	reply, err := inbox.ByID[models.InboxReply](c.DB.Read(ctx), "reply", d.ReplyID)
	if err != nil {
		return mail.Letter{}, err
	}
	return mail.Letter{
		From:    c.Mailbox.From,
		To:      d.Target,
		ID:      d.ID + "@" + mail.Domain(c.Mailbox.From.Address),
		Date:    d.CreatedAt,
		Subject: "Your reply was not passed on: " + subjectOf(m),
		Text: fmt.Sprintf("Your reply to %s was not passed on to its sender.\n\n%s\n\nIt has been kept as %s.\n",
			m.ID, reply.Detail, reply.ID),
	}, nil
}

func subjectOf(m models.InboxMessage) string {
	subject := "[" + m.Action + "] " + cmp.Or(m.Subject, "Message from "+m.Agent)
	if m.Priority == "urgent" {
		return "[URGENT] " + subject
	}
	return subject
}
