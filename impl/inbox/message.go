package inbox

import (
	"encoding/json"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Message returns one message, or a 404.
func Message(db *gorm.DB, id string) (models.InboxMessage, error) {
	return byID[models.InboxMessage](db, "message", id)
}

func byID[Row any](db *gorm.DB, what, id string) (row Row, err error) {
	err = db.Take(&row, "id = ?", id).Error
	return row, problem.OrNotFound(err, what)
}

// setStatus leaves a responded message as it is.
func setStatus(tx *models.Tx, id string, status models.MessageStatus) error {
	tx.Publish(topicMessage, id)
	return tx.Model(&models.InboxMessage{}).Where("id = ? AND status <> ?", id, models.MessageResponded).
		Update("status", status).Error
}

// change edits and saves what can change of a message, and keeps the rollups in step.
func change(tx *models.Tx, m *models.InboxMessage, edit func()) error {
	if err := count(tx, *m, -1); err != nil {
		return err
	}
	edit()
	tx.Publish(topicMessage, m.ID)
	err := tx.Select("status", "action", "method", "confidence", "job_id", "routed_to", "responded_at", "auto_reply",
		"parameters").Updates(m).Error
	if err != nil {
		return err
	}
	return count(tx, *m, 1)
}

// count adds a message to its day's totals or, with a sign of -1, takes it out.
func count(tx *models.Tx, m models.InboxMessage, sign int64) error {
	var responded, took int64
	if m.RespondedAt != nil {
		responded, took = 1, m.RespondedAt.Sub(m.ReceivedAt).Milliseconds()
	}
	return tx.Exec(`INSERT INTO inbox_days (day, action, received, responded, response_ms) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (day, action) DO UPDATE SET received = inbox_days.received + excluded.received,
		responded = inbox_days.responded + excluded.responded, response_ms = inbox_days.response_ms + excluded.response_ms`,
		Day(m.ReceivedAt), m.Action, sign, sign*responded, sign*took).Error
}

// Day is how rollups and budgets name the day of a time.
func Day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// JSONText is an optional JSON object as it is stored: empty when it is absent or null.
func JSONText(raw json.RawMessage) string {
	if string(raw) == "null" {
		return ""
	}
	return strings.ToValidUTF8(string(raw), "\ufffd")
}

// RawJSON reverses JSONText.
func RawJSON(text string) json.RawMessage {
	if text == "" {
		return nil
	}
	return json.RawMessage(text)
}

// Thread is a query for the messages of m's thread. The first test lets the database use its partial index.
func Thread(db *gorm.DB, m models.InboxMessage) *gorm.DB {
	return db.Model(&models.InboxMessage{}).
		Where("thread_id <> '' AND thread_id = ? AND principal = ?", m.ThreadID, m.Principal)
}
