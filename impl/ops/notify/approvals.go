package notify

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	netmail "net/mail"
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/letters"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/models"
)

// maxMailedRequest is the length in bytes of the longest request that is put into a mail. Nobody should allow what they
// have seen only a part of, so a longer one cannot be answered by mail.
const maxMailedRequest = 20_000

// MailApprovals lets the owner decide an agent's request by replying to the notice of it. The reply's token is signed for
// that one request, so it is worth nothing once the request is decided or has expired.
type MailApprovals struct {
	notifier  *Notifier
	approvals *jobs.Approvals
	mailbox   inbox.Mailbox
	tokens    letters.Tokens
}

// AnswerByMail has the notices of approvals ask for a reply, and returns what takes those replies.
func (n *Notifier) AnswerByMail(approvals *jobs.Approvals, box inbox.Mailbox, key *secret.Key) *MailApprovals {
	n.approvals = &MailApprovals{
		notifier: n, approvals: approvals, mailbox: box,
		tokens: letters.Tokens{Key: key, Prefix: models.ApprovalPrefix},
	}
	return n.approvals
}

// invite adds the request and a reply token to its notice, and reports whether the request still waits.
func (m *MailApprovals) invite(ctx context.Context, id string, letter *mail.Letter) (waiting bool, err error) {
	approval, err := m.approvals.Get(ctx, id)
	switch {
	case err != nil && problem.From(err).Status == http.StatusNotFound: // its job has been deleted
		return false, nil
	case err != nil || approval.Status != models.ApprovalWaiting:
		return false, err
	case len(approval.Detail) > maxMailedRequest:
		letter.Text += "\nThe request is too long to show here, so it cannot be answered by mail.\n"
		return true, nil
	}
	how := `Reply "yes" to allow this one request, or "no" with a reason if you have one.`
	if approval.Kind == models.ApprovalQuestion {
		how = "Reply with your answer."
	}
	letter.Subject += ": " + approval.Summary
	letter.Text += fmt.Sprintf("\n%s\n\nThe request, for %s:\n\n%s\n", how, approval.Tool, approval.Detail)

	letter.ID = m.tokens.Of(approval.ID) + "@" + mail.Domain(m.mailbox.From.Address)
	letter.ReplyTo = m.tokens.ReplyTo(m.mailbox.ReplyAddress, approval.ID)
	return true, nil
}

// Expects reports whether a mail has the token of an approval.
func (m *MailApprovals) Expects(incoming mail.Incoming) bool {
	_, found := m.tokens.Find(incoming)
	return found
}

// Take decides the request that a mail answers. If that is not a clear answer from the owner, it changes nothing and says
// why.
func (m *MailApprovals) Take(ctx context.Context, incoming mail.Incoming) (refused string, err error) {
	token, _ := m.tokens.Find(incoming)
	owner, err := netmail.ParseAddress(m.notifier.opts.Settings.Email)
	if err != nil {
		return "", err
	}
	isReply := token.InRecipient || token.InParent && slices.ContainsFunc(incoming.Recipients, m.mailbox.IsOurs)
	switch {
	case incoming.Kind != mail.Human || incoming.Forwarded || !isReply:
		return "It is not a person's reply to the notice.", nil
	case incoming.Forged || !strings.EqualFold(incoming.From, owner.Address):
		refused = "It did not come from the address in notify.email."
	case incoming.Incomplete:
		refused = "Only a part of it could be read."
	default:
		refused, err = m.decide(ctx, token.MessageID, incoming)
	}
	if refused == "" {
		return "", err
	}
	return refused, m.notifier.opts.DB.Write(ctx, func(tx *models.Tx) error {
		return m.notifier.Add(tx, Notice{
			Event: api.NotificationEventReplyRefused, About: token.MessageID, ThrottleKey: token.MessageID + refused,
			Title: "A reply to an agent's request did not count", Detail: refused,
		})
	})
}

var (
	plainYes = regexp.MustCompile(`(?i)^yes[.!]*$`)
	// noAndReason captures whatever follows the word.
	noAndReason = regexp.MustCompile(`(?is)^no(?:$|[.,:;!\s]+(.*))`)
	quotedLine  = regexp.MustCompile(`(?m)^>.*$`)
)

func (m *MailApprovals) decide(ctx context.Context, id string, incoming mail.Incoming) (refused string, err error) {
	approval, err := m.approvals.Get(ctx, id)
	if err == nil {
		text := strings.TrimSpace(quotedLine.ReplaceAllString(letters.Redact(letters.Trim(incoming.Text)), ""))
		verdict := jobs.Verdict{By: incoming.From}
		switch no := noAndReason.FindStringSubmatch(text); {
		case approval.Kind == models.ApprovalQuestion:
			verdict.Allow, verdict.Text = true, text
		case plainYes.MatchString(text):
			verdict.Allow = true
		case no != nil:
			verdict.Text = no[1]
		case approval.Status == models.ApprovalWaiting:
			return `It is neither a plain "yes" nor a "no", so the request still waits. Reply again.`, nil
		}
		_, err = m.approvals.Decide(ctx, access.Principal{ID: access.OwnerID}, id, verdict)
	}
	if refusal, ok := errors.AsType[*problem.Error](err); ok && refusal.Status < http.StatusInternalServerError {
		return refusal.Message, nil
	}
	return "", err
}
