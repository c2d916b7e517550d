package responses

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// maxQuoted is how many characters of a colleague's answer a refusal repeats.
const maxQuoted = 300

// guardAgainstCrossing deals with a new response that follows a colleague's. A caller that asked is refused, so that its
// user can be warned first. A mail cannot be stopped in time, so where one of the two is a mail, both authors are told.
func (r *Responder) guardAgainstCrossing(tx *models.Tx, m models.InboxMessage, author string, content Content) error {
	if content.IfUnanswered && m.Canceled {
		return problem.New(http.StatusConflict, "already_answered", "The sender has canceled this message.")
	}
	latest, err := messages.LatestAnswers(tx.DB, m, 1)
	if err != nil || len(latest) == 0 || strings.EqualFold(latest[0].Author, author) {
		return err
	}
	earlier := latest[0]
	if content.IfUnanswered {
		return problem.New(http.StatusConflict, "already_answered", "%s answered this at %s: “%s”",
			earlier.Author, inbox.TimeText(earlier.CreatedAt),
			inbox.Shorten(cmp.Or(earlier.Body, earlier.StructuredData), maxQuoted))
	}
	earlierByMail, err := delivery.CameByMail(tx.DB, earlier)
	if err != nil || (!earlierByMail && content.ReplyID == "") {
		return err
	}
	addresses := []string{addressOf(m, earlier.Author, earlierByMail), addressOf(m, author, content.ReplyID != "")}
	for _, address := range slices.CompactFunc(addresses, strings.EqualFold) {
		if err := r.Deliverer.QueueMail(tx, models.DeliveryWarning, m.ID, address); err != nil {
			return err
		}
	}
	return nil
}

// addressOf returns where an author can be told. One who did not answer by mail is reached at the action's address.
func addressOf(m models.InboxMessage, author string, byMail bool) string {
	switch {
	case byMail:
		return author
	case author == access.InboxID: // a draft that went out unread
		return ""
	default:
		return m.RoutedTo
	}
}
