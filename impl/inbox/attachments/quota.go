package attachments

import (
	"net/http"
	"strings"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// minCounted is what a small file counts as, so that a quota bounds the number of files too.
const minCounted = 16 << 10

// checkQuota returns a 413 if more files would take a sender past its quota.
func (s *Store) checkQuota(tx *models.Tx, sender string, more []models.InboxAttachment) error {
	if len(more) == 0 {
		return nil
	}
	quotaMiB := s.Quotas.QuotaMiB
	if strings.HasPrefix(sender, inbox.SelfRegisteredPrefix) {
		quotaMiB = s.Quotas.RegisteredQuotaMiB
	}
	var used int64
	err := tx.Raw(
		"SELECT coalesce(sum(CASE WHEN size < ? THEN ? ELSE size END), 0) FROM inbox_attachments WHERE sender = ?",
		minCounted, minCounted, sender).Scan(&used).Error
	if err != nil {
		return err
	}
	wanted := used
	for _, file := range more {
		wanted += max(file.Size, minCounted)
	}
	if wanted <= int64(quotaMiB)<<20 {
		return nil
	}
	return problem.New(http.StatusRequestEntityTooLarge, "attachment_quota",
		"This sender may store %d MiB of attachments here, and has %.1f MiB already. "+
			"Send the message without them, or ask the inbox's staff for room.", quotaMiB, float64(used)/(1<<20))
}
