// Package events records what happens in the inbox, for staff and their programs to follow.
package events

import (
	"context"
	"net/http"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

const (
	topicAdded models.Topic = "inbox_event"
	// kept is how many of the newest events can be replayed. The older ones are deleted trimEvery at a time.
	kept      = 100_000
	trimEvery = 500
	pageSize  = 500
)

// Add records an event in the transaction that causes it. The detail must hold none of a sender's text.
func Add(tx *models.Tx, kind api.InboxEventType, messageID, by, detail string) error {
	event := models.InboxEvent{Type: string(kind), MessageID: messageID, Actor: by, Detail: detail}
	if err := tx.Create(&event).Error; err != nil {
		return err
	}
	tx.Publish(topicAdded, models.AnyKey)
	if event.Seq%trimEvery != 0 {
		return nil
	}
	return tx.Delete(&models.InboxEvent{}, "seq <= ?", event.Seq-kept).Error
}

// Log reads events.
type Log struct {
	db    *models.DB
	added wake.Signal
}

// NewLog hears of the events of every node.
func NewLog(db *models.DB) *Log {
	l := &Log{db: db}
	db.Listen(topicAdded, func(string) { l.added.Send() })
	return l
}

// Start returns the cursor to read after. That is the one given, if the events after it are still kept. Otherwise it lies
// before the oldest event or, with onlyNew, at the newest.
func (l *Log) Start(ctx context.Context, given *int64, onlyNew bool) (int64, error) {
	var newest int64
	if err := l.db.Read(ctx).Raw("SELECT coalesce(max(seq), 0) FROM inbox_events").Scan(&newest).Error; err != nil {
		return 0, err
	}
	switch {
	case given == nil && onlyNew:
		return newest, nil
	case given == nil:
		return max(0, newest-kept), nil
	case *given < newest-kept || *given > newest:
		return 0, problem.New(http.StatusConflict, "cursor_expired",
			"The events after this Last-Event-ID are not kept. Read the messages again, and follow without it.")
	}
	return *given, nil
}

// After returns the next events after a cursor, and a channel that is closed when there may be more than those.
func (l *Log) After(ctx context.Context, cursor int64) (found []models.InboxEvent, more <-chan struct{}, err error) {
	more = l.added.Next()
	err = l.db.Read(ctx).Order("seq").Limit(pageSize).Find(&found, "seq > ?", cursor).Error
	return found, more, err
}
