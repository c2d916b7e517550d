package jobs

import (
	"context"
	"net/http"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

const (
	// schedulerKey is the key of the gate that the owner closes by pausing the scheduler.
	schedulerKey = "scheduler"
	// resetMargin keeps background jobs from starting before the provider's clock has reached a reset too.
	resetMargin = 5 * time.Second
)

// Gates holds back the jobs that would meet a used-up quota or a lapsed sign-in, and all jobs while the owner has paused
// the scheduler.
type Gates struct {
	engine *Engine
	hooks  []func(*models.Tx, models.Gate) error
}

// OnClose adds a hook that runs inside the transaction that finds a quota used up or a sign-in lapsed, once for each
// outage. Hooks are added before the engine starts.
func (g *Gates) OnClose(hook func(*models.Tx, models.Gate) error) { g.hooks = append(g.hooks, hook) }

// gateSet is the stored gates at one moment, in the order of their keys.
type gateSet struct {
	now      time.Time
	gates    []models.Gate
	profiles profile.Set
}

func (g *Gates) load(db *gorm.DB) (gateSet, error) {
	set := gateSet{now: g.engine.clock.Now(), profiles: g.engine.profiles}
	err := db.Order("key").Find(&set.gates).Error
	return set, err
}

func (s gateSet) find(key string) *models.Gate {
	if i := slices.IndexFunc(s.gates, func(gate models.Gate) bool { return gate.Key == key }); i >= 0 {
		return &s.gates[i]
	}
	return nil
}

// signedOut reports whether a profile's sign-in was found lapsed a short while ago.
func (s gateSet) signedOut(p *profile.Profile) bool {
	return slices.ContainsFunc(s.gates, func(gate models.Gate) bool {
		return gate.Reason == models.HoldSignIn && covers(&gate, p, "") && s.isClosed(&gate, true)
	})
}

// accountGate returns the gate that keeps a job from starting on a profile, or nil. Of several gates, it returns the last
// to open. The profile is nil if it is no longer configured.
func (s gateSet) accountGate(p *profile.Profile, nativeModel string, background bool) (last *models.Gate) {
	for i := range s.gates {
		gate := &s.gates[i]
		if !covers(gate, p, nativeModel) || !s.isClosed(gate, background) {
			continue
		}
		if gate.Until == nil {
			return gate
		}
		if last == nil || gate.Until.After(*last.Until) {
			last = gate
		}
	}
	return last
}

func (s gateSet) isClosed(gate *models.Gate, background bool) bool {
	switch {
	case gate.Until == nil:
		return true
	case background:
		return gate.Until.Add(resetMargin).After(s.now)
	default:
		// A lapsed sign-in never stops a waiting call, which is how we learn that the user has signed in again.
		return gate.Reason == models.HoldQuota && gate.Until.After(s.now)
	}
}

// Reaches reports whether a gate holds back any of a profile's jobs.
func Reaches(gate *models.Gate, p *profile.Profile) bool {
	if gate.Overage && p.Config.AllowOverage || gate.Reason == models.HoldReserve && !reachesReserve(p, gate.Used) {
		return false
	}
	return gate.Account == p.Account
}

func covers(gate *models.Gate, p *profile.Profile, nativeModel string) bool {
	if p == nil || !Reaches(gate, p) {
		return false
	}
	return !gate.OneModel || gate.Model == modelOn(p, nativeModel)
}

// admitCall refuses a waiting call that could not start, before any job is made for it.
func (g *Gates) admitCall(tx *models.Tx, call routing) error {
	e := g.engine
	if !e.open.Load() {
		return refusal(codeStopping, messageStopping)
	}
	if err := e.CheckLease(); err != nil {
		return err
	}
	set, err := g.load(tx.DB)
	if err != nil {
		return err
	}
	if paused := set.find(schedulerKey); paused != nil {
		return problem.New(http.StatusServiceUnavailable, "scheduler_paused",
			"%s Try again later, or use bridge.background to queue the job.", paused.Message)
	}
	if _, gate := set.choose(call); gate != nil {
		return refusalOf(&models.Job{ErrorCode: string(turn.FailQuota), Error: gate.Message, RetryAt: gate.Until}, set.now)
	}
	return nil
}

func (g *Gates) close(tx *models.Tx, gate models.Gate) error {
	e := g.engine
	before, err := g.load(tx.DB)
	if err != nil {
		return err
	}
	if err := tx.Save(&gate).Error; err != nil {
		return err
	}
	tx.AfterCommit(e.sweeper.wake)

	old := before.find(gate.Key)
	sameOutage := old != nil && (gate.Reason == models.HoldSignIn || before.isClosed(old, false))
	if !sameOutage {
		for _, hook := range g.hooks {
			if err := hook(tx, gate); err != nil {
				return err
			}
		}
	}
	if gate.Reason != models.HoldQuota {
		return nil
	}
	// Callers who are waiting in the queue should hear now, not at their deadline.
	after, err := g.load(tx.DB)
	if err != nil {
		return err
	}
	return each(tx.Where(isQueued+" AND NOT background"), func(job *models.Job) error {
		_, holding := after.choose(routingOf(job))
		if holding == nil {
			return nil
		}
		applyWait(job, waitFor(holding))
		return e.move(tx, job, TriggerHold)
	})
}

func (g *Gates) openSignIn(tx *models.Tx, account string) error {
	return g.open(tx, tx.Where("account = ? AND reason = ?", account, models.HoldSignIn))
}

// open removes the chosen gates, and resumes the background jobs that they held.
func (g *Gates) open(tx *models.Tx, chosen *gorm.DB) error {
	e := g.engine
	opened, err := g.load(chosen)
	if err != nil {
		return err
	}
	for _, gate := range opened.gates {
		if err := tx.Delete(&gate).Error; err != nil {
			return err
		}
		e.dispatcher.runAtEnd(tx)
		tx.AfterCommit(e.sweeper.wake) // a job that is held on another profile may have this one on its route
		err := each(tx.Where(isPaused+" AND background AND hold = ?", gate.Reason), func(job *models.Job) error {
			if !covers(&gate, e.profiles.Named(job.Profile), job.NativeModel) {
				return nil
			}
			return e.move(tx, job, TriggerResume)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// PauseScheduler starts no more jobs until ResumeScheduler, even after a restart.
func (g *Gates) PauseScheduler(ctx context.Context) error {
	gate := models.Gate{Key: schedulerKey, Reason: models.HoldOperator, Message: "The owner has paused the scheduler."}
	return g.engine.db.Write(ctx, func(tx *models.Tx) error { return tx.Save(&gate).Error })
}

// ResumeScheduler ends the owner's pause and any hold on a lapsed sign-in and, if asked, opens the gates of quotas
// and reserves.
func (g *Gates) ResumeScheduler(ctx context.Context, quotaToo bool) error {
	return g.engine.db.Write(ctx, func(tx *models.Tx) error {
		return g.open(tx, tx.Where("reason NOT IN (?, ?) OR ?", models.HoldQuota, models.HoldReserve, quotaToo))
	})
}

// Scheduler is what holds jobs back.
type Scheduler struct {
	Paused bool
	// Gates are those of used-up quotas, reserves and lapsed sign-ins.
	Gates []models.Gate
}

// Scheduler returns what holds jobs back now.
func (g *Gates) Scheduler(ctx context.Context) (state Scheduler, err error) {
	set, err := g.load(g.engine.db.Read(ctx))
	for _, gate := range set.gates {
		if gate.Key == schedulerKey {
			state.Paused = true
		} else if gate.Reason == models.HoldSignIn || set.isClosed(&gate, gate.Reason == models.HoldReserve) {
			state.Gates = append(state.Gates, gate)
		}
	}
	return state, err
}
