package journal

import (
	"time"

	"github.com/switchboard/switchboard/models"
)

// TopicForgotten is published when jobs are deleted.
const TopicForgotten models.Topic = "forgotten"

// Forget is called before jobs are deleted, and with them their audit. Their events keep their numbers,
// so that no reader's cursor expires, and lose their data.
func Forget(tx *models.Tx, jobIDs []string) error {
	tx.Publish(TopicForgotten, models.AnyKey)
	if err := tx.Model(&models.Event{}).Where("job_id IN ?", jobIDs).Update("data", []byte("{}")).Error; err != nil {
		return err
	}
	return markPayloads(tx, "job_id IN ?", jobIDs)
}

// DropPayloads takes the tools' inputs and outputs out of some audit entries from before a time, and reports whether it
// found any.
func DropPayloads(tx *models.Tx, before time.Time, limit int) (found bool, err error) {
	var entries []models.AuditEntry
	err = tx.Select("id", "job_id").Order("created_at").Limit(limit).
		Find(&entries, "(input <> '' OR output <> '') AND created_at < ?", models.Stored(before)).Error
	if err != nil {
		return false, err
	}
	if len(entries) == 0 {
		return false, nil
	}
	ids, jobIDs := make([]int64, len(entries)), make([]string, len(entries))
	for i, entry := range entries {
		ids[i], jobIDs[i] = entry.ID, entry.JobID
	}
	if err := markPayloads(tx, "id IN ?", ids); err != nil {
		return false, err
	}
	if err := tx.Exec("UPDATE audit_entries SET input = '', output = '' WHERE id IN ?", ids).Error; err != nil {
		return false, err
	}
	if err := tx.Exec("UPDATE tool_uses SET input = '' WHERE id IN ?", ids).Error; err != nil {
		return false, err
	}
	return true, tx.Exec("UPDATE tool_uses SET output = '' WHERE job_id IN ? AND settled_by IN ?", jobIDs, ids).Error
}

func markPayloads(tx *models.Tx, chosen string, argument any) error {
	return tx.MarkOrphans("SELECT input AS hash FROM audit_entries WHERE "+chosen+
		" UNION SELECT output FROM audit_entries WHERE "+chosen, argument, argument)
}
