// Package inbox holds what the inbox's packages share. The inbox takes messages from other people's agents, routes them
// to email, and returns the answers. In the order in which a message meets them, its packages are:
//
//   - catalog: the actions that senders can ask for, and the inbox's settings
//   - intake: stores a new message and gives it its action
//   - hooks: makes messages of other services' signed webhooks
//   - attachments: stores and reads the files of messages and responses
//   - classify: chooses the action of a free-form message
//   - precedents: finds the reusable answers that suit a message
//   - drafts: has a model propose a response
//   - letters: the mail that staff get, its reply token, and the answer inside a reply to it
//   - delivery: sends mail, callbacks and webhooks, and goes on trying
//   - replies: judges incoming mail
//   - responses: stores answers and hands them to the sender
//   - queue: who has a message, whether it is open, and when it is due; notes and blocks
//   - events: what has happened, for staff to follow
//   - messages: reads and changes stored messages for all of these
//   - learning: the background work of classify and precedents
//
// A message is stored before anything else happens to it. Whatever remains to be done for it is stored in the same
// transaction as a task, so that it is done after a failure or a crash too.
package inbox

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/models"
)

// General is the action of a message that fits no other.
const General = "general"

// Notifier tells staff of what would otherwise go unseen.
type Notifier interface {
	// Notify queues a notice in the transaction that causes it.
	Notify(tx *models.Tx, notice Notice) error
}

// Notice is one thing to tell staff.
type Notice struct {
	Event  api.NotificationEvent
	Title  string
	Detail string
	// About is the id of the message, if there is one.
	About string
	// ThrottleKey names a fault that may keep recurring. Notices of one event with the same key are sent once an hour.
	ThrottleKey string
}

// maxExcerpt is how many characters of someone's text a notice carries.
const maxExcerpt = 1500

// Excerpt sets the start of someone's text apart from a notice's own words.
func Excerpt(texts ...string) string {
	whole := strings.TrimSpace(strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n"))
	return "> " + strings.ReplaceAll(Shorten(whole, maxExcerpt), "\n", "\n> ")
}

// ExcerptOf is Excerpt for all that a message says.
func ExcerptOf(m models.InboxMessage) string {
	if m.Parameters == EmptyObject {
		return Excerpt(m.Subject, m.Body)
	}
	return Excerpt(m.Subject, m.Body, m.Parameters)
}

// Shorten cuts a text after so many characters, and shows that it has.
func Shorten(text string, characters int) string {
	if start := fmt.Sprintf("%.*s", characters, text); len(start) < len(text) {
		return start + "…"
	}
	return text
}

// IDLength is the length of an id's random part, which gives 120 bits.
const IDLength = 24

// NewID returns an id that cannot be guessed. It is in lower case because some mail programs would make it so.
func NewID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:IDLength]) }

// EmptyObject is stored for parameters, metadata or structured data that were not given.
const EmptyObject = "{}"

// JSONText is an optional JSON object as it is stored: empty when it is absent or null.
func JSONText(raw json.RawMessage) string {
	if string(raw) == "null" {
		return ""
	}
	return strings.ToValidUTF8(string(raw), "\ufffd")
}

// RawJSON reverses JSONText.
func RawJSON(text string) json.RawMessage {
	if text == "" {
		return nil
	}
	return json.RawMessage(text)
}

// OrNull returns nil for empty text.
func OrNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// Day is how statistics and budgets name the day of a time.
func Day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// TimeText is how a time is written for staff to read.
func TimeText(t time.Time) string { return t.Local().Format("2006-01-02 15:04 MST") }
