package messages

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/models"
)

const (
	// conversationReach is how many messages on each side of one its conversation shows.
	conversationReach = 25
	// maxTurns bounds the responses, and the notes, that are read for one conversation.
	maxTurns = 200
)

// Turn is a message, a response or a note.
type Turn struct {
	Kind          api.InboxTurnKind
	ID, MessageID string
	Author        string
	// Subject is a message's, unless it is the same as the one before.
	Subject, Body string
	// Data is a JSON object, or empty.
	Data        string
	Attachments []models.InboxAttachment
	At          time.Time
}

// Conversation returns what was said around a message, with the staff's notes, oldest first.
func (s *Store) Conversation(ctx context.Context, id string) ([]Turn, error) {
	db := s.db.Read(ctx)
	m, err := Get(db, id)
	if err != nil {
		return nil, err
	}
	thread, err := before(db, m, conversationReach)
	if err != nil {
		return nil, err
	}
	var later []models.InboxMessage
	if m.ThreadID != "" {
		err := Thread(db, m).Where("seq > ?", m.Seq).Order("seq").Limit(conversationReach).Find(&later).Error
		if err != nil {
			return nil, err
		}
	}
	thread = append(append(thread, m), later...)
	turns, err := turnsOf(db, thread)
	if err != nil {
		return nil, err
	}
	var notes []models.InboxNote
	if err := db.Order("seq DESC").Limit(maxTurns).Find(&notes, "message_id IN ?", idsOf(thread)).Error; err != nil {
		return nil, err
	}
	for _, note := range slices.Backward(notes) {
		turns = append(turns, Turn{
			Kind: api.InboxTurnKindNote, ID: note.ID, MessageID: note.MessageID, Author: note.Author, Body: note.Text,
			At: note.CreatedAt,
		})
	}
	return inOrder(turns), nil
}

// EarlierTurns returns up to count messages before one in its thread, with their responses, oldest first. It reads no
// notes.
func EarlierTurns(db *gorm.DB, m models.InboxMessage, count int) ([]Turn, error) {
	earlier, err := before(db, m, count)
	if err != nil || len(earlier) == 0 {
		return nil, err
	}
	turns, err := turnsOf(db, earlier)
	return inOrder(turns), err
}

func before(db *gorm.DB, m models.InboxMessage, count int) (earlier []models.InboxMessage, err error) {
	if m.ThreadID == "" {
		return nil, nil
	}
	err = Thread(db, m).Where("seq < ?", m.Seq).Order("seq DESC").Limit(count).Find(&earlier).Error
	slices.Reverse(earlier)
	return earlier, err
}

func turnsOf(db *gorm.DB, thread []models.InboxMessage) (turns []Turn, err error) {
	files, err := filesOf(db, idsOf(thread)...)
	if err != nil {
		return nil, err
	}
	var responses []models.InboxResponse
	if err := db.Order("seq DESC").Limit(maxTurns).Find(&responses, "message_id IN ?", idsOf(thread)).Error; err != nil {
		return nil, err
	}
	for i, m := range thread {
		turn := Turn{
			Kind: api.InboxTurnKindMessage, ID: m.ID, MessageID: m.ID, Author: m.Agent, Body: m.Body, Data: m.Parameters,
			Attachments: ofMessage(files, m.ID), At: m.ReceivedAt,
		}
		if i == 0 || m.Subject != thread[i-1].Subject {
			turn.Subject = m.Subject
		}
		turns = append(turns, turn)
	}
	for _, r := range slices.Backward(responses) {
		turns = append(turns, Turn{
			Kind: api.InboxTurnKindResponse, ID: r.ID, MessageID: r.MessageID, Author: r.Author, Body: r.Body,
			Data: r.StructuredData, Attachments: ofResponse(files, r.ID), At: r.CreatedAt,
		})
	}
	return turns, nil
}

func idsOf(thread []models.InboxMessage) []string {
	ids := make([]string, len(thread))
	for i, m := range thread {
		ids[i] = m.ID
	}
	return ids
}

func inOrder(turns []Turn) []Turn {
	slices.SortStableFunc(turns, func(a, b Turn) int { return a.At.Compare(b.At) })
	return turns
}

// LatestAnswers returns the newest responses that a message's sender may take as answering it, newest first. Those are its
// own, and any that have been given since it came to an earlier related message, or to the follow-up that answered it.
func LatestAnswers(db *gorm.DB, m models.InboxMessage, count int) (answers []models.InboxResponse, err error) {
	earlier, err := Related(db, m)
	if err != nil {
		return nil, err
	}
	neighbours := append(idsOf(earlier), m.Follows, m.AnsweredIn)
	err = db.Where("message_id = ? OR (message_id IN ? AND created_at >= ?)", m.ID, neighbours, m.ReceivedAt).
		Order("seq DESC").Limit(count).Find(&answers).Error
	return answers, err
}
