package replies

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/letters"
	"github.com/switchboard/switchboard/impl/inbox/responses"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// received is an incoming mail with all that is needed to judge it.
type received struct {
	mail.Incoming
	token letters.Match
	// message is zero when the mail has no valid token, or its message has been deleted.
	message models.InboxMessage
	action  *catalog.Action
	// toInbox says that one of the inbox's own addresses is among the recipients.
	toInbox bool
	// answer is what the author wrote, without quotes or signature.
	answer string
	// files are those that may go to the sender. leftOut says why any others may not.
	files   []api.InboxFile
	leftOut string
}

// audience is who hears that a mail was refused.
type audience int

const (
	// nobody is for mail that is no answer to the sender.
	nobody audience = iota
	// staff is for mail that may be a person's answer, but whose author may be a program or an impostor.
	staff
	staffAndAuthor
)

// refusal is why a mail did not become a response.
type refusal struct {
	reason api.InboxReplyReason
	detail string
	tell   audience
}

// judge returns nil for a mail that becomes a response.
func (r received) judge() *refusal {
	for _, check := range []func() *refusal{r.checkKind, r.checkThread, r.checkAuthor, r.checkText, r.checkFiles} {
		if refused := check(); refused != nil {
			return refused
		}
	}
	return nil
}

func (r received) checkKind() *refusal {
	switch {
	case r.message.ID == "":
		return &refusal{
			api.InboxReplyReasonNoToken, "It has no valid reply token, in its recipients or its References.", nobody,
		}
	case r.Kind == mail.Own:
		return &refusal{api.InboxReplyReasonOwnMail, "It is a copy of the inbox's own mail.", nobody}
	case r.Kind == mail.Bounce:
		return &refusal{api.InboxReplyReasonBounce, "It reports that mail was not delivered: " + r.Evidence, nobody}
	case r.Kind == mail.Automatic:
		return &refusal{api.InboxReplyReasonAutomatic, "It is not a written answer: " + r.Evidence + ".", nobody}
	case r.Kind == mail.Doubtful:
		return &refusal{
			api.InboxReplyReasonAutomatic, "It may not have been written by a person: " + r.Evidence + ".", staff,
		}
	}
	return nil
}

// checkThread doubts a token that is only in a reference, since every mail that descends from ours has it there. Such a
// mail may be talk among colleagues that the mailbox happens to see.
func (r received) checkThread() *refusal {
	switch {
	case r.token.InRecipient:
		return nil
	case r.Forwarded:
		return &refusal{api.InboxReplyReasonNotAReply, "It is a forward.", nobody}
	case !r.toInbox:
		return &refusal{api.InboxReplyReasonNotAReply, "It was not addressed to the inbox.", nobody}
	case !r.token.InParent:
		const detail = "It answers another mail than the inbox's own, such as a colleague's forward, " +
			"and was not sent to the reply address with its token."
		return &refusal{api.InboxReplyReasonNotAReply, detail, staff}
	}
	return nil
}

func (r received) checkAuthor() *refusal {
	switch {
	case r.Forged:
		return &refusal{
			api.InboxReplyReasonForged, "The receiving mail server found that its From address fails DMARC.", staff,
		}
	case r.From == "":
		return &refusal{api.InboxReplyReasonNotAllowed, "Its From header does not hold one address.", staff}
	case !r.action.MayReply(r.From, r.message.RoutedTo):
		detail := "The address " + r.From + " is not allowed to answer this message. " +
			"The inbox's owner can add it to the repliers."
		return &refusal{api.InboxReplyReasonNotAllowed, detail, staffAndAuthor}
	}
	return nil
}

func (r received) checkText() *refusal {
	switch {
	case r.Encrypted:
		const detail = "It is encrypted, and the inbox has no key. Send it again without encryption."
		return &refusal{api.InboxReplyReasonEmpty, detail, staffAndAuthor}
	case r.answer == "" && len(r.files) == 0:
		detail := strings.TrimSpace("It has no text or attachment of its own. Write above the quoted mail.\n" + r.leftOut)
		return &refusal{api.InboxReplyReasonEmpty, detail, staffAndAuthor}
	case utf8.RuneCountInString(r.answer) > responses.MaxBody:
		detail := fmt.Sprintf("It is too long: the limit is %d characters.", responses.MaxBody)
		return &refusal{api.InboxReplyReasonTooLong, detail, staffAndAuthor}
	case r.Incomplete:
		detail := fmt.Sprintf("Only a part of it could be read: it is damaged, or larger than %d MiB. "+
			"Send it again with fewer or smaller files.", mail.MaxSize>>20)
		return &refusal{api.InboxReplyReasonTooLong, detail, staffAndAuthor}
	}
	return nil
}

// checkFiles refuses the whole reply, since its text would promise files that the sender does not get.
func (r received) checkFiles() *refusal {
	if err := attachments.CheckLimits(r.files); err != nil {
		detail := problem.From(err).Message + " Send them in several replies."
		return &refusal{api.InboxReplyReasonTooLong, detail, staffAndAuthor}
	}
	return nil
}
