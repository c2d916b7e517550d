package jobs

import (
	"context"
	"net/http"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

const (
	// schedulerGate is the key of the operator's pause. Every other gate's key is an account.
	schedulerGate = "scheduler"
	// resetMargin keeps background jobs from starting before the provider's clock has reached the reset too.
	resetMargin = 5 * time.Second
)

// gates holds every gate by key. One whose time has passed holds nothing back.
type gates map[string]*models.Gate

func loadGates(db *gorm.DB) (gates, error) {
	var rows []*models.Gate
	err := db.Find(&rows).Error
	byKey := make(gates, len(rows))
	for _, gate := range rows {
		byKey[gate.Key] = gate
	}
	return byKey, err
}

// holdBack returns the gate that keeps a job from starting, or nil.
// A lapsed sign-in never stops a waiting call, which is how we learn that the user has signed in again.
func (g gates) holdBack(p *profile.Profile, background bool) *models.Gate {
	if paused := g[schedulerGate]; paused != nil || p == nil {
		return paused
	}
	switch gate := g[p.Account]; {
	case gate == nil:
	case background && time.Until(*gate.Until) > -resetMargin:
		return gate
	case gate.Reason == models.HoldQuota && time.Until(*gate.Until) > 0:
		return gate
	}
	return nil
}

// admitCall refuses a waiting call that could not start, before any job is made for it.
func (e *Engine) admitCall(tx *models.Tx, p *profile.Profile) error {
	if e.draining() {
		return refusalOf(&models.Job{ErrorCode: codeStopping, Error: messageStopping})
	}
	if !e.mayStart() {
		return problem.New(http.StatusServiceUnavailable, "node_not_ready",
			"This node holds no lease on its name just now. Try again in a moment.")
	}
	closed, err := loadGates(tx.DB)
	switch gate := closed.holdBack(p, false); {
	case err != nil || gate == nil:
		return err
	case gate.Key == schedulerGate:
		return problem.New(http.StatusServiceUnavailable, "scheduler_paused",
			"%s Try again later, or use bridge.background to queue the job.", gate.Message)
	default:
		return refusalOf(&models.Job{ErrorCode: string(turn.FailQuota), Error: gate.Message, RetryAt: gate.Until})
	}
}

func (e *Engine) closeGate(tx *models.Tx, gate models.Gate) error {
	before, err := loadGates(tx.DB)
	if err != nil {
		return err
	}
	if err := tx.Save(&gate).Error; err != nil {
		return err
	}
	tx.AfterCommit(e.due.Send)

	old := before[gate.Key]
	sameOutage := old != nil && old.Reason == gate.Reason && (gate.Reason == models.HoldSignIn || time.Until(*old.Until) > 0)
	for i := 0; !sameOutage && i < len(e.gateHooks); i++ {
		if err := e.gateHooks[i](tx, gate); err != nil {
			return err
		}
	}
	if gate.Reason != models.HoldQuota {
		return nil
	}
	// Callers who are waiting in the queue should hear now, not at their deadline.
	return each(tx.Where(isQueued+" AND NOT background AND profile IN ?", e.profiles.Sharing(gate.Key).Names()),
		func(job *models.Job) error {
			job.Hold, job.RetryAt, job.ErrorCode, job.Error = gate.Reason, gate.Until, string(turn.FailQuota), gate.Message
			return e.move(tx, job, TriggerHold)
		})
}

// openSignInGate takes an answer as proof that the account's sign-in works.
func (e *Engine) openSignInGate(tx *models.Tx, account string) error {
	return e.openGates(tx, tx.Where("key = ? AND reason = ?", account, models.HoldSignIn))
}

// openGates removes the chosen gates, and resumes the background jobs that they held.
func (e *Engine) openGates(tx *models.Tx, chosen *gorm.DB) error {
	opened, err := loadGates(chosen)
	if err != nil {
		return err
	}
	for _, gate := range opened {
		if err := tx.Delete(gate).Error; err != nil {
			return err
		}
		e.dispatchLater(tx)
		held := tx.Where("status = ? AND background AND hold = ? AND profile IN ?", models.JobPaused, gate.Reason,
			e.profiles.Sharing(gate.Key).Names())
		if err := each(held, func(job *models.Job) error { return e.move(tx, job, TriggerResume) }); err != nil {
			return err
		}
	}
	return nil
}

// PauseScheduler starts no more jobs until ResumeScheduler, even after a restart.
func (e *Engine) PauseScheduler(ctx context.Context) error {
	return e.db.Write(ctx, func(tx *models.Tx) error {
		return tx.Save(&models.Gate{
			Key: schedulerGate, Reason: models.HoldOperator, Message: "The owner has paused the scheduler.",
		}).Error
	})
}

// ResumeScheduler ends the operator's pause and any hold on a lapsed sign-in and, if asked, the quota gates.
func (e *Engine) ResumeScheduler(ctx context.Context, quotaToo bool) error {
	return e.db.Write(ctx, func(tx *models.Tx) error {
		return e.openGates(tx, tx.Where("reason <> ? OR ?", models.HoldQuota, quotaToo))
	})
}

// Scheduler is what holds jobs back.
type Scheduler struct {
	Paused bool
	// Gates are the accounts whose quota is used up or whose sign-in has lapsed, the soonest to open first.
	Gates []models.Gate
}

// Scheduler returns what holds jobs back now.
func (e *Engine) Scheduler(ctx context.Context) (state Scheduler, err error) {
	var all []models.Gate
	err = e.db.Read(ctx).Order("until").Find(&all).Error
	for _, gate := range all {
		if gate.Key == schedulerGate {
			state.Paused = true
		} else if gate.Reason == models.HoldSignIn || time.Until(*gate.Until) > 0 {
			state.Gates = append(state.Gates, gate)
		}
	}
	return state, err
}
