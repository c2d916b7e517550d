package jobs

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/models"
)

const codeReserve = "quota_reserved"

var errReserve = errors.New("what is left of the quota is kept for waiting calls")

// reachesReserve reports whether a window that is so full leaves no more than the profile keeps.
func reachesReserve(p *profile.Profile, used float64) bool {
	const rounding = 1e-9
	return p.Config.Reserve > 0 && used+float64(p.Config.Reserve) >= 1-rounding
}

// updateReserve brings the gates of the account's reserves into line with its newest report. They are stored so that
// they hold on every node, and after a restart.
func (g *Gates) updateReserve(tx *models.Tx, account string, windows []worker.QuotaWindow) error {
	sharing := g.engine.profiles.Sharing(account)
	reaches := func(used float64) bool {
		return slices.ContainsFunc(sharing, func(p *profile.Profile) bool { return reachesReserve(p, used) })
	}
	if !reaches(1) { // no profile keeps a reserve
		return nil
	}
	for _, window := range windows {
		key := account + " reserve " + window.Name
		if !reaches(window.Used) {
			// A lower figure for the same window is only an older one, so the gate opens for a later window alone.
			laterThan := later(g.engine.clock.Now(), window.ResetsAt.Add(-time.Minute))
			if err := g.open(tx, tx.Where("key = ? AND until < ?", key, models.Stored(laterThan))); err != nil {
				return err
			}
			continue
		}
		until := window.ResetsAt
		if now := g.engine.clock.Now(); !until.After(now) {
			until = now.Add(guessedReset)
		}
		err := tx.Save(&models.Gate{
			Key: key, Account: account, Used: window.Used, Reason: models.HoldReserve, Until: new(models.Stored(until)),
			Message: fmt.Sprintf("%.0f%% of the quota's window \"%s\" is used, and the rest is the profile's reserve. "+
				"Background work goes on when the window resets.", window.Used*100, strings.ReplaceAll(window.Name, "_", " ")),
		}).Error
		if err != nil {
			return err
		}
		tx.AfterCommit(g.engine.sweeper.wake)
	}
	return nil
}

// reserveHold is the hold of an agent that was stopped at the reserve.
func (a *attempt) reserveHold(tx *models.Tx, job *models.Job) (*hold, error) {
	gates, err := a.engine.Gates.load(tx.DB)
	h := &hold{Wait: models.Wait{Reason: models.HoldReserve, Code: codeReserve, Message: "It was stopped at the reserve."}}
	if h.gate = gates.accountGate(a.profile, job.NativeModel, true); h.gate != nil {
		h.Wait = waitFor(h.gate)
	}
	return h, err
}
