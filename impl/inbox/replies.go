package inbox

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/ops/notify"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// maxNotices bounds the mail that one leaked token can make us send.
const maxNotices = 5

// arrival is an incoming mail with all that is needed to judge it.
type arrival struct {
	mail.Incoming
	message  models.InboxMessage // zero when the mail has no good token
	repliers []string
	aside    string // why it may be talk among colleagues that the mailbox happens to see, or nothing
	reply    string // its text, trimmed
}

// refusal returns why a mail is no response, or nothing. tell says that its author should hear of it.
func (a arrival) refusal() (reason api.InboxReplyReason, detail string, tell bool) {
	switch {
	case a.message.ID == "":
		return api.InboxReplyReasonNoToken, "It has no valid reply token, in its recipients or its References.", false
	case a.Kind == mail.Own:
		return api.InboxReplyReasonOwnMail, "It is a copy of the inbox's own mail.", false
	case a.Kind == mail.Bounce:
		return api.InboxReplyReasonBounce, "It reports that mail was not delivered: " + a.Why, false
	case a.Kind == mail.Automatic:
		return api.InboxReplyReasonAutomatic, "It was not written by a person: " + a.Why + ".", false
	case a.aside != "":
		return api.InboxReplyReasonNotAReply, a.aside, false
	case a.Forged:
		return api.InboxReplyReasonForged, "The receiving mail server found that its From address fails DMARC.", false
	case !mayReply(a.From, a.message.RoutedTo, a.repliers):
		return api.InboxReplyReasonNotAllowed, "The address " + a.From +
			" is not allowed to answer this message. The inbox's owner can add it to the repliers.", a.From != ""
	case a.reply == "":
		return api.InboxReplyReasonEmpty, "It has no text of its own. Write above the quoted mail; " +
			"attachments are not passed on.", true
	case utf8.RuneCountInString(a.reply) > maxBody:
		return api.InboxReplyReasonTooLong, fmt.Sprintf("It is too long: the limit is %d characters.", maxBody), true
	}
	return "", "", false
}

// Receive takes a mail that was handed in, and keeps it whether or not it becomes a response.
func (in *Inbox) Receive(ctx context.Context, raw []byte) (models.InboxReply, error) {
	incoming, err := mail.Parse(raw)
	if err != nil {
		return models.InboxReply{}, problem.Invalid("The body is %.300s. Send one whole mail, headers included.", err)
	}
	a, err := in.examine(ctx, incoming)
	if err != nil {
		return models.InboxReply{}, err
	}
	return in.keep(ctx, a)
}

func (in *Inbox) examine(ctx context.Context, incoming mail.Incoming) (arrival, error) {
	a := arrival{Incoming: incoming}
	token, found := in.findToken(incoming)
	if found {
		if err := in.DB.Read(ctx).Limit(1).Find(&a.message, "id = ?", token.messageID).Error; err != nil {
			return a, err
		}
	}
	c, err := in.catalog()
	if err != nil {
		return a, err
	}
	a.repliers = c.of(a.message).Repliers
	a.aside = in.aside(incoming, token)
	a.reply = pageOf(a.message).Reply(a.Text, in.seal(a.message.ID))
	return a, nil
}

// aside doubts a token that is only in a reference, since every mail that descends from ours inherits it there.
func (in *Inbox) aside(incoming mail.Incoming, token match) string {
	switch {
	case token.addressed:
		return ""
	case incoming.Forwarded:
		return "It is a forward."
	case !slices.ContainsFunc(incoming.Recipients, in.isOurAddress):
		return "It was not addressed to the inbox."
	case !token.nearest:
		return "It answers another mail than the inbox's own, such as a colleague's forward, and was not sent to the " +
			"reply address with its token."
	}
	return ""
}

func (in *Inbox) isOurAddress(address string) bool {
	local, _, _ := strings.Cut(address[:strings.LastIndexByte(address, '@')], "+")
	return slices.ContainsFunc([]string{in.Post.ReplyAddress, in.Post.From.Address}, func(ours string) bool {
		return strings.EqualFold(ours, address) || strings.EqualFold(ours, local+"@"+mail.Domain(address))
	})
}

// keep stores a mail once, however often it comes, and acts on it. One that was refused is judged again.
func (in *Inbox) keep(ctx context.Context, a arrival) (models.InboxReply, error) {
	reason, detail, tell := a.refusal()
	reply := models.InboxReply{
		ID: newID("rpl_"), MessageID: orNull(a.message.ID), Status: models.ReplyRefused, Reason: string(reason),
		Detail: detail,
		Author: a.From, Subject: fmt.Sprintf("%.500s", a.Subject), Body: a.reply, Attachments: a.Attachments,
		Fingerprint: fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{a.message.ID, a.ID, a.From, a.Text}))),
	}
	err := in.DB.Write(ctx, func(tx *models.Tx) error {
		var earlier models.InboxReply
		if err := tx.Limit(1).Find(&earlier, "fingerprint = ?", reply.Fingerprint).Error; err != nil {
			return err
		}
		if earlier.ID != "" {
			reply = earlier
		} else if err := tx.Create(&reply).Error; err != nil {
			return err
		}
		switch {
		case reason == "" && reply.Status == models.ReplyRefused:
			return in.accept(tx, &reply)
		case earlier.ID != "":
			return nil
		case reason == api.InboxReplyReasonBounce:
			return in.bounced(tx, a)
		case tell:
			return in.tellRefused(tx, reply)
		}
		return nil
	})
	return reply, err
}

func (in *Inbox) accept(tx *models.Tx, reply *models.InboxReply) (err error) {
	reply.Status, reply.Reason, reply.Detail = models.ReplyAccepted, "", ""
	if reply.ResponseID, err = in.respond(tx, *reply.MessageID, Answer{Body: reply.Body, By: reply.Author}); err != nil {
		return err
	}
	return tx.Save(reply).Error
}

// AcceptReply overrules a refusal.
func (in *Inbox) AcceptReply(ctx context.Context, id string) (reply models.InboxReply, err error) {
	err = in.DB.Write(ctx, func(tx *models.Tx) error {
		if reply, err = byID[models.InboxReply](tx.DB, "reply", id); err != nil || reply.Status == models.ReplyAccepted {
			return err
		}
		if reply.MessageID == nil || reply.Body == "" || utf8.RuneCountInString(reply.Body) > maxBody {
			return problem.New(http.StatusConflict, "reply_unusable",
				"This mail belongs to no message, or its text is empty or too long. Respond to the message directly.")
		}
		return in.accept(tx, &reply)
	})
	return reply, err
}

// bounced fails the mail that a report is about: the one that it names, or else the message's latest.
func (in *Inbox) bounced(tx *models.Tx, a arrival) error {
	var mails []models.InboxDelivery
	if err := tx.Order("seq DESC").
		Find(&mails, "message_id = ? AND kind = ?", a.message.ID, models.DeliveryMail).Error; err != nil || len(mails) == 0 {
		return err
	}
	references := strings.ToLower(strings.Join(a.References, " "))
	named := slices.IndexFunc(mails, func(d models.InboxDelivery) bool { return strings.Contains(references, d.ID) })
	d, cause := mails[max(named, 0)], errors.New("bounced: "+a.Why)
	if err := tx.Create(&models.InboxTry{
		DeliveryID: d.ID, StartedAt: models.Now(), Error: cause.Error(),
	}).Error; err != nil || named > 0 {
		return err // a later mail went elsewhere
	}
	return in.settle(tx, d, a.message, outcome{err: cause})
}

// tellRefused writes to an author once for each message, so that no two programs can answer each other for ever.
func (in *Inbox) tellRefused(tx *models.Tx, reply models.InboxReply) error {
	err := in.Notifier.Add(tx, notify.Notice{
		Event: api.NotificationEventReplyRefused, About: *reply.MessageID, Once: *reply.MessageID,
		Title:  "A reply from " + reply.Author + " was refused",
		Detail: reply.Detail + "\n\nPOST /v1/inbox/replies/" + reply.ID + "/accept passes it on after all.",
	})
	if err != nil || in.Post.SMTP == nil {
		return err
	}
	var told []string
	err = tx.Model(&models.InboxDelivery{}).
		Where("message_id = ? AND kind = ?", *reply.MessageID, models.DeliveryNotice).Pluck("target", &told).Error
	if err != nil || len(told) >= maxNotices || slices.Contains(told, reply.Author) {
		return err
	}
	return in.deliver(tx, &models.InboxDelivery{
		MessageID: *reply.MessageID, ReplyID: reply.ID, Kind: models.DeliveryNotice, Target: reply.Author,
	}, 0)
}
