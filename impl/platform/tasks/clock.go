package tasks

import (
	"context"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/switchboard/switchboard/impl/platform/clock"
)

// River goes by the system's time. This file makes tasks follow a clock that has been advanced, as tests do. While the
// two agree, it changes nothing.

// lead is how far the clock is ahead of the system's time.
func lead(c *clock.Clock) time.Duration { return time.Until(c.Now()).Round(time.Second) }

// retryPolicy is River's default policy, counted from the clock's present.
type retryPolicy struct{ clock *clock.Clock }

func (p retryPolicy) NextRetry(task *rivertype.JobRow) time.Time {
	return new(river.DefaultClientRetryPolicy).NextRetry(task).Add(lead(p.clock))
}

// followClock starts the tasks that are due by the clock, until ctx ends.
func (r *Runner) followClock(ctx context.Context) {
	for r.clock.Sleep(ctx, time.Second) {
		if lead(r.clock) > 0 {
			_ = r.startDueTasks(ctx) // the next round tries again
		}
	}
}

func (r *Runner) startDueTasks(ctx context.Context) error {
	waiting, err := r.client.JobList(ctx, river.NewJobListParams().
		States(rivertype.JobStateScheduled, rivertype.JobStateRetryable, rivertype.JobStateAvailable).
		OrderBy(river.JobListOrderByScheduledAt, river.SortOrderAsc).
		First(1000))
	if err != nil {
		return err
	}
	for _, task := range waiting.Jobs {
		if time.Until(task.ScheduledAt) <= 0 && task.State == rivertype.JobStateAvailable {
			continue // River is about to start it
		}
		if r.clock.Until(task.ScheduledAt) > 0 {
			break
		}
		if _, err := r.client.JobRetry(ctx, task.ID); err != nil {
			return err
		}
	}
	return nil
}
