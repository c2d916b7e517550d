package messages

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/models"
)

// maxThread is how many of its thread's newest messages a history lists.
const maxThread = 100

// History is a message with all that happened to it. Each list has the oldest first.
type History struct {
	Message    models.InboxMessage
	Responses  []models.InboxResponse
	Deliveries []models.InboxDelivery
	Replies    []models.InboxReply
	Reroutes   []models.InboxReroute
	Drafts     []models.InboxDraft
	// Thread has summaries of the messages in its thread, itself included.
	Thread []models.InboxMessage
}

// WithTries has a query for deliveries read their tries too.
func WithTries(query *gorm.DB) *gorm.DB {
	return query.Preload("Tries", func(tries *gorm.DB) *gorm.DB { return tries.Order("seq") })
}

// History returns a 404 for an unknown message.
func (s *Store) History(ctx context.Context, id string) (h History, err error) {
	db := s.db.Read(ctx)
	if h.Message, err = Get(db, id); err != nil {
		return h, err
	}
	ofMessage := func() *gorm.DB { return db.Where("message_id = ?", id).Order("seq") }
	for _, list := range []struct {
		query *gorm.DB
		into  any
	}{
		{ofMessage(), &h.Responses},
		{WithTries(ofMessage()), &h.Deliveries},
		{ofMessage(), &h.Replies},
		{ofMessage(), &h.Reroutes},
		{ofMessage(), &h.Drafts},
		{summaries(Thread(db, h.Message)).Order("seq DESC").Limit(maxThread), &h.Thread},
	} {
		if err := list.query.Find(list.into).Error; err != nil {
			return h, err
		}
	}
	slices.Reverse(h.Thread)
	return h, nil
}
