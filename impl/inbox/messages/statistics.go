package messages

import (
	"context"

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

// Statistics are the counts of messages and responses over some days.
type Statistics struct {
	Total    models.InboxDay
	ByDay    []models.InboxDay
	ByAction []models.InboxDay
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
	return stats, nil
}
