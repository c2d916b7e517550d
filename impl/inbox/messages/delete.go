package messages

import (
	"slices"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/events"
	"github.com/switchboard/switchboard/impl/inbox/precedents"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/models"
)

// Copies are the jobs and runs that were given the text of deleted messages. They are the bridge's to delete.
type Copies struct {
	// Own classified one of the messages, or drafted its response.
	Own []inbox.Work
	// Quoting drafted the response to a later message, and were shown a deleted one as part of its thread.
	Quoting []inbox.Work
}

// Delete deletes messages with their whole history, and what the classifier learnt from them. The statistics stay.
func Delete(tx *models.Tx, ids []string) (Copies, error) {
	copies, err := findCopies(tx, ids)
	if err != nil {
		return copies, err
	}
	var corrections int64
	err = tx.Model(&models.InboxReroute{}).Where("message_id IN ? AND example <> ''", ids).Count(&corrections).Error
	if err != nil {
		return copies, err
	}
	if corrections > 0 {
		catalog.MarkChanged(tx)
	}
	if err := precedents.Forget(tx, ids); err != nil {
		return copies, err
	}
	var responseIDs []string
	if err := tx.Model(&models.InboxResponse{}).Where("message_id IN ?", ids).Pluck("id", &responseIDs).Error; err != nil {
		return copies, err
	}
	var noteIDs []string
	if err := tx.Model(&models.InboxNote{}).Where("message_id IN ?", ids).Pluck("id", &noteIDs).Error; err != nil {
		return copies, err
	}
	if err := idempotency.Forget(tx, slices.Concat(ids, responseIDs, noteIDs)); err != nil {
		return copies, err
	}
	var followUps []string
	if err := tx.Model(&models.InboxMessage{}).Where("id IN ? AND follows <> ''", ids).Pluck("id", &followUps).Error; err != nil {
		return copies, err
	}
	for _, id := range followUps {
		if err := unlink(tx, id); err != nil {
			return copies, err
		}
	}
	for _, id := range ids {
		tx.Publish(topicChanged, id)
		if err := events.Add(tx, api.InboxEventTypeDeleted, id, "", ""); err != nil {
			return copies, err
		}
	}
	if err := tx.MarkFilesOf(ids); err != nil {
		return copies, err
	}
	return copies, tx.Delete(&models.InboxMessage{}, "id IN ?", ids).Error
}

func findCopies(tx *models.Tx, ids []string) (copies Copies, err error) {
	var doomed []models.InboxMessage
	if err := tx.Select("seq", "principal", "thread_id", "job_id").Find(&doomed, "id IN ?", ids).Error; err != nil {
		return copies, err
	}
	if copies.Own, err = draftingWork(tx, ids); err != nil {
		return copies, err
	}
	var followers []string
	for _, m := range doomed {
		if m.JobID != "" {
			copies.Own = append(copies.Own, inbox.Work{JobID: m.JobID})
		}
		if m.ThreadID == "" {
			continue
		}
		var next []string
		err := Thread(tx.DB, m).Where("seq > ? AND id NOT IN ?", m.Seq, ids).Order("seq").Limit(inbox.QuotedExchanges).
			Pluck("id", &next).Error
		if err != nil {
			return copies, err
		}
		followers = append(followers, next...)
	}
	copies.Quoting, err = draftingWork(tx, followers)
	return copies, err
}

func draftingWork(tx *models.Tx, messageIDs []string) (work []inbox.Work, err error) {
	err = tx.Model(&models.InboxDraft{}).Select("job_id", "run_id").
		Where("message_id IN ? AND (job_id <> '' OR run_id <> '')", messageIDs).Scan(&work).Error
	return work, err
}
