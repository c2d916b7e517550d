// Package jobs runs jobs. The database is the only truth about them: every change is a transaction that also
// records it, and starts whatever it has made room for. Memory holds only what cannot outlive the process:
// the attempts under way, and the callers who wait for them.
package jobs

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

const (
	topicJob   models.Topic = "job" // by id
	topicQueue models.Topic = "queue"
)

// Engine is the job queue and its state machine.
type Engine struct {
	db       *models.DB
	journal  *journal.Journal
	profiles profile.Set
	cfg      config.Config
	log      *slog.Logger
	node     string

	changeHooks []func(*models.Tx, Change) error
	gateHooks   []func(*models.Tx, models.Gate) error

	changed wake.Signals // by job id
	due     wake.Signal  // a time that the sweeper sleeps until may have moved
	closed  chan struct{}
	busy    sync.WaitGroup
	// full says that the last dispatch left no slot free.
	full atomic.Bool
	// lapse stops every attempt when the node's lease ends.
	lapse *time.Timer

	mu sync.Mutex
	// open is false before Start and after Drain, when no attempt may begin.
	open        bool
	leasedUntil time.Time
	attempts    map[string]*attempt // by job id
	calls       map[string]*call    // by job id
	// served is the turn in which each principal last had a job started.
	served map[string]uint64
	turn   uint64
}

// New returns an engine that takes jobs, and runs none until Start.
func New(db *models.DB, j *journal.Journal, profiles profile.Set, cfg config.Config, log *slog.Logger) *Engine {
	e := &Engine{
		db: db, journal: j, profiles: profiles, cfg: cfg, log: log, node: cfg.NodeName(),
		closed:   make(chan struct{}),
		attempts: map[string]*attempt{},
		calls:    map[string]*call{},
		served:   map[string]uint64{},
	}
	e.lapse = time.AfterFunc(models.LeaseTime, func() { e.stopAttempts(errLeaseLost, func(*attempt) bool { return true }) })
	e.lapse.Stop()
	db.Listen(topicJob, e.hearOfJob)
	db.Listen(topicQueue, e.hearOfQueue)
	return e
}

// Change is a job's move to the status that it now has.
type Change struct {
	Job     *models.Job
	Trigger Trigger
}

// OnChange adds a hook that runs inside the transaction of every change of status; an error undoes the change.
// Hooks are added before Start.
func (e *Engine) OnChange(hook func(*models.Tx, Change) error) {
	e.changeHooks = append(e.changeHooks, hook)
}

// OnGate adds a hook that runs inside the transaction that finds a quota used up or a sign-in lapsed, once for each outage.
func (e *Engine) OnGate(hook func(*models.Tx, models.Gate) error) {
	e.gateHooks = append(e.gateHooks, hook)
}

// Start puts right what the last stop or crash left, and begins to run jobs.
func (e *Engine) Start(ctx context.Context) error {
	err := e.db.Write(ctx, func(tx *models.Tx) error {
		if e.db.Shared() { // whoever holds the name is this node's last process
			if err := tx.BreakLease(nodeLease + e.node); err != nil {
				return err
			}
			if _, err := e.renewLease(tx); err != nil {
				return err
			}
		}
		e.setOpen(true)
		e.dispatchLater(tx)
		return e.recover(tx)
	})
	if err == nil {
		e.busy.Go(e.sweepLoop)
	}
	return err
}

// recover never runs an interrupted job again: its tools may have had effects.
// A channel job lives in its host, and is left to that host's lease.
func (e *Engine) recover(tx *models.Tx) error {
	err := each(tx.Where(isLive+" AND execution <> ? AND node = ?", models.ExecutionChannel, e.node),
		func(job *models.Job) error {
			return e.interrupt(tx, job, "The server ended while this job was running. Check what it did, then retry it.")
		})
	if err != nil {
		return err
	}
	if err := e.dismissOwnCalls(tx); err != nil {
		return err
	}
	return e.resumeAfterShutdown(tx)
}

// resumeAfterShutdown takes up the jobs that this node paused when it stopped, and those of others that need nothing of
// theirs.
func (e *Engine) resumeAfterShutdown(tx *models.Tx) error {
	if e.draining() {
		return nil
	}
	return each(tx.Where("status = ? AND hold = ?", models.JobPaused, models.HoldShutdown), func(job *models.Job) error {
		if job.Node != e.node && job.Execution == models.ExecutionAgent {
			return nil
		}
		return e.move(tx, job, TriggerResume)
	})
}

func (e *Engine) dismissOwnCalls(tx *models.Tx) error {
	return e.dismissCalls(tx, tx.Where("node = ?", e.node))
}

// dismissCalls cancels the chosen waiting calls that have not started.
func (e *Engine) dismissCalls(tx *models.Tx, chosen *gorm.DB) error {
	return each(chosen.Where(isQueued+" AND NOT background"), func(job *models.Job) error {
		job.ErrorCode, job.Error = codeStopping, messageStopping
		return e.move(tx, job, TriggerCancel)
	})
}

// Drain starts no more jobs, and pauses the background ones until the next Start. Waiting calls that are running go on.
func (e *Engine) Drain(ctx context.Context) error {
	e.setOpen(false)
	// Writes are in order, so by the end of this one every attempt that was claimed has begun.
	err := e.db.Write(ctx, e.dismissOwnCalls)
	e.stopAttempts(errShutdown, func(a *attempt) bool { return a.job.Background })
	return err
}

// Close stops the attempts that Drain left, and returns when each has recorded its end.
func (e *Engine) Close() {
	close(e.closed)
	e.stopAttempts(errShutdown, func(*attempt) bool { return true })
	e.busy.Wait()
	if e.lapse.Stop() {
		_ = e.db.ReturnLease(nodeLease + e.node) // it ends by itself too
	}
}

func (e *Engine) stopAttempts(cause error, chosen func(*attempt) bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, a := range e.attempts {
		if chosen(a) {
			a.stop(cause)
		}
	}
}

func (e *Engine) setOpen(open bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.open = open
}

func (e *Engine) draining() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return !e.open
}

func (e *Engine) mayStart() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.open && e.leased()
}
