// Package jobs runs jobs. The database is the only truth about them: every change is a transaction that also records
// it, and starts whatever it has made room for. Memory holds only what cannot outlive the process, which is the attempts
// under way and the callers who wait for them.
//
// The Engine takes new jobs and changes their status. Its parts each have one duty: the Store reads jobs, the Gates hold
// them back, the Hosts give channel jobs to interactive sessions, the Approvals put an agent's requests to people, the
// dispatcher chooses the job to start, an attempt runs it, the sweeper does what has come due, and the node keeps this
// server's place among several.
package jobs

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/usage"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

// The topics on which nodes tell each other of changes.
const (
	topicJob   models.Topic = "job" // by id
	topicQueue models.Topic = "queue"
)

// Engine is the job queue and its state machine.
type Engine struct {
	Store      Store
	Statistics *Statistics
	Gates      *Gates
	Hosts      Hosts
	Approvals  *Approvals
	Budgets    *usage.Budgets

	db         *models.DB
	journal    *journal.Journal
	profiles   profile.Set
	cfg        config.Config
	clock      *clock.Clock
	log        *slog.Logger
	supervisor *process.Supervisor

	dispatcher *dispatcher
	sweeper    *sweeper
	node       *node
	attempts   attemptTable
	calls      callTable
	// busyWork holds the workKey of each job whose work is being merged, deleted or reopened. It must not start meanwhile.
	busyWork sync.Map

	hooks []func(*models.Tx, Change) error
	// changed is signalled by job id.
	changed wake.Signals

	// open is false before Start and after Drain, when no attempt may begin.
	open atomic.Bool
	// alive ends at Close, which then waits for the goroutines in running.
	alive   context.Context
	end     context.CancelFunc
	running sync.WaitGroup
}

// Parts is what an Engine is made from.
type Parts struct {
	DB       *models.DB
	Journal  *journal.Journal
	Profiles profile.Set
	Config   config.Config
	Clock    *clock.Clock
	Log      *slog.Logger
	// Supervisor runs the set-up commands of worktrees.
	Supervisor *process.Supervisor
}

// New returns an engine that takes jobs, and runs none until Start.
func New(parts Parts) *Engine {
	e := &Engine{
		Store: Store{DB: parts.DB}, Statistics: newStatistics(parts.DB),
		db: parts.DB, journal: parts.Journal, profiles: parts.Profiles, cfg: parts.Config, clock: parts.Clock,
		log: parts.Log, supervisor: parts.Supervisor,
	}
	e.alive, e.end = context.WithCancel(context.Background())
	e.Gates = &Gates{engine: e}
	e.Approvals = &Approvals{engine: e}
	e.Budgets = &usage.Budgets{Clock: parts.Clock}
	e.Hosts = Hosts{engine: e}
	e.dispatcher = &dispatcher{engine: e, lastServed: map[string]uint64{}}
	e.sweeper = &sweeper{engine: e}
	e.node = newNode(e)
	return e
}

// Change is a job's move to the status that it now has.
type Change struct {
	Job     *models.Job
	Trigger Trigger
}

// OnChange adds a hook that runs inside the transaction of every change of status. An error from it undoes the change.
// Hooks are added before Start.
func (e *Engine) OnChange(hook func(*models.Tx, Change) error) { e.hooks = append(e.hooks, hook) }

// Start puts right what the last stop or crash left, and begins to run jobs.
func (e *Engine) Start(ctx context.Context) error {
	left, _ := os.ReadDir(e.snapshotsFolder()) // it is made by the first agent job
	err := e.db.Write(ctx, func(tx *models.Tx) error {
		if err := e.node.join(tx); err != nil {
			return err
		}
		e.open.Store(true)
		e.dispatcher.runAtEnd(tx)
		return e.node.recover(tx)
	})
	if err != nil {
		return err
	}
	e.running.Go(e.sweeper.run)
	e.running.Go(func() { e.recordLeftSnapshots(left) })
	return nil
}

// Drain starts no more jobs, and pauses the background ones until the next Start. Waiting calls that are running go on.
func (e *Engine) Drain(ctx context.Context) error {
	e.open.Store(false)
	// Writes are in order, so by the end of this one every attempt that was claimed has begun.
	err := e.db.Write(ctx, e.node.cancelOwnCalls)
	for _, a := range e.attempts.all() {
		if a.job.Background {
			a.stop(errShutdown)
		}
	}
	return err
}

// Close stops the attempts that Drain left, and returns when each has recorded its end.
func (e *Engine) Close() {
	e.open.Store(false)
	e.end()
	for _, a := range e.attempts.all() {
		a.stop(errShutdown)
	}
	e.running.Wait()
	e.node.leave()
}

// Node is the name of this server among several. It is empty on SQLite.
func (e *Engine) Node() string { return e.node.name }
