// Package letters writes the mail that staff get about a message, and finds the answer in a reply to it. The two belong
// together, since a reply usually holds a copy of that mail, which must not reach the sender.
package letters

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/models"
)

// maxReferences is how many earlier mails of its thread a mail refers to.
const maxReferences = 10

// Composer writes the inbox's mail.
type Composer struct {
	DB          *models.DB
	Mailbox     inbox.Mailbox
	Tokens      Tokens
	Links       inbox.Links
	Attachments *attachments.Store
}

// Preview returns the mail that a message is sent as.
func (c Composer) Preview(ctx context.Context, messageID string) (mail.Letter, error) {
	m, err := messages.Get(c.DB.Read(ctx), messageID)
	if err != nil {
		return mail.Letter{}, err
	}
	return c.message(ctx, models.InboxDelivery{Kind: models.DeliveryMail, Target: m.RoutedTo}, m, true)
}

// Compose returns the mail that a delivery carries.
func (c Composer) Compose(ctx context.Context, d models.InboxDelivery, m models.InboxMessage) (mail.Letter, error) {
	switch d.Kind {
	case models.DeliveryNotice:
		return c.refusal(ctx, d, m)
	case models.DeliveryWarning:
		return c.warning(ctx, d, m)
	case models.DeliveryCancellation:
		return c.cancellation(d, m), nil
	default: // whoever is reminded has been sent the files already
		return c.message(ctx, d, m, d.Kind != models.DeliveryReminder)
	}
}

// ComposeWithoutFiles returns a message's mail for a server that has refused it with its attachments.
func (c Composer) ComposeWithoutFiles(
	ctx context.Context, d models.InboxDelivery, m models.InboxMessage,
) (mail.Letter, error) {
	return c.message(ctx, d, m, false)
}

// AnswerIn returns what a person wrote in a reply to the mail about a message, without quotes, signature or token.
func (c Composer) AnswerIn(ctx context.Context, text string, m models.InboxMessage) (string, error) {
	page, err := c.pageOf(ctx, &m)
	return Redact(page.Reply(text, c.Tokens.signature(m.ID))), err
}

// subjectMarks begin the subject of a message that is mailed again because it has not been answered.
var subjectMarks = map[models.DeliveryKind]string{
	models.DeliveryReminder: "[Reminder] ", models.DeliveryEscalation: "[Overdue] ",
}

func (c Composer) message(
	ctx context.Context, d models.InboxDelivery, m models.InboxMessage, withFiles bool,
) (mail.Letter, error) {
	page, err := c.pageOf(ctx, &m)
	if err != nil {
		return mail.Letter{}, err
	}
	if !withFiles && m.AttachmentCount > 0 {
		page.Routing = append(page.Routing, Row{"Its files", "are not attached to this mail. Get them in the console."})
	}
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
		Subject:  subjectMarks[d.Kind] + subjectOf(m),
		Text:     page.Text(),
		HTML:     html,
		Date:     m.ReceivedAt,
		Priority: m.Priority,
	}
	if d.Kind != models.DeliveryMail {
		letter.Date = d.CreatedAt
	}
	if withFiles {
		letter.Files = c.enclosures(ctx, m.Attachments)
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

func (c Composer) enclosures(ctx context.Context, files []models.InboxAttachment) (enclosed []mail.Enclosure) {
	for _, file := range files {
		enclosed = append(enclosed, mail.Enclosure{
			Name: file.Name, ContentType: file.ContentType, Size: file.Size,
			Open: func() io.Reader { return c.Attachments.Open(ctx, file) },
		})
	}
	return enclosed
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

func subjectOf(m models.InboxMessage) string {
	subject := "[" + m.Action + "] " + cmp.Or(m.Subject, "Message from "+m.Agent)
	if m.Priority == "urgent" {
		return "[URGENT] " + subject
	}
	return subject
}
