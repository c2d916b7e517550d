package inbox

import (
	"strings"

	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/models"
)

// SelfRegisteredPrefix starts the id of a sender that registered itself. The owner cannot make an id with a dot.
const SelfRegisteredPrefix = "self."

// HookPrefix and the name of an incoming webhook make the principal of its messages.
const HookPrefix = "hook."

// MayUseModels is false for a sender that registered itself, unless the owner has said otherwise.
func MayUseModels(principal string, settings models.InboxSettings) bool {
	return !strings.HasPrefix(principal, SelfRegisteredPrefix) || settings.Registration.AllowModels
}

// Budget limits the model calls that senders can cause in a day.
type Budget struct {
	Limits config.ModelBudget
	Clock  *clock.Clock
}

// Spend takes one call from today's budget, and reports whether one was left. The owner's own calls are free.
func (b Budget) Spend(tx *models.Tx, principal string) (bool, error) {
	if principal == access.OwnerID {
		return true, nil
	}
	today := Day(b.Clock.Now())
	total, err := callsOn(tx, today, "") // the row with no principal is the day's total
	if err != nil {
		return false, err
	}
	own, err := callsOn(tx, today, principal)
	if err != nil {
		return false, err
	}
	if total.Calls >= b.Limits.PerDay || own.Calls >= b.Limits.PerSenderPerDay {
		return false, nil
	}
	total.Calls++
	own.Calls++
	return true, tx.Save([]models.InboxModelCall{total, own}).Error
}

func callsOn(tx *models.Tx, day, principal string) (models.InboxModelCall, error) {
	count := models.InboxModelCall{Day: day, Principal: principal}
	err := tx.Where("day = ? AND principal = ?", day, principal).Limit(1).Find(&count).Error
	return count, err
}
