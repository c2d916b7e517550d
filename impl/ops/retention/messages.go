package retention

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/models"
)

const (
	// cancelWait is how long the request that deletes a message waits for its jobs to stop, so as to delete them too.
	cancelWait = 5 * time.Second
	// discardInterval is how often a task looks whether a job that is to be deleted has ended.
	discardInterval = 5 * time.Second
)

// DeleteMessage deletes a message, with the jobs and runs that were given its text. It cancels those that are still
// working on it.
func (r *Retention) DeleteMessage(ctx context.Context, id string) error {
	var stopping []inbox.Work
	err := deleteForGood(ctx, r.DB, func(tx *models.Tx) (err error) {
		if _, err := messages.Get(tx.Select("id"), id); err != nil {
			return err
		}
		stopping, err = r.deleteMessages(tx, []string{id})
		return err
	})
	if err != nil {
		return err
	}
	// The message is gone, and each job has a task that deletes it. This only saves the wait for that task.
	ctx, cancel := context.WithTimeout(ctx, cancelWait)
	defer cancel()
	for _, work := range stopping {
		for r.discard(ctx, discardTask{Work: work, Cancel: true}) != nil && ctx.Err() == nil {
			r.Clock.Sleep(ctx, 50*time.Millisecond)
		}
	}
	return nil
}

// deleteMessages returns the messages' own work that has not ended. A task deletes that once it has.
func (r *Retention) deleteMessages(tx *models.Tx, ids []string) (stopping []inbox.Work, err error) {
	copies, err := messages.Delete(tx, ids)
	if err != nil {
		return nil, err
	}
	for _, work := range slices.Concat(copies.Own, copies.Quoting) {
		gone, err := deleteIfEnded(tx, work)
		if err != nil {
			return nil, err
		}
		if gone {
			continue
		}
		own := slices.Contains(copies.Own, work) // the draft for another message may finish first
		if own {
			stopping = append(stopping, work)
		}
		options := &river.InsertOpts{ScheduledAt: r.Clock.Now().Add(discardInterval)}
		if _, err := r.Tasks.Add(tx, discardTask{Work: work, Cancel: own}, options); err != nil {
			return nil, err
		}
	}
	return stopping, tx.RequestErasure(true)
}

// deleteIfEnded reports whether nothing is left to do for a job or run. It leaves a run whose worktree holds work.
func deleteIfEnded(tx *models.Tx, work inbox.Work) (gone bool, err error) {
	table, id, remove := tx.Model(&models.Job{}), work.JobID, deleteJobs
	if work.RunID != "" {
		endedWithWork := models.EndedStatuses.SQL() + " AND " + runHoldsWork
		table, id, remove = tx.Model(&models.WorkflowRun{}).Where("NOT ("+endedWithWork+")"), work.RunID, deleteRuns
	}
	var statuses []models.JobStatus
	if err := table.Where("id = ?", id).Pluck("status", &statuses).Error; err != nil {
		return false, err
	}
	switch {
	case len(statuses) == 0:
		return true, nil
	case statuses[0].Ended():
		return true, remove(tx, []string{id})
	default:
		return false, nil
	}
}

// discardTask deletes a job or run that holds a deleted message's text, once it has ended.
type discardTask struct {
	Work   inbox.Work `json:"work"`
	Cancel bool       `json:"cancel"`
}

func (discardTask) Kind() string { return "discard_work" }

var errStillWorking = errors.New("the job has not ended")

func (r *Retention) runDiscardTask(ctx context.Context, task *river.Job[discardTask]) error {
	err := r.discard(ctx, task.Args)
	if errors.Is(err, errStillWorking) {
		return river.JobSnooze(discardInterval)
	}
	return err
}

func (r *Retention) discard(ctx context.Context, task discardTask) error {
	if task.Cancel {
		if err := r.Cancel(ctx, task.Work); err != nil {
			return err
		}
	}
	return deleteForGood(ctx, r.DB, func(tx *models.Tx) error {
		gone, err := deleteIfEnded(tx, task.Work)
		if err == nil && !gone {
			return errStillWorking
		}
		return err
	})
}
