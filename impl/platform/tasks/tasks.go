// Package tasks runs whatever is retried or periodic, on River. A task may run more than once. Model jobs must not, so
// they are not tasks.
package tasks

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/models"
)

const (
	// Timeout bounds one run of a task.
	Timeout = 40 * time.Second
	// rescueAfter is when a task that a crashed node left running is tried again. It must exceed Timeout.
	rescueAfter = 45 * time.Second
	// keepFinished is short because a task's arguments, such as the text of a notice, may be about something that has
	// been deleted.
	keepFinished = time.Minute
)

// Runner is set up in two steps, because the code that does tasks also needs it to add tasks:
// first Handle, Queue and Every; then Open and Start.
type Runner struct {
	config river.Config
	client *river.Client[*sql.Tx]
	clock  *clock.Clock
}

// New returns a Runner with only River's default queue.
func New(log *slog.Logger, clock *clock.Clock) *Runner {
	return &Runner{clock: clock, config: river.Config{
		Workers:                     river.NewWorkers(),
		Queues:                      map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4}},
		FetchCooldown:               5 * time.Millisecond,
		JobTimeout:                  Timeout,
		RescueStuckJobsAfter:        rescueAfter,
		RetryPolicy:                 retryPolicy{clock},
		CompletedJobRetentionPeriod: keepFinished,
		CancelledJobRetentionPeriod: keepFinished,
		DiscardedJobRetentionPeriod: keepFinished,
		Logger:                      slog.New(warningsOnly{log.Handler()}),
	}}
}

// Handle says how tasks with arguments of type T are done.
func Handle[T river.JobArgs](r *Runner, work func(context.Context, *river.Job[T]) error) {
	HandleWithin(r, Timeout, work)
}

// HandleWithin is Handle with another time limit. If a node dies during such a task, the others wait that long for it.
func HandleWithin[T river.JobArgs](r *Runner, limit time.Duration, work func(context.Context, *river.Job[T]) error) {
	river.AddWorker(r.config.Workers, &worker[T]{limit: limit, work: work})
}

type worker[T river.JobArgs] struct {
	river.WorkerDefaults[T]
	limit time.Duration
	work  func(context.Context, *river.Job[T]) error
}

func (w *worker[T]) Timeout(*river.Job[T]) time.Duration { return w.limit }

func (w *worker[T]) Work(ctx context.Context, task *river.Job[T]) error { return w.work(ctx, task) }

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
	r.client, err = river.NewClient(db.River(), &r.config)
	if err != nil {
		return err
	}
	if db.Shared() {
		return nil
	}
	return db.Write(context.Background(), recoverFromCrash)
}

// recoverFromCrash frees the leadership and the running tasks of this server's last process. It is safe only on a
// database that no other server uses.
//
// River's client has no call for either, so this edits River's tables. Without it, River waits for the old leader's
// term to end (up to 15 seconds) before it starts any delayed task, and a mail that was being sent waits for rescueAfter
// and the next round of the rescuer (up to 75 seconds). A test of this package fails if an upgrade of River breaks it.
func recoverFromCrash(tx *models.Tx) error {
	if err := tx.Exec("DELETE FROM river_leader").Error; err != nil {
		return err
	}
	return tx.Exec("UPDATE river_job SET state = 'available' WHERE state = 'running' AND attempt < max_attempts").Error
}

// Start begins to run tasks, until Stop.
func (r *Runner) Start(ctx context.Context) error {
	if err := r.client.Start(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	go r.followClock(ctx)
	return nil
}

// Stop lets running tasks finish until ctx ends. Those that it then cancels run again at the next start.
func (r *Runner) Stop(ctx context.Context) error {
	if r.client.Stop(ctx) == nil {
		return nil
	}
	return r.client.StopAndCancel(context.WithoutCancel(ctx))
}

// Add stores a task in the transaction that causes it, and returns its id. A ScheduledAt in the options is a time of the
// Runner's clock.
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
