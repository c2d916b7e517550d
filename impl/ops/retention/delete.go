// Package retention deletes jobs, workflow runs and messages for good: one when asked, and old ones as the
// configuration says.
package retention

import (
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/tasks"
	"github.com/switchboard/switchboard/models"
)

// Retention deletes messages and sweeps. Deleting a job or a run needs only the database.
type Retention struct {
	DB    *models.DB
	Tasks *tasks.Runner
	// Cancel stops a job or run that works on a message which has been deleted.
	Cancel func(context.Context, inbox.Work) error
	// ReleaseWork deletes the worktrees of an ended run that hold nothing, and fails if another remains.
	ReleaseWork func(ctx context.Context, runID string) error
	Clock       *clock.Clock
	Log         *slog.Logger
}

// DeleteJob deletes a job that has ended.
func DeleteJob(ctx context.Context, db *models.DB, id string) error {
	return deleteForGood(ctx, db, func(tx *models.Tx) error {
		var job models.Job
		switch err := tx.Select("id", "status", "run_id").Take(&job, "id = ?", strings.ToLower(id)).Error; {
		case err != nil:
			return problem.OrNotFound(err, "job")
		case job.RunID != "": // its run would take the step for one that is still to be done
			return problem.New(http.StatusConflict, "workflow_step",
				"The job is a step of the workflow run %s. Delete the run.", job.RunID)
		case !job.Status.Ended():
			return notEnded("job", job.Status)
		}
		return deleteJobs(tx, []string{job.ID})
	})
}

// DeleteRun deletes a workflow run that has ended, with its jobs.
func DeleteRun(ctx context.Context, db *models.DB, id string) error {
	return deleteForGood(ctx, db, func(tx *models.Tx) error {
		var run models.WorkflowRun
		switch err := tx.Select("id", "status").Take(&run, "id = ?", strings.ToLower(id)).Error; {
		case err != nil:
			return problem.OrNotFound(err, "workflow run")
		case !run.Status.Ended():
			return notEnded("run", run.Status)
		}
		return deleteRuns(tx, []string{run.ID})
	})
}

func notEnded(what string, status models.JobStatus) error {
	return problem.New(http.StatusConflict, "not_ended", "The %s is %s. Cancel it, and delete it once it has ended.",
		what, status)
}

// deleteForGood runs a deletion, even on a full disk. It returns once the content that only the deleted rows referred to
// is gone too.
func deleteForGood(ctx context.Context, db *models.DB, deletion func(*models.Tx) error) error {
	return db.UsingReserve(ctx, func() error {
		if err := db.Write(ctx, deletion); err != nil {
			return err
		}
		ctx := context.WithoutCancel(ctx)
		if err := collect(ctx, db); err != nil {
			return err
		}
		return db.Write(ctx, func(tx *models.Tx) error { return tx.RequestErasure(false) })
	})
}

// collect deletes the content and the files that nothing refers to.
func collect(ctx context.Context, db *models.DB) error {
	if err := db.CollectOrphans(ctx); err != nil {
		return err
	}
	return db.CollectFiles(ctx)
}

func deleteJobs(tx *models.Tx, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	if err := journal.Forget(tx, ids); err != nil {
		return err
	}
	if err := tx.MarkOrphans("SELECT request AS hash FROM jobs WHERE id IN ?", ids); err != nil {
		return err
	}
	if err := idempotency.Forget(tx, ids); err != nil {
		return err
	}
	return tx.Delete(&models.Job{}, "id IN ?", ids).Error
}

func deleteRuns(tx *models.Tx, ids []string) error {
	var jobs []string
	if err := tx.Model(&models.Job{}).Where("run_id <> '' AND run_id IN ?", ids).Pluck("id", &jobs).Error; err != nil {
		return err
	}
	if err := deleteJobs(tx, jobs); err != nil {
		return err
	}
	if err := idempotency.Forget(tx, ids); err != nil {
		return err
	}
	return tx.Delete(&models.WorkflowRun{}, "id IN ?", ids).Error
}
