// Package replies takes incoming mail, by IMAP or through the API. A person's answer becomes a response, and any other
// mail is kept with the reason why it did not.
package replies

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/impl/inbox/letters"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/inbox/responses"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Receiver is safe for concurrent use.
type Receiver struct {
	DB          *models.DB
	Catalog     *catalog.Catalog
	Mailbox     inbox.Mailbox
	Tokens      letters.Tokens
	Composer    letters.Composer
	Attachments *attachments.Store
	Responder   *responses.Responder
	Deliverer   *delivery.Deliverer
	Notifier    inbox.Notifier
	Clock       *clock.Clock
	Log         *slog.Logger
	// Guest may be nil.
	Guest Guest
}

// Guest is another part of the server whose mail is answered to the inbox's address. The inbox keeps none of those answers.
type Guest interface {
	// Expects may be given a mail's headers alone.
	Expects(mail.Incoming) bool
	// Take returns the reason if the mail had no effect.
	Take(context.Context, mail.Incoming) (refused string, err error)
}

func (rc *Receiver) isForGuest(incoming mail.Incoming) bool {
	return rc.Guest != nil && rc.Guest.Expects(incoming)
}

// passToGuest returns a record of the mail that is not stored.
func (rc *Receiver) passToGuest(ctx context.Context, incoming mail.Incoming) (models.InboxReply, error) {
	refused, err := rc.Guest.Take(ctx, incoming)
	reply := models.InboxReply{
		ID: inbox.NewID("rpl_"), Status: models.ReplyAccepted, Author: letters.Redact(incoming.From), CreatedAt: models.Now(),
	}
	if refused != "" {
		reply.Status, reply.Reason, reply.Detail = models.ReplyRefused, string(api.InboxReplyReasonNotAllowed), refused
	}
	return reply, err
}

// Receive takes a mail that was handed in, and keeps it whether or not it becomes a response.
func (rc *Receiver) Receive(ctx context.Context, raw []byte) (models.InboxReply, error) {
	incoming, err := mail.Parse(raw)
	if err != nil {
		return models.InboxReply{}, problem.Invalid("The body is %.300s. Send one whole mail, headers included.", err)
	}
	if rc.isForGuest(incoming) {
		return rc.passToGuest(ctx, incoming)
	}
	r, err := rc.examine(ctx, incoming)
	if err != nil {
		return models.InboxReply{}, err
	}
	return rc.keep(ctx, r, r.judge())
}

func (rc *Receiver) examine(ctx context.Context, incoming mail.Incoming) (received, error) {
	r := received{Incoming: incoming, toInbox: slices.ContainsFunc(incoming.Recipients, rc.Mailbox.IsOurs)}
	if token, found := rc.Tokens.Find(incoming); found {
		r.token = token
		if err := rc.DB.Read(ctx).Limit(1).Find(&r.message, "id = ?", token.MessageID).Error; err != nil {
			return r, err
		}
	}
	snapshot, err := rc.Catalog.Current()
	if err != nil {
		return r, err
	}
	r.action = snapshot.Named(r.message.Action)
	r.files, r.leftOut = rc.chooseFiles(incoming.Files, r.message.ID)
	r.answer, err = rc.Composer.AnswerIn(ctx, incoming.Text, r.message)
	return r, err
}

// row returns the record of a mail that has not been accepted yet.
func (r received) row(refused *refusal) models.InboxReply {
	identity := fmt.Appendf(nil, "%q", []string{r.message.ID, r.ID, r.From, r.Text})
	for _, file := range r.files {
		identity = fmt.Appendf(identity, "%x", sha256.Sum256(file.Data))
	}
	reply := models.InboxReply{
		ID:          inbox.NewID("rpl_"),
		Fingerprint: fmt.Sprintf("%x", sha256.Sum256(identity)),
		MessageID:   inbox.OrNull(r.message.ID),
		Status:      models.ReplyRefused,
		Author:      letters.Redact(r.From),
		Subject:     fmt.Sprintf("%.500s", letters.Redact(r.Subject)),
		Body:        r.answer,
		Attachments: len(r.Files),
	}
	if r.ID != "" {
		reply.MailID = models.Hash([]byte(r.ID))
	}
	if refused != nil {
		reply.Reason = string(refused.reason)
		reply.Detail = letters.Redact(refused.detail)
	}
	return reply
}

// keep stores a mail once, however often it comes, and acts on it. A mail that was refused before is accepted if it now
// passes, as it may after its author has been added to the repliers.
func (rc *Receiver) keep(ctx context.Context, r received, refused *refusal) (models.InboxReply, error) {
	reply := r.row(refused)
	files, err := rc.storeFiles(ctx, r, refused)
	if err != nil {
		return reply, err
	}
	defer files.Close(ctx)
	err = rc.DB.Write(ctx, func(tx *models.Tx) error {
		earlier, err := findEarlierCopy(tx, reply)
		if err != nil {
			return err
		}
		if earlier != nil {
			reply = *earlier
			if refused == nil && reply.Status == models.ReplyRefused {
				return rc.acceptCopy(tx, &reply, files, r.leftOut)
			}
			return nil
		}
		if err := tx.Create(&reply).Error; err != nil {
			return err
		}
		if err := files.Attach(tx, r.message.ID, "", reply.ID); err != nil {
			return err
		}
		reply.Files = files.Files()
		switch {
		case refused == nil:
			return rc.accept(tx, &reply, r.leftOut, false)
		case refused.reason == api.InboxReplyReasonBounce:
			return rc.Deliverer.RecordBounce(tx, r.message.ID, r.Incoming)
		default:
			return rc.report(tx, reply, refused.tell)
		}
	})
	return reply, err
}

// findEarlierCopy returns nil for a mail that has not come before. A reply to all may come both directly and through a
// mailing list, which adds a footer to its copy.
func findEarlierCopy(tx *models.Tx, reply models.InboxReply) (*models.InboxReply, error) {
	var copies []models.InboxReply
	if err := tx.Find(&copies, "fingerprint = ?", reply.Fingerprint).Error; err != nil {
		return nil, err
	}
	if len(copies) > 0 {
		return &copies[0], nil
	}
	if reply.MailID == "" || reply.MessageID == nil || reply.Body == "" {
		return nil, nil
	}
	err := tx.Find(&copies, "message_id = ? AND mail_id = ? AND status = ?",
		*reply.MessageID, reply.MailID, models.ReplyAccepted).Error
	if err != nil {
		return nil, err
	}
	for _, earlier := range copies {
		if strings.HasPrefix(reply.Body+"\n", earlier.Body+"\n") || strings.HasPrefix(earlier.Body, reply.Body+"\n") {
			return &earlier, nil
		}
	}
	return nil, nil
}

// acceptCopy accepts a reply that was refused when it first came, and whose files may not have been kept then.
func (rc *Receiver) acceptCopy(tx *models.Tx, reply *models.InboxReply, files *attachments.Upload, leftOut string) error {
	if err := readFiles(tx, reply); err != nil {
		return err
	}
	if len(reply.Files) == 0 {
		if err := files.Attach(tx, *reply.MessageID, "", reply.ID); err != nil {
			return err
		}
		reply.Files = files.Files()
	}
	return rc.accept(tx, reply, leftOut, false)
}

// accept makes a reply a response. If any of its files were left out, leftOut says which, and its author is told.
func (rc *Receiver) accept(tx *models.Tx, reply *models.InboxReply, leftOut string, ifUnanswered bool) error {
	content := responses.Content{Body: reply.Body, By: reply.Author, ReplyID: reply.ID, IfUnanswered: ifUnanswered}
	responseID, err := rc.Responder.Add(tx, *reply.MessageID, content)
	if err != nil {
		return err
	}
	reply.Status, reply.ResponseID = models.ReplyAccepted, responseID
	reply.Reason, reply.Detail = "", leftOut
	if err := tx.Save(reply).Error; err != nil || leftOut == "" {
		return err
	}
	return rc.Deliverer.QueueRefusalNotice(tx, *reply)
}

// report tells of a refused reply. One without a message is one whose headers could not be read.
func (rc *Receiver) report(tx *models.Tx, reply models.InboxReply, to audience) error {
	if to == nobody {
		return nil
	}
	notice := inbox.Notice{
		Event:  api.NotificationEventReplyRefused,
		Title:  "A reply from " + cmp.Or(reply.Author, "an unknown address") + " was refused",
		Detail: reply.Detail,
	}
	if reply.MessageID != nil {
		notice.About = *reply.MessageID
	}
	notice.ThrottleKey = notice.About + " " + reply.Author + " " + reply.Reason
	if isUsable(reply) {
		notice.Detail += "\n\n" + inbox.Excerpt(reply.Body, attachments.Names(reply.Files)) +
			"\n\nYou can pass it on after all, on the message's page."
	}
	if err := rc.Notifier.Notify(tx, notice); err != nil {
		return err
	}
	if to == staffAndAuthor {
		return rc.Deliverer.QueueRefusalNotice(tx, reply)
	}
	return nil
}

// isUsable reports whether a reply, read with its files, could be made a response.
func isUsable(reply models.InboxReply) bool {
	return reply.MessageID != nil && (reply.Body != "" || len(reply.Files) > 0) &&
		utf8.RuneCountInString(reply.Body) <= responses.MaxBody
}

// Accept overrules a refusal.
func (rc *Receiver) Accept(ctx context.Context, id string, ifUnanswered bool) (reply models.InboxReply, err error) {
	err = rc.DB.Write(ctx, func(tx *models.Tx) (err error) {
		reply, err = inbox.ByID[models.InboxReply](tx.DB, "reply", id)
		if err != nil {
			return err
		}
		switch err := readFiles(tx, &reply); {
		case err != nil:
			return err
		case reply.Status == models.ReplyAccepted:
			return nil
		case !isUsable(reply):
			return problem.New(http.StatusConflict, "reply_unusable",
				"This mail belongs to no message, or its text is empty or too long. Respond to the message directly.")
		}
		var leftOut string
		if lost := reply.Attachments - len(reply.Files); lost > 0 {
			leftOut = fmt.Sprintf("Staff accepted it after it was refused, but %d of its %d files had not been kept. "+
				"Send those again.", lost, reply.Attachments)
		}
		return rc.accept(tx, &reply, leftOut, ifUnanswered)
	})
	return reply, err
}

// List returns incoming mail, newest first. An empty status means any.
func (rc *Receiver) List(ctx context.Context, status string, paging inbox.Paging) (inbox.Page[models.InboxReply], error) {
	query := rc.DB.Read(ctx).Scopes(inbox.WhereEqual("status", status))
	page, err := inbox.ReadPage(query, "seq", paging, func(reply models.InboxReply) int64 { return reply.Seq })
	if err != nil {
		return page, err
	}
	return page, messages.ReadReplyFiles(rc.DB.Read(ctx), page.Rows)
}
