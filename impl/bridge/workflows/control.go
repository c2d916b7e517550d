package workflows

import (
	"context"
	"net/http"

	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Pause pauses a run's jobs and starts no more. It does nothing to a run that has ended.
func (r *Runner) Pause(ctx context.Context, caller access.Principal, id string) (*Run, error) {
	return r.control(ctx, caller, id, func(tx *models.Tx, run *Run) error {
		if run.Status.Ended() || run.CancelRequested {
			return nil
		}
		run.PauseRequested = true
		return r.tell(tx, run, r.engine.Pause)
	})
}

// Resume queues a run's paused jobs, and tries again a step that could not start.
func (r *Runner) Resume(ctx context.Context, caller access.Principal, id string) (*Run, error) {
	return r.control(ctx, caller, id, func(tx *models.Tx, run *Run) error {
		switch {
		case run.Status == models.JobPauseRequested:
			return problem.New(http.StatusConflict, "invalid_resume",
				"The run's jobs are still stopping. Resume it once it is paused.")
		case run.CancelRequested, run.Status.Ended() && run.Error == "":
			return problem.New(http.StatusConflict, "invalid_resume",
				"The run is %s. To carry a failed run on, retry the job that failed.", run.Status)
		}
		run.PauseRequested, run.Error = false, ""
		return r.tell(tx, run, func(tx *models.Tx, job *models.Job) error {
			if job.Status != models.JobPaused {
				return nil
			}
			return r.engine.Release(tx, job)
		})
	})
}

// Cancel ends a run for good. It does nothing to one that has succeeded.
func (r *Runner) Cancel(ctx context.Context, caller access.Principal, id string) (*Run, error) {
	return r.control(ctx, caller, id, func(tx *models.Tx, run *Run) error {
		if run.Status == models.JobSucceeded {
			return nil
		}
		run.PauseRequested, run.CancelRequested = false, true
		return r.tell(tx, run, r.engine.Cancel)
	})
}

func (r *Runner) control(
	ctx context.Context, caller access.Principal, id string, apply func(*models.Tx, *Run) error,
) (*Run, error) {
	err := r.db.Write(ctx, func(tx *models.Tx) error {
		run, err := load(tx.DB, caller, id)
		if err != nil {
			return err
		}
		return apply(tx, run)
	})
	if err != nil {
		return nil, err
	}
	return r.Run(ctx, caller, id)
}

// tell saves the run's flags and passes the control on to each of its jobs.
func (r *Runner) tell(tx *models.Tx, run *Run, control func(*models.Tx, *models.Job) error) error {
	r.advanceLater(tx, run.ID, "")
	err := tx.Select("pause_requested", "cancel_requested", "error", "updated_at").Updates(&run.WorkflowRun).Error
	for i := 0; err == nil && i < len(run.Jobs); i++ {
		err = control(tx, run.Jobs[i])
	}
	return err
}
