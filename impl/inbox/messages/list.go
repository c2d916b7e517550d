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
		"received_at, agent, subject, "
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
}

// List returns summaries of messages, newest first.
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
	query = query.Scopes(
		inbox.WhereEqual("status", f.Status),
		inbox.WhereEqual("action", f.Action),
		inbox.WhereEqual("priority", f.Priority),
		inbox.WhereEqual("principal", f.Sender),
		inbox.WhereEqual("thread_id", f.ThreadID),
	)
	return inbox.ReadPage(query, seq, paging, seqOf)
}

// SenderFilter chooses among one sender's messages.
type SenderFilter struct {
	Sender string
	// Conversation is a thread's id, or the id of a message that has no thread.
	Conversation string
	// ChangedSince goes by the time of a message's first response or, if it has none, of its arrival.
	ChangedSince *time.Time
	Responded    *bool
}

// ListOfSender returns messages without their content, newest first, and counts all that match.
func (s *Store) ListOfSender(
	ctx context.Context, f SenderFilter, paging inbox.Paging,
) (page inbox.Page[models.InboxMessage], total int64, err error) {
	query := s.db.Read(ctx).Model(&models.InboxMessage{}).Where("principal = ?", f.Sender)
	if f.Conversation != "" {
		query = query.Where("(thread_id = ? OR (thread_id = '' AND id = ?))", f.Conversation, f.Conversation)
	}
	if f.ChangedSince != nil {
		query = query.Where("COALESCE(responded_at, received_at) >= ?", models.Stored(*f.ChangedSince))
	}
	if f.Responded != nil {
		query = query.Where("(responded_at IS NOT NULL) = ?", *f.Responded)
	}
	query = query.Session(&gorm.Session{}) // it is used twice
	if err := query.Count(&total).Error; err != nil {
		return page, 0, err
	}
	page, err = inbox.ReadPage(WithoutContent(query), "seq", paging, seqOf)
	return page, total, err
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
