package inbox

import (
	"slices"

	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/models"
)

// DeleteMessages deletes messages with their whole history, and what the classifier learnt from them. The day's totals stay.
// It returns the jobs and runs that were given their text, which are the bridge's to delete.
func DeleteMessages(tx *models.Tx, ids []string) (work []Work, err error) {
	err = tx.Raw(`SELECT job_id, run_id FROM inbox_drafts WHERE message_id IN ?
		UNION SELECT job_id, '' FROM inbox_messages WHERE id IN ?`, ids, ids).Scan(&work).Error
	if err != nil {
		return nil, err
	}
	var lessons int64
	if err := tx.Model(&models.InboxReroute{}).Where("message_id IN ? AND example <> ''", ids).
		Count(&lessons).Error; err != nil {
		return nil, err
	}
	if lessons > 0 {
		tx.Publish(topicCatalog, models.AnyKey)
	}
	var responses []string
	if err := tx.Model(&models.InboxResponse{}).Where("message_id IN ?", ids).Pluck("id", &responses).Error; err != nil {
		return nil, err
	}
	if err := idempotency.Forget(tx, slices.Concat(ids, responses)); err != nil {
		return nil, err
	}
	for _, id := range ids {
		tx.Publish(topicMessage, id)
	}
	return work, tx.Delete(&models.InboxMessage{}, "id IN ?", ids).Error
}
