// Package precedents keeps the answers that staff have approved for reuse, and finds those that suit a new message.
//
// An answer is found by the message that it answered, but that message is never passed on: it is another sender's.
package precedents

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"gorm.io/gorm/clause"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/classify/router"
	"github.com/switchboard/switchboard/impl/inbox/learning"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// topicChanged is published when an answer has been approved, changed or withdrawn.
const topicChanged models.Topic = "precedents"

const (
	// maxPrecedents bounds the index, which is kept in memory.
	maxPrecedents = 10_000
	// indexWait is how long staff wait, at most, for their answer to be findable.
	indexWait = 2 * time.Second
)

// Library is safe for concurrent use.
type Library struct {
	db       *models.DB
	encoders *encoder.Keeper
	log      *slog.Logger
	loop     learning.Loop
	vectors  learning.Vectors
	index    atomic.Pointer[index]
}

// New finds nothing until Run is called.
func New(db *models.DB, encoders *encoder.Keeper, clock *clock.Clock, log *slog.Logger) *Library {
	l := &Library{
		db: db, encoders: encoders, log: log,
		loop:    learning.Loop{Clock: clock, Log: log},
		vectors: learning.Vectors{DB: db, Use: "precedent", MaxTokens: router.MaxTokens},
	}
	db.Listen(topicChanged, func(string) { l.loop.Changed() })
	encoders.OnChange(l.loop.Changed)
	return l
}

// Run keeps the index up to date until ctx ends.
func (l *Library) Run(ctx context.Context) { l.loop.Run(ctx, l.reindex) }

// Approve lets a response's text reach the drafts for any sender. A text that is not nil is reused in its place.
func (l *Library) Approve(ctx context.Context, responseID string, text *string) (p models.InboxPrecedent, err error) {
	err = l.db.Write(ctx, func(tx *models.Tx) error {
		response, err := inbox.ByID[models.InboxResponse](tx.DB, "response", responseID)
		if err != nil {
			return err
		}
		if text == nil {
			text = &response.Body
		}
		p = models.InboxPrecedent{
			ResponseID: response.ID, MessageID: response.MessageID, ApprovedBy: access.Caller(ctx).ID,
			ApprovedAt: models.Now(), Text: strings.TrimSpace(strings.ReplaceAll(*text, "\r\n", "\n")),
		}
		if p.Text == "" {
			return problem.Invalid("text: there is nothing to reuse. Give the answer in words.")
		}
		var others int64
		if err := tx.Model(&models.InboxPrecedent{}).Where("response_id <> ?", responseID).Count(&others).Error; err != nil {
			return err
		}
		if others >= maxPrecedents {
			return problem.Invalid("The limit is %d reusable answers. Withdraw one first.", maxPrecedents)
		}
		tx.Publish(topicChanged, models.AnyKey)
		return tx.Clauses(clause.OnConflict{
			Columns:   []clause.Column{{Name: "response_id"}},
			DoUpdates: clause.AssignmentColumns([]string{"approved_by", "approved_at", "text"}),
		}).Create(&p).Error
	})
	if err == nil {
		l.loop.Wait(ctx, indexWait)
	}
	return p, err
}

// Withdraw ends the reuse of a response at once. It does nothing to one that is not reused.
func (l *Library) Withdraw(ctx context.Context, responseID string) error {
	return l.db.Write(ctx, func(tx *models.Tx) error {
		if _, err := inbox.ByID[models.InboxResponse](tx.Select("id"), "response", responseID); err != nil {
			return err
		}
		return remove(tx, "response_id = ?", responseID)
	})
}

// Forget withdraws the answers to messages that are being deleted.
func Forget(tx *models.Tx, messageIDs []string) error {
	return remove(tx, "message_id IN ?", messageIDs)
}

func remove(tx *models.Tx, where ...any) error {
	result := tx.Delete(&models.InboxPrecedent{}, where...)
	if result.RowsAffected > 0 {
		tx.Publish(topicChanged, models.AnyKey)
	}
	return result.Error
}

// List returns the reusable answers, newest first. With a message's id, it returns only the answers to that message.
func (l *Library) List(
	ctx context.Context, messageID string, paging inbox.Paging,
) (inbox.Page[models.InboxPrecedent], error) {
	query := l.db.Read(ctx).Scopes(inbox.WhereEqual("message_id", messageID))
	return inbox.ReadPage(query, "seq", paging, func(p models.InboxPrecedent) int64 { return p.Seq })
}
