package jobs

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/models"
)

const (
	// MaxAutoResumes is how often a job that keeps meeting a limit is resumed without being asked.
	MaxAutoResumes = 3
	// longestSleep bounds the error when a laptop has slept, during which timers stand still.
	longestSleep = time.Minute
)

// sweepLoop sleeps until the next thing is due. A periodic task would either poll or be late for a lease of seconds.
func (e *Engine) sweepLoop() {
	for {
		moved := e.due.Next()
		var next alarm
		err := e.db.Write(context.Background(), func(tx *models.Tx) (err error) {
			next, err = e.sweep(tx)
			return err
		})
		if err != nil {
			e.log.Error("the sweep of leases and held jobs failed", "cause", err)
			next.at = time.Now().Add(time.Second)
		}
		select {
		case <-time.After(time.Until(next.at)):
		case <-moved:
		case <-e.closed:
			return
		}
	}
}

// alarm finds the earliest of the times that have not come yet.
type alarm struct{ now, at time.Time }

// passed reports whether t has come, and otherwise remembers to wake for it.
func (a *alarm) passed(t time.Time) bool {
	if t.After(a.now) && t.Before(a.at) {
		a.at = t
	}
	return !t.After(a.now)
}

// sweep does whatever has come due, and says when to look again.
func (e *Engine) sweep(tx *models.Tx) (alarm, error) {
	next := alarm{now: time.Now(), at: time.Now().Add(longestSleep)}
	if e.db.Shared() {
		next.at = next.now.Add(models.RenewEvery)
		if err := e.sweepNodes(tx); err != nil {
			return next, err
		}
	}
	tx.Finally(&next, e.dispatch) // every node sweeps, so this one has no news for the others
	if err := e.sweepHosts(tx, &next); err != nil {
		return next, err
	}
	closed, err := loadGates(tx.DB)
	if err != nil {
		return next, err
	}
	for _, gate := range closed {
		if gate.Until != nil {
			next.passed(gate.Until.Add(resetMargin))
		}
	}
	held := tx.Where("status = ? AND background AND hold <> '' AND retry_at IS NOT NULL AND auto_resumes < ?",
		models.JobPaused, MaxAutoResumes)
	err = each(held, func(job *models.Job) error {
		if !next.passed(job.RetryAt.Add(resetMargin)) {
			return nil
		}
		if job.Hold != models.HoldSignIn { // trying a lapsed sign-in costs no quota
			job.AutoResumes++
		}
		return e.move(tx, job, TriggerResume)
	})
	return next, err
}
