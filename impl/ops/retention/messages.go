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
	// worktreeInterval is how often it looks whether the owner has kept or discarded the work of a run.
	worktreeInterval = time.Minute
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
		for errors.Is(r.discard(ctx, discardTask{Work: work, Cancel: true}), errStillWorking) && ctx.Err() == nil {
			r.Clock.Sleep(ctx, 50*time.Millisecond)
		}
	}
	return nil
}

// deleteMessages returns the messages' own work that cannot be deleted yet. A task deletes that once it can.
func (r *Retention) deleteMessages(tx *models.Tx, ids []string) (stopping []inbox.Work, err error) {
	copies, err := messages.Delete(tx, ids)
	if err != nil {
		return nil, err
	}
	for _, work := range slices.Concat(copies.Own, copies.Quoting) {
		err := deleteWork(tx, work)
		if err == nil {
			continue
		}
		if !errors.Is(err, errStillWorking) && !errors.Is(err, errHoldsWork) {
			return nil, err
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

var (
	errStillWorking = errors.New("the job has not ended")
	errHoldsWork    = errors.New("the run has a worktree that nobody has kept or discarded")
)

// deleteWork deletes a job or run, or returns errStillWorking or errHoldsWork.
func deleteWork(tx *models.Tx, work inbox.Work) error {
	query, id, remove := tx.Model(&models.Job{}).Select("status"), work.JobID, deleteJobs
	if work.RunID != "" {
		query = tx.Model(&models.WorkflowRun{}).Select("status, " + runHoldsWork + " AS holds_work")
		id, remove = work.RunID, deleteRuns
	}
	var found []struct {
		Status    models.JobStatus
		HoldsWork bool
	}
	if err := query.Where("id = ?", id).Scan(&found).Error; err != nil {
		return err
	}
	switch {
	case len(found) == 0:
		return nil
	case !found[0].Status.Ended():
		return errStillWorking
	case found[0].HoldsWork:
		return errHoldsWork
	default:
		return remove(tx, []string{id})
	}
}

// discardTask deletes a job or run that holds a deleted message's text, once it has ended and its work is settled.
type discardTask struct {
	Work   inbox.Work `json:"work"`
	Cancel bool       `json:"cancel"`
}

func (discardTask) Kind() string { return "discard_work" }

func (r *Retention) runDiscardTask(ctx context.Context, task *river.Job[discardTask]) error {
	switch err := r.discard(ctx, task.Args); {
	case errors.Is(err, errStillWorking):
		return river.JobSnooze(discardInterval)
	case errors.Is(err, errHoldsWork):
		return river.JobSnooze(worktreeInterval)
	default:
		return err
	}
}

func (r *Retention) discard(ctx context.Context, task discardTask) error {
	remove := func() error {
		return deleteForGood(ctx, r.DB, func(tx *models.Tx) error { return deleteWork(tx, task.Work) })
	}
	err := remove()
	switch {
	case errors.Is(err, errStillWorking) && task.Cancel:
		if err := r.Cancel(ctx, task.Work); err != nil {
			return err
		}
		return remove()
	case errors.Is(err, errHoldsWork) && r.ReleaseWork(ctx, task.Work.RunID) == nil:
		return remove()
	default:
		return err
	}
}
