package messages

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/models"
)

// maxThread is how many of its thread's newest messages a history lists.
const maxThread = 100

// History is a message with all that happened to it. Each list has the oldest first.
type History struct {
	Message       models.InboxMessage
	Responses     []models.InboxResponse
	Deliveries    []models.InboxDelivery
	Replies       []models.InboxReply
	Reroutes      []models.InboxReroute
	Drafts        []models.InboxDraft
	Notes         []models.InboxNote
	SenderBlocked bool
	// Thread has summaries of the messages in its thread, itself included.
	Thread []models.InboxMessage
}

// Files returns every attachment once: the message's, its responses', and its refused replies'.
func (h History) Files() []models.InboxAttachment {
	files := slices.Clone(h.Message.Attachments)
	for _, response := range h.Responses {
		files = append(files, response.Attachments...)
	}
	for _, reply := range h.Replies {
		if reply.ResponseID == "" {
			files = append(files, reply.Files...)
		}
	}
	return files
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
	ownRows := func() *gorm.DB { return db.Where("message_id = ?", id).Order("seq") }
	for _, list := range []struct {
		query *gorm.DB
		into  any
	}{
		{ownRows(), &h.Responses},
		{WithTries(ownRows()), &h.Deliveries},
		{ownRows(), &h.Replies},
		{ownRows(), &h.Reroutes},
		{ownRows(), &h.Drafts},
		{ownRows(), &h.Notes},
		{summaries(Thread(db, h.Message)).Order("seq DESC").Limit(maxThread), &h.Thread},
	} {
		if err := list.query.Find(list.into).Error; err != nil {
			return h, err
		}
	}
	slices.Reverse(h.Thread)
	if err := ReadFiles(db, &h.Message, h.Responses); err != nil {
		return h, err
	}
	if err := ReadReplyFiles(db, h.Replies); err != nil {
		return h, err
	}
	h.SenderBlocked, err = inbox.IsBlocked(db, h.Message.Principal)
	return h, err
}
