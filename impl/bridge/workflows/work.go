package workflows

import (
	"context"
	"net/http"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// WorkJob returns a job that stands for the worktree which the run's steps share: of those that have begun there, the
// newest. It is nil if none has.
func (run *Run) WorkJob() (newest *models.Job) {
	for _, job := range run.Jobs {
		hasBegun := job.Worktree != "" || job.Work != "" || job.Status == models.JobSucceeded
		if job.Step.SharesWorktree && job.Execution != models.ExecutionMerge && job.AttemptID != "" && hasBegun &&
			(newest == nil || job.AttemptID > newest.AttemptID) {
			newest = job
		}
	}
	return newest
}

func (run *Run) workIsDiscarded() bool {
	job := run.WorkJob()
	return job != nil && job.Work == models.WorkDiscarded
}

// Diff returns what the steps have changed in the worktree that they share.
func (r *Runner) Diff(ctx context.Context, caller access.Principal, id string) (workspace.Diff, error) {
	run, err := r.withWorktree(ctx, caller, id)
	if err != nil || run.WorkJob() == nil {
		return workspace.Diff{}, err
	}
	return r.engine.Diff(ctx, run.WorkJob())
}

// Choice is what the engine can do with an ended job's work: merge, keep or discard it.
type Choice func(e *jobs.Engine, ctx context.Context, caller access.Principal, jobID string) (*models.Job, error)

// Settle applies a choice to the worktree that the steps of a run have shared.
func (r *Runner) Settle(ctx context.Context, caller access.Principal, id string, choice Choice) (*Run, error) {
	run, err := r.withWorktree(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if run.WorkJob() == nil {
		return nil, problem.New(http.StatusConflict, "no_own_work", "No step of the run has begun in its worktree.")
	}
	if _, err := choice(r.engine, ctx, caller, run.WorkJob().ID); err != nil {
		return nil, err
	}
	return r.Run(ctx, caller, id)
}

func (r *Runner) withWorktree(ctx context.Context, caller access.Principal, id string) (*Run, error) {
	run, err := r.Run(ctx, caller, id)
	if err == nil && !run.Template.Worktree {
		err = problem.New(http.StatusConflict, "no_own_work", "The run's template has no worktree. See the jobs of its steps.")
	}
	return run, err
}
