package inbox

import (
	"net/http"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// IsBlocked reports whether staff have blocked a sender.
func IsBlocked(db *gorm.DB, sender string) (blocked bool, err error) {
	err = db.Raw("SELECT EXISTS (SELECT 1 FROM inbox_blocks WHERE sender = ?)", sender).Scan(&blocked).Error
	return blocked, err
}

// CheckNotBlocked returns a 403 for a sender that staff have blocked.
func CheckNotBlocked(tx *models.Tx, sender string) error {
	blocked, err := IsBlocked(tx.DB, sender)
	if err == nil && blocked {
		return problem.New(http.StatusForbidden, "sender_blocked", "This inbox's staff have blocked this sender.")
	}
	return err
}
