package inbox

import (
	"context"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// Bridge is all that the inbox asks of the other half. Its work runs as the principal "inbox".
type Bridge interface {
	// Ask waits for a profile's answer in inference mode. It names its job even if that fails.
	Ask(ctx context.Context, profile string, request turn.Request) (answer, jobID string, err error)
	// Start begins a handler's work in the background, or refuses with a problem.Error. Its end is reported to Drafted.
	Start(tx *models.Tx, handler models.InboxHandler, request turn.Request, input func(name string) string) (Work, error)
	// Inspect refuses a handler that could not start, and returns the inputs of its workflow.
	Inspect(ctx context.Context, handler models.InboxHandler) (inputs []string, err error)
	// Personal reports whether a profile's CLI may add something of its user's to a prompt.
	Personal(profile string) bool
}

// Work is the job or the workflow run that writes a draft.
type Work struct{ JobID, RunID string }

// mayUseModels is false for strangers, unless the owner has said otherwise.
func (c *catalog) mayUseModels(principal string) bool {
	return !selfRegistered(principal) || c.settings.Registration.AllowModels
}

// spend takes one model call from today's budget, or reports that there is none. The owner's own calls are free.
func (in *Inbox) spend(tx *models.Tx, c *catalog, principal string) (bool, error) {
	if principal == access.OwnerID {
		return true, nil
	}
	if !c.mayUseModels(principal) {
		return false, nil
	}
	// The row with no principal is the day's total.
	today := Day(models.Now())
	counts := []models.InboxModelCall{{Day: today}, {Day: today, Principal: principal}}
	for i, limit := range []int{in.Config.ModelCalls.PerDay, in.Config.ModelCalls.PerSenderPerDay} {
		err := tx.Where("day = ? AND principal = ?", today, counts[i].Principal).Limit(1).Find(&counts[i]).Error
		if counts[i].Calls++; err != nil || counts[i].Calls > limit {
			return false, err
		}
	}
	return true, tx.Save(&counts).Error
}
