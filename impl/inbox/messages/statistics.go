package messages

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/models"
)

// addToStatistics adds a message to its day's totals or, with a sign of -1, takes it out.
func addToStatistics(tx *models.Tx, m models.InboxMessage, sign int64) error {
	var responded, responseMs int64
	if m.RespondedAt != nil {
		responded = 1
		responseMs = m.RespondedAt.Sub(m.ReceivedAt).Milliseconds()
	}
	return tx.Exec(`INSERT INTO inbox_days (day, action, received, responded, response_ms) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (day, action) DO UPDATE SET
			received = inbox_days.received + excluded.received,
			responded = inbox_days.responded + excluded.responded,
			response_ms = inbox_days.response_ms + excluded.response_ms`,
		inbox.Day(m.ReceivedAt), m.Action, sign, sign*responded, sign*responseMs).Error
}

// CountResponse adds a new response to its author's totals. The message is as it was before the response.
func CountResponse(tx *models.Tx, m models.InboxMessage, response models.InboxResponse, now time.Time) error {
	var first, late, responseMs int64
	if m.RespondedAt == nil {
		first, responseMs = 1, response.CreatedAt.Sub(m.ReceivedAt).Milliseconds()
		if m.DueAt != nil && now.After(*m.DueAt) {
			late = 1
		}
	}
	return tx.Exec(`INSERT INTO inbox_responder_days (day, name, responses, first_responses, late, response_ms)
		VALUES (?, ?, 1, ?, ?, ?)
		ON CONFLICT (day, name) DO UPDATE SET
			responses = inbox_responder_days.responses + 1,
			first_responses = inbox_responder_days.first_responses + excluded.first_responses,
			late = inbox_responder_days.late + excluded.late,
			response_ms = inbox_responder_days.response_ms + excluded.response_ms`,
		inbox.Day(response.CreatedAt), response.Author, first, late, responseMs).Error
}

// maxResponders bounds a list of names that responders choose themselves.
const maxResponders = 200

// Statistics are the counts of messages and responses over some days.
type Statistics struct {
	Total    models.InboxDay
	ByDay    []models.InboxDay
	ByAction []models.InboxDay
	// ByResponder has the busiest first.
	ByResponder []models.InboxResponderDay
}

// Statistics covers so many days, up to and including today.
func (s *Store) Statistics(ctx context.Context, days int) (stats Statistics, err error) {
	firstDay := inbox.Day(models.Now().AddDate(0, 0, 1-days))
	sumBy := func(column string) (rows []models.InboxDay, err error) {
		const sums = ", sum(received) AS received, sum(responded) AS responded, sum(response_ms) AS response_ms"
		err = s.db.Read(ctx).Select(column+sums).Where("day >= ? AND received > 0", firstDay).
			Group(column).Order(column).Find(&rows).Error
		return rows, err
	}
	if stats.ByDay, err = sumBy("day"); err != nil {
		return stats, err
	}
	if stats.ByAction, err = sumBy("action"); err != nil {
		return stats, err
	}
	for _, day := range stats.ByDay {
		stats.Total.Received += day.Received
		stats.Total.Responded += day.Responded
		stats.Total.ResponseMs += day.ResponseMs
	}
	const sums = "name, sum(responses) AS responses, sum(first_responses) AS first_responses, sum(late) AS late, " +
		"sum(response_ms) AS response_ms"
	err = s.db.Read(ctx).Select(sums).Where("day >= ?", firstDay).Group("name").Order("sum(responses) DESC, name").
		Limit(maxResponders).Find(&stats.ByResponder).Error
	return stats, err
}
