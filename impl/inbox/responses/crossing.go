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

// colleaguesAnswer returns the newest answer to a message, or nil if there is none or it is the author's own.
func colleaguesAnswer(tx *models.Tx, m models.InboxMessage, author string) (*models.InboxResponse, error) {
	latest, err := messages.LatestAnswers(tx.DB, m, 1)
	if err != nil || len(latest) == 0 || strings.EqualFold(latest[0].Author, author) {
		return nil, err
	}
	return &latest[0], nil
}

// CheckUnanswered refuses an answer that would follow a colleague's or a cancellation, so that a person can be warned first.
func CheckUnanswered(tx *models.Tx, messageID, author string) error {
	m, err := messages.Get(messages.WithoutContent(tx.DB), messageID)
	if err != nil {
		return err
	}
	if m.Canceled {
		return problem.New(http.StatusConflict, "already_answered", "The sender has canceled this message.")
	}
	earlier, err := colleaguesAnswer(tx, m, author)
	if earlier == nil {
		return err
	}
	return problem.New(http.StatusConflict, "already_answered", "%s answered this at %s: “%s”",
		earlier.Author, inbox.TimeText(earlier.CreatedAt), inbox.Shorten(cmp.Or(earlier.Body, earlier.StructuredData), maxQuoted))
}

// guardAgainstCrossing deals with a new response that follows a colleague's. A caller that asked is refused. A mail cannot
// be stopped in time, so where one of the two is a mail, both authors are told.
func (r *Responder) guardAgainstCrossing(tx *models.Tx, m models.InboxMessage, author string, content Content) error {
	if content.IfUnanswered {
		return CheckUnanswered(tx, m.ID, author)
	}
	earlier, err := colleaguesAnswer(tx, m, author)
	if earlier == nil {
		return err
	}
	earlierByMail, err := delivery.CameByMail(tx.DB, *earlier)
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
