package jobs

import (
	"context"
	"time"

	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

// longestSleep bounds how late a sweep is after a laptop has slept, during which timers stand still.
const longestSleep = time.Minute

// sweeper does what time makes due: it renews and ends leases, and resumes held jobs. It sleeps until the next such
// time. A periodic task would either poll, or be late for a lease of seconds.
type sweeper struct {
	engine *Engine
	woken  wake.Signal
}

// wake asks for a sweep now, because something may have come due sooner than the sweeper knows.
func (s *sweeper) wake() { s.woken.Send() }

func (s *sweeper) run() {
	e := s.engine
	for e.alive.Err() == nil {
		woken := s.woken.Next()
		next, err := s.sweep()
		if err != nil {
			e.log.Error("the sweep of leases and held jobs failed", "cause", err)
			next = e.clock.Now().Add(time.Second)
		}
		sleep, cancel := e.clock.WithDeadline(e.alive, next, nil)
		select {
		case <-sleep.Done():
		case <-woken:
		}
		cancel()
	}
}

// alarm finds the earliest of the times that have not come yet.
type alarm struct{ now, next time.Time }

// due reports whether t has come. If it has not, the alarm is set to go off by then.
func (a *alarm) due(t time.Time) bool {
	if !t.After(a.now) {
		return true
	}
	if t.Before(a.next) {
		a.next = t
	}
	return false
}

// sweep does whatever has come due, and says when to look again.
func (s *sweeper) sweep() (time.Time, error) {
	e := s.engine
	now := e.clock.Now()
	timer := &alarm{now: now, next: now.Add(longestSleep)}
	if e.db.Shared() {
		timer.next = now.Add(models.RenewEvery)
		// The lease has a write of its own, so that no failure of the work below can undo its renewal.
		if err := e.db.Write(context.Background(), e.node.renewLease); err != nil {
			return now, err
		}
	}
	err := e.db.Write(context.Background(), func(tx *models.Tx) error {
		tx.Finally(s, e.dispatcher.run) // every node sweeps, so the others need not be told of what is left
		if err := e.node.sweep(tx); err != nil {
			return err
		}
		if err := e.Hosts.sweep(tx, timer); err != nil {
			return err
		}
		if err := e.Approvals.expireSteps(tx, timer); err != nil {
			return err
		}
		return s.resumeHeldJobs(tx, timer)
	})
	return timer.next, err
}

func (s *sweeper) resumeHeldJobs(tx *models.Tx, timer *alarm) error {
	e := s.engine
	set, err := e.Gates.load(tx.DB)
	if err != nil {
		return err
	}
	for _, gate := range set.gates {
		if gate.Until != nil {
			timer.due(gate.Until.Add(resetMargin)) // queued jobs may start then
		}
	}

	var held []*models.Job
	err = tx.Select("id", "profile", "native_model", "route", "execution", "hold", "retry_at").Order("id").
		Find(&held, isPaused+" AND background AND hold NOT IN ('', ?)", models.HoldShutdown).Error
	if err != nil {
		return err
	}
	for _, brief := range held {
		if !s.holdIsOver(brief, set, timer) {
			continue
		}
		job, err := load(tx.DB, brief.ID)
		if err != nil {
			return err
		}
		job.AutoResumes++
		if err := e.move(tx, job, TriggerResume); err != nil {
			return err
		}
	}
	return nil
}

func (s *sweeper) holdIsOver(job *models.Job, set gateSet, timer *alarm) bool {
	if !heldByGate(job) {
		return job.RetryAt != nil && timer.due(*job.RetryAt)
	}
	// A quota holds a job only while a gate does. A change of configuration, such as allow_overage, can end that early.
	if s.engine.profiles.Named(job.Profile) != nil {
		onceQueued := routingOf(job)
		onceQueued.Route, onceQueued.Background = job.Route.Without(models.TroubleHeld), true
		open, _ := set.chooseUntroubled(onceQueued)
		return open.Profile != ""
	}
	return job.RetryAt != nil && timer.due(job.RetryAt.Add(resetMargin))
}
