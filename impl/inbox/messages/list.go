package messages

import (
	"context"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/models"
)

// PreviewLength is how many characters of its body a listed message has at least.
const PreviewLength = 200

// summaries selects what a list shows of each message.
func summaries(query *gorm.DB) *gorm.DB {
	const columns = "seq, id, principal, status, action, method, confidence, routed_to, priority, thread_id, " +
		"received_at, agent, subject, open, assignee, answered_in, due_at, closed_at, closed_by, " +
		"canceled, attachment_count, "
	return query.Select(columns + models.StartOf(query, "body", PreviewLength))
}

func seqOf(m models.InboxMessage) int64 { return m.Seq }

// Filter narrows the staff's list. An empty field does not.
type Filter struct {
	// Search is what a person typed into a search box.
	Search       string
	Status       models.MessageStatus
	Action       string
	Priority     string
	Sender       string
	ThreadID     string
	Since, Until *time.Time
	// Assignee points to empty text for the messages that nobody has.
	Assignee      *string
	Open, Overdue *bool
	IDs           []string
}

// inQueue applies the fields about a message's place in the queue. Each condition has the words of its partial index.
func (f Filter) inQueue(query *gorm.DB, now time.Time) *gorm.DB {
	switch {
	case f.Assignee == nil:
	case *f.Assignee == "":
		query = query.Where("assignee = ''")
	default:
		query = query.Where("assignee <> '' AND lower(assignee) = lower(?)", *f.Assignee)
	}
	switch {
	case f.Open == nil:
	case *f.Open:
		query = query.Where("open")
	default:
		query = query.Where("NOT open")
	}
	switch {
	case f.Overdue == nil:
	case *f.Overdue:
		query = query.Where("open AND due_at <= ?", now)
	default:
		query = query.Where("(NOT open OR due_at IS NULL OR due_at > ?)", now)
	}
	return query
}

// List returns summaries of messages.
func (s *Store) List(ctx context.Context, f Filter, paging inbox.Paging) (inbox.Page[models.InboxMessage], error) {
	query, seq := summaries(s.db.Read(ctx)), "seq"
	if search := strings.TrimSpace(f.Search); search != "" {
		if err := s.db.IndexMessages(ctx); err != nil {
			return inbox.Page[models.InboxMessage]{}, err
		}
		query, seq = models.SearchMessages(query, search)
	}
	// These two conditions add nothing, but the database uses a partial index only if it sees that index's own condition.
	if f.Priority != "" && f.Priority != "normal" {
		query = query.Where("priority <> 'normal'")
	}
	if f.ThreadID != "" {
		query = query.Where("thread_id <> ''")
	}
	// Messages are numbered in the order of their times, so a time is turned into a number that any index can page by.
	if f.Since != nil {
		const first = "SELECT seq FROM inbox_messages WHERE received_at >= ? ORDER BY received_at, seq LIMIT 1"
		query = query.Where(seq+" >= ("+first+")", models.Stored(*f.Since))
	}
	if f.Until != nil {
		const last = "SELECT seq FROM inbox_messages WHERE received_at < ? ORDER BY received_at DESC, seq DESC LIMIT 1"
		query = query.Where(seq+" <= ("+last+")", models.Stored(*f.Until))
	}
	if f.IDs != nil {
		query = query.Where("id IN ?", f.IDs)
	}
	query = f.inQueue(query, models.Stored(s.clock.Now())).Scopes(
		inbox.WhereEqual("status", f.Status),
		inbox.WhereEqual("action", f.Action),
		inbox.WhereEqual("priority", f.Priority),
		inbox.WhereEqual("principal", f.Sender),
		inbox.WhereEqual("thread_id", f.ThreadID),
	)
	return inbox.ReadPage(query, seq, paging, seqOf)
}

// ReceivedAfter returns the ids and times of the messages that follow one, oldest first, and whether there are more.
// To start at a time, give a message that has only ReceivedAt.
func (s *Store) ReceivedAfter(
	ctx context.Context, last models.InboxMessage, until *time.Time, limit int,
) (found []models.InboxMessage, more bool, err error) {
	query := s.db.Read(ctx).Select("seq", "id", "received_at").
		Where("(received_at, seq) > (?, ?)", models.Stored(last.ReceivedAt), last.Seq)
	if until != nil {
		query = query.Where("received_at < ?", models.Stored(*until))
	}
	return models.Page[models.InboxMessage](query.Order("received_at, seq"), limit)
}
