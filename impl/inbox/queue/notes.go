package queue

import (
	"context"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/events"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// AddNote adds the caller's private note to a message.
func (q *Queue) AddNote(ctx context.Context, messageID, text, idempotencyKey string) (note models.InboxNote, err error) {
	author := access.Caller(ctx).ID
	if text = strings.TrimSpace(text); text == "" {
		return note, problem.Invalid("text: it cannot be empty.")
	}
	key, err := idempotency.NewKey(author, "inbox.note", idempotencyKey, messageID, text)
	if err != nil {
		return note, err
	}
	err = q.opts.DB.Write(ctx, func(tx *models.Tx) error {
		id, _, err := key.Once(tx, func() (string, error) {
			if _, err := getWithoutContent(tx, messageID); err != nil {
				return "", err
			}
			added := models.InboxNote{ID: inbox.NewID("note_"), MessageID: messageID, Author: author, Text: text}
			if err := tx.Create(&added).Error; err != nil {
				return "", err
			}
			return added.ID, events.Add(tx, api.InboxEventTypeNoted, messageID, author, added.ID)
		})
		if err != nil {
			return err
		}
		note, err = inbox.ByID[models.InboxNote](tx.DB, "note", id)
		return err
	})
	return note, err
}
