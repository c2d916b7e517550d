// Package tasks runs whatever is retried or periodic, on River. A task may run more than once,
// so model jobs, which must not, are the engine's instead.
package tasks

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/switchboard/switchboard/models"
)

const (
	// Timeout bounds one run of a task.
	Timeout = 40 * time.Second
	// rescueAfter is when a task that a crash left running is tried again. It must exceed Timeout.
	rescueAfter = 45 * time.Second
)

// Runner is set up in two steps, because tasks' workers need it in order to add tasks:
// first Handle, Queue and Every; then Open and Start.
type Runner struct {
	config river.Config
	client *river.Client[*sql.Tx]
}

// New returns a Runner with only River's default queue.
func New(log *slog.Logger) *Runner {
	return &Runner{config: river.Config{
		Workers:              river.NewWorkers(),
		Queues:               map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4}},
		FetchCooldown:        5 * time.Millisecond,
		JobTimeout:           Timeout,
		RescueStuckJobsAfter: rescueAfter,
		Logger:               slog.New(warningsOnly{log.Handler()}),
	}}
}

// Handle says how tasks with arguments of type T are done.
func Handle[T river.JobArgs](r *Runner, work func(context.Context, *river.Job[T]) error) {
	river.AddWorker(r.config.Workers, river.WorkFunc(work))
}

// Queue adds a queue with workers of its own, so that slow tasks in it hold up no others.
func (r *Runner) Queue(name string, workers int) {
	r.config.Queues[name] = river.QueueConfig{MaxWorkers: workers}
}

// Every adds a task at start-up and then at each interval. Among several nodes, only River's leader does.
func (r *Runner) Every(interval time.Duration, args river.JobArgs) {
	r.config.PeriodicJobs = append(r.config.PeriodicJobs, river.NewPeriodicJob(
		river.PeriodicInterval(interval),
		func() (river.JobArgs, *river.InsertOpts) { return args, &river.InsertOpts{MaxAttempts: 1} },
		&river.PeriodicJobOpts{RunOnStart: true},
	))
}

// Open connects the Runner to the database. From then on tasks can be added.
func (r *Runner) Open(db *models.DB) (err error) {
	if r.client, err = river.NewClient(db.River(), &r.config); err != nil || db.Shared() {
		return err
	}
	return db.Write(context.Background(), takeOver)
}

// takeOver spares a server that has its database to itself the minute for which River would wait on a crashed one.
func takeOver(tx *models.Tx) error {
	return errors.Join(tx.Exec("DELETE FROM river_leader").Error,
		tx.Exec("UPDATE river_job SET state = 'available' WHERE state = 'running' AND attempt < max_attempts").Error)
}

// Start begins to run tasks, until Stop.
func (r *Runner) Start(ctx context.Context) error { return r.client.Start(context.WithoutCancel(ctx)) }

// Stop lets running tasks finish until ctx ends. Those that it then cancels run again at the next start.
func (r *Runner) Stop(ctx context.Context) error {
	if r.client.Stop(ctx) == nil {
		return nil
	}
	return r.client.StopAndCancel(context.WithoutCancel(ctx))
}

// Add stores a task in the transaction that causes it, and returns its id.
func (r *Runner) Add(tx *models.Tx, args river.JobArgs, options *river.InsertOpts) (int64, error) {
	added, err := r.client.InsertTx(context.Background(), tx.SQL(), args, options)
	if err != nil {
		return 0, err
	}
	return added.Job.ID, nil
}

// warningsOnly drops River's account of its ordinary work.
type warningsOnly struct{ slog.Handler }

func (w warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}
