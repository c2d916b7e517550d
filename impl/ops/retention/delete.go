// Package retention deletes jobs, workflow runs and messages for good: one when asked, and old ones as the
// configuration says.
package retention

import (
	"context"
	"net/http"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// DeleteJob deletes a job that has ended.
func DeleteJob(ctx context.Context, db *models.DB, id string) error {
	return thoroughly(ctx, db, func(tx *models.Tx) error {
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
	return thoroughly(ctx, db, func(tx *models.Tx) error {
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

// DeleteMessage deletes a message, with the jobs that classified it or drafted its responses.
func DeleteMessage(ctx context.Context, db *models.DB, id string) error {
	return thoroughly(ctx, db, func(tx *models.Tx) error {
		if _, err := inbox.Message(tx.Select("id"), id); err != nil {
			return err
		}
		var busy int64
		if err := tx.Model(&models.InboxMessage{}).Where("id = ? AND ("+modelAtWork+")", id).Count(&busy).Error; err != nil {
			return err
		}
		if busy > 0 {
			return problem.New(http.StatusConflict, "not_ended",
				"A model is still working on this message. Wait for its job to end, or have the owner cancel it.")
		}
		return deleteMessages(tx, []string{id})
	})
}

const (
	// hasEnded is JobStatus.Ended, for a job or a run.
	hasEnded    = "status IN ('succeeded', 'failed', 'canceled', 'interrupted', 'timed_out')"
	modelAtWork = `status = 'classifying' OR EXISTS (SELECT 1 FROM inbox_drafts WHERE message_id = inbox_messages.id AND inbox_drafts.status = 'writing')`
)

func notEnded(what string, status models.JobStatus) error {
	return problem.New(http.StatusConflict, "not_ended", "The %s is %s. Cancel it, and delete it once it has ended.",
		what, status)
}

// thoroughly returns once the content that only the deleted rows named is gone too.
func thoroughly(ctx context.Context, db *models.DB, deletion func(*models.Tx) error) error {
	if err := db.Write(ctx, deletion); err != nil {
		return err
	}
	return db.CollectOrphans(context.WithoutCancel(ctx))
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

// deleteMessages leaves a job or run that the owner has started again since.
func deleteMessages(tx *models.Tx, ids []string) error {
	work, err := inbox.DeleteMessages(tx, ids)
	if err != nil {
		return err
	}
	var named, jobs, runs []string
	for _, w := range work {
		named = append(named, w.JobID, w.RunID)
	}
	if err := tx.Model(&models.Job{}).Where("id IN ? AND "+hasEnded, named).Pluck("id", &jobs).Error; err != nil {
		return err
	}
	if err := tx.Model(&models.WorkflowRun{}).Where("id IN ? AND "+hasEnded, named).Pluck("id", &runs).Error; err != nil {
		return err
	}
	if err := deleteJobs(tx, jobs); err != nil {
		return err
	}
	return deleteRuns(tx, runs)
}
