package workflows

import (
	"context"
	"net/http"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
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
		return r.applyToJobs(tx, run, r.engine.Pause)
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
		if run.workIsDiscarded() {
			return problem.New(http.StatusConflict, "invalid_resume", "The run's work was discarded. Start a new run.")
		}
		// The token may have fewer rights than when it began the run.
		for _, step := range run.Template.Steps {
			if !caller.MayUse(step.Profile) {
				return problem.New(http.StatusForbidden, "profile_forbidden",
					"This token may not use the profile %s, which step %s needs.", step.Profile, step.ID)
			}
		}
		run.PauseRequested = false
		return r.applyToJobs(tx, run, func(tx *models.Tx, job *models.Job) error {
			if job.Status == models.JobPaused || jobs.CouldNotStart(job) {
				if err := r.engine.TakeOver(tx, caller, job); err != nil {
					return err
				}
				return r.engine.Requeue(tx, job)
			}
			return nil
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
		return r.applyToJobs(tx, run, r.engine.Cancel)
	})
}

// ReleaseWork is called before a run is deleted, and does for each of its jobs what the engine's ReleaseWork does.
func (r *Runner) ReleaseWork(ctx context.Context, caller access.Principal, id string) error {
	run, err := r.Run(ctx, caller, id)
	if err != nil {
		return err
	}
	if !run.Status.Ended() { // the deletion will be refused
		return nil
	}
	for _, job := range run.Jobs {
		if err := r.engine.ReleaseWork(ctx, caller, job.ID); err != nil {
			return err
		}
	}
	return nil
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

// applyToJobs saves the run's flags, and passes a control on to each of its jobs.
func (r *Runner) applyToJobs(tx *models.Tx, run *Run, control func(*models.Tx, *models.Job) error) error {
	r.advanceAtEnd(tx, run.ID, "")
	if err := tx.Select("pause_requested", "cancel_requested", "updated_at").Updates(&run.WorkflowRun).Error; err != nil {
		return err
	}
	for _, job := range run.Jobs {
		if err := control(tx, job); err != nil {
			return err
		}
	}
	return nil
}
