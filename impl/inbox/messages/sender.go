package messages

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/models"
)

// Outcome is what has come of a message, as its sender sees it.
type Outcome string

// A canceled message stays so, even if someone answers it afterwards.
const (
	Waiting  Outcome = "waiting"
	Answered Outcome = "answered" // by a response of its own, or by one to its follow-up
	Closed   Outcome = "closed"
	Canceled Outcome = "canceled"
)

// OutcomeOf must agree with outcomeColumn.
func OutcomeOf(m models.InboxMessage) Outcome {
	switch {
	case m.Canceled:
		return Canceled
	case m.RespondedAt != nil || m.AnsweredIn != "":
		return Answered
	case m.ClosedAt != nil:
		return Closed
	default:
		return Waiting
	}
}

// ChangedAt is when a message got its outcome. It must agree with changedAtColumn.
func ChangedAt(m models.InboxMessage) time.Time {
	return *cmp.Or(m.RespondedAt, m.ClosedAt, m.ReopenedAt, &m.ReceivedAt)
}

const (
	outcomeColumn = `CASE WHEN canceled THEN 'canceled' WHEN responded_at IS NOT NULL OR answered_in <> '' THEN 'answered'
		WHEN closed_at IS NOT NULL THEN 'closed' ELSE 'waiting' END`
	changedAtColumn = "COALESCE(responded_at, closed_at, reopened_at, received_at)"
)

// SenderFilter chooses among one sender's messages.
type SenderFilter struct {
	Sender string
	// Conversation is a thread's id, or the id of a message that has no thread.
	Conversation string
	ChangedSince *time.Time
	Outcome      Outcome
	// After is the last message of the page before, or nil.
	After *Position
}

// Position is a message's place in the order of ListOfSender.
type Position struct {
	ChangedAt time.Time
	Seq       int64
}

// SenderPage is one page of a sender's messages, without their content.
type SenderPage struct {
	Messages []models.InboxMessage
	More     bool
	// Total counts the messages of all pages.
	Total int64
}

// ListOfSender lists the messages that changed last first.
func (s *Store) ListOfSender(ctx context.Context, f SenderFilter, limit int) (page SenderPage, err error) {
	query := s.db.Read(ctx).Model(&models.InboxMessage{}).Where("principal = ?", f.Sender)
	if f.Conversation != "" {
		query = query.Where("(thread_id = ? OR (thread_id = '' AND id = ?))", f.Conversation, f.Conversation)
	}
	if f.ChangedSince != nil {
		query = query.Where(changedAtColumn+" >= ?", models.Stored(*f.ChangedSince))
	}
	if f.Outcome != "" {
		query = query.Where(outcomeColumn+" = ?", string(f.Outcome))
	}
	query = query.Session(&gorm.Session{}) // it is used twice
	if err := query.Count(&page.Total).Error; err != nil {
		return page, err
	}
	if f.After != nil {
		query = query.Where("("+changedAtColumn+", seq) < (?, ?)", models.Stored(f.After.ChangedAt), f.After.Seq)
	}
	page.Messages, page.More, err = models.Page[models.InboxMessage](
		WithoutContent(query).Order(changedAtColumn+" DESC, seq DESC"), limit)
	return page, err
}

// OfSender returns one of a sender's messages without its content, or a 404.
func (s *Store) OfSender(ctx context.Context, sender, id string) (models.InboxMessage, error) {
	return Get(WithoutContent(s.db.Read(ctx)).Where("principal = ?", sender), id)
}

// ReadAnswers is ReadResponses with those of the follow-up that answered m, if one did.
func ReadAnswers(db *gorm.DB, m models.InboxMessage) ([]models.InboxResponse, error) {
	answers, err := ReadResponses(db, &m)
	if err != nil || m.AnsweredIn == "" {
		return answers, err
	}
	var followUps []models.InboxMessage
	if err := WithoutContent(db).Find(&followUps, "id = ?", m.AnsweredIn).Error; err != nil || len(followUps) == 0 {
		return answers, err
	}
	later, err := ReadResponses(db, &followUps[0])
	answers = append(answers, later...)
	slices.SortFunc(answers, func(a, b models.InboxResponse) int { return cmp.Compare(a.Seq, b.Seq) })
	return answers, err
}
