// Package messages reads and changes stored messages. Its functions are the only writes to their table, and keep the
// daily statistics in step with it.
package messages

import (
	"context"
	"log/slog"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/events"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

const (
	// topicChanged is published with a message's id when it has changed or has got a response.
	topicChanged models.Topic = "message"
	// indexDelay lets a burst of new messages gather, since the search index takes them faster in batches.
	indexDelay = time.Second
)

// Store answers queries about messages, and waits for them to change.
type Store struct {
	db    *models.DB
	clock *clock.Clock
	log   *slog.Logger
	// stopping ends when the server begins to stop, and every wait ends with it.
	stopping context.Context

	changes wake.Signals // by message id
	added   wake.Signal
}

// NewStore ends its waits when stopping ends.
func NewStore(stopping context.Context, db *models.DB, clock *clock.Clock, log *slog.Logger) *Store {
	s := &Store{db: db, clock: clock, log: log, stopping: stopping}
	db.Listen(topicChanged, s.changes.Send)
	return s
}

// Get returns one message, or a 404.
func Get(db *gorm.DB, id string) (models.InboxMessage, error) {
	return inbox.ByID[models.InboxMessage](db, "message", id)
}

// WithoutContent leaves a message's long columns out of a query.
func WithoutContent(db *gorm.DB) *gorm.DB { return db.Omit("body", "parameters", "metadata") }

// Thread is a query for the messages of m's thread. The test for empty text lets the database use its partial index.
func Thread(db *gorm.DB, m models.InboxMessage) *gorm.DB {
	return db.Model(&models.InboxMessage{}).
		Where("thread_id <> '' AND thread_id = ? AND principal = ?", m.ThreadID, m.Principal)
}

// Insert stores a new message.
func (s *Store) Insert(tx *models.Tx, m *models.InboxMessage) error {
	m.ReceivedAt = models.Now() // inside the write, so that times are in the order of sequence numbers
	m.Open = true
	if err := tx.Create(m).Error; err != nil {
		return err
	}
	if err := events.Add(tx, api.InboxEventTypeReceived, m.ID, m.Principal, m.Action); err != nil {
		return err
	}
	tx.AfterCommit(s.added.Send)
	return addToStatistics(tx, *m, 1)
}

// changeable are the columns that Update writes.
var changeable = []string{
	"status", "action", "method", "confidence", "job_id", "routed_to", "responded_at", "auto_reply", "parameters",
	"due_at", "assignee",
}

// Update replaces a message, as the same transaction has read it, with a changed copy.
func Update(tx *models.Tx, before, after models.InboxMessage) error {
	if err := addToStatistics(tx, before, -1); err != nil {
		return err
	}
	if err := tx.Select(changeable).Updates(&after).Error; err != nil {
		return err
	}
	tx.Publish(topicChanged, after.ID)
	return addToStatistics(tx, after, 1)
}

// SavePlace stores where a message stands in the queue. The message may have been read without its content.
func SavePlace(tx *models.Tx, m models.InboxMessage) error {
	tx.Publish(topicChanged, m.ID)
	return tx.Select("open", "assignee", "answered_in", "due_at", "closed_at", "closed_by", "reopened_at", "canceled").Updates(&m).Error
}

// SaveAssignee stores a message's assignee, also in every message of its thread that has the same action.
func SaveAssignee(tx *models.Tx, m models.InboxMessage) error {
	chosen := tx.Model(&models.InboxMessage{}).Where("id = ?", m.ID)
	if m.ThreadID != "" {
		chosen = Thread(tx.DB, m).Where("action = ?", m.Action)
	}
	return chosen.Update("assignee", m.Assignee).Error
}

// StartThread makes a message that has no thread the first of one.
func StartThread(tx *models.Tx, id, threadID string) error {
	return tx.Model(&models.InboxMessage{}).Where("id = ? AND thread_id = ''", id).Update("thread_id", threadID).Error
}

// SetStatus leaves a responded message as it is.
func SetStatus(tx *models.Tx, id string, status models.MessageStatus) error {
	tx.Publish(topicChanged, id)
	return tx.Model(&models.InboxMessage{}).Where("id = ? AND status <> ?", id, models.MessageResponded).
		Update("status", status).Error
}

// SetJob records the job in which a model is classifying a message, and reports whether the message still exists.
func SetJob(tx *models.Tx, id, jobID string) (exists bool, err error) {
	result := tx.Model(&models.InboxMessage{}).Where("id = ?", id).Update("job_id", jobID)
	return result.RowsAffected > 0, result.Error
}

// SetResponseStatus leaves a delivered response as it is.
func SetResponseStatus(tx *models.Tx, status models.DeliveryStatus, responseIDs ...string) error {
	return tx.Model(&models.InboxResponse{}).Where("id IN ? AND status <> ?", responseIDs, models.DeliveryDelivered).
		Update("status", status).Error
}

// Await calls check now and at each change of a message, until check returns true or fails, or the time is up.
func (s *Store) Await(ctx context.Context, id string, limit time.Duration, check func() (bool, error)) error {
	waiting, cancel := s.clock.WithTimeout(ctx, limit, nil)
	defer cancel()
	defer context.AfterFunc(s.stopping, cancel)()
	if err := s.changes.Await(waiting, id, check); err != nil {
		return err
	}
	return ctx.Err()
}

// KeepIndexed adds new messages to the search index until ctx ends, so that a search seldom has to.
func (s *Store) KeepIndexed(ctx context.Context) {
	for s.clock.Sleep(ctx, indexDelay) {
		added := s.added.Next()
		if err := s.db.IndexMessages(ctx); err != nil && ctx.Err() == nil {
			s.log.Error("index the inbox's messages", "error", err)
		}
		select {
		case <-added:
		case <-ctx.Done():
		}
	}
}
