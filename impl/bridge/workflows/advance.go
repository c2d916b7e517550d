package workflows

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// jobChanged keeps a step from being started against its run's wishes, and has the run look at its jobs again.
func (r *Runner) jobChanged(tx *models.Tx, change jobs.Change) error {
	if change.Job.RunID == "" {
		return nil
	}
	r.advanceLater(tx, change.Job.RunID, change.Job.ID)
	if change.Trigger != jobs.TriggerResume && change.Trigger != jobs.TriggerRetry {
		return nil
	}
	var run models.WorkflowRun
	switch err := tx.Select("pause_requested", "cancel_requested").Take(&run, "id = ?", change.Job.RunID).Error; {
	case err != nil:
		return err
	case run.CancelRequested:
		return problem.New(http.StatusConflict, "invalid_retry", "The job's workflow run was canceled. Start a new run.")
	case run.PauseRequested:
		return problem.New(http.StatusConflict, "workflow_paused", "The job's workflow run is paused. Resume the run.")
	}
	return nil
}

type advanceKey string

func (r *Runner) advanceLater(tx *models.Tx, runID, jobID string) {
	tx.Finally(advanceKey(runID), func(tx *models.Tx) error { return r.advance(tx, runID, jobID) })
}

// advance starts the steps that are due, and brings the run's status up to date. jobID is the job that changed, if one did.
func (r *Runner) advance(tx *models.Tx, runID, jobID string) error {
	run, err := load(tx.DB, anyone, runID)
	if err != nil {
		return err
	}
	before := run.WorkflowRun
	if !run.PauseRequested && !run.CancelRequested && !run.Blocked() {
		if err := r.startDueSteps(tx, run); err != nil {
			return err
		}
	}
	if run.Status = run.derivedStatus(); run.Status == before.Status && run.Error == before.Error {
		return nil
	}
	if err := tx.Select("status", "error", "updated_at").Updates(&run.WorkflowRun).Error; err != nil {
		return err
	}
	if run.Status == before.Status {
		return nil
	}
	name := "workflow." + string(run.Status)
	if run.Status.Ended() && run.Blocked() {
		name = "workflow.failed"
	}
	if err := r.journal.Announce(tx, run.Principal, jobID, name, journal.Detail{
		RunID: run.ID, Status: string(run.Status), Error: run.Error,
	}); err != nil {
		return err
	}
	for _, hook := range r.hooks {
		if err := hook(tx, run); err != nil {
			return err
		}
	}
	tx.Publish(topicRun, run.ID)
	return nil
}

func (r *Runner) startDueSteps(tx *models.Tx, run *Run) error {
	results := map[string]string{}
	for _, job := range run.Jobs {
		if job.Status == models.JobSucceeded {
			answer, err := jobs.AnswerOf(job)
			if err != nil {
				return err
			}
			results[job.StepID] = answer.Text
		}
	}
	waiting := func(stepID string) bool { _, done := results[stepID]; return !done }
	for i, step := range run.Template.Steps {
		if run.Job(step.ID) != nil || slices.ContainsFunc(Needs(run.Template, i), waiting) {
			continue
		}
		// The token's right to each profile was checked when the run began.
		prepared, err := r.prepare(run, step, access.Principal{ID: run.Principal, Profiles: []string{step.Profile}}, results)
		if refusal, ok := errors.AsType[*problem.Error](err); ok {
			run.Error = fmt.Sprintf("Step %s could not start. %s", step.ID, refusal.Message)
			return nil
		} else if err != nil {
			return err
		}
		job, err := r.engine.Enqueue(tx, prepared)
		if err != nil {
			return err
		}
		run.Jobs = append(run.Jobs, job)
	}
	return nil
}

func (r *Runner) prepare(
	run *Run, step models.Step, principal access.Principal, results map[string]string,
) (*jobs.Prepared, error) {
	prompt, err := expand(step.Prompt, run.Inputs, results)
	if err != nil {
		return nil, err
	}
	folder := step.Folder
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(run.Folder, folder)
	}
	return r.engine.Prepare(jobs.Spec{
		Principal: principal, Profile: step.Profile, Execution: models.ExecutionAgent, Background: true,
		Prompt: prompt, Folder: folder, Worktree: step.Worktree, ReadOnly: step.ReadOnly || run.ReadOnly,
		RunID: run.ID, StepID: step.ID,
	})
}

// Blocked reports whether a step has ended badly or could not start, so that no more will.
func (run *Run) Blocked() bool {
	return !run.CancelRequested && (run.Error != "" || run.first(endedBadly) != nil)
}

func endedBadly(status models.JobStatus) bool { return status.Ended() && status != models.JobSucceeded }

func (run *Run) first(matches func(models.JobStatus) bool) *models.Job {
	if i := slices.IndexFunc(run.Jobs, func(job *models.Job) bool { return matches(job.Status) }); i >= 0 {
		return run.Jobs[i]
	}
	return nil
}

// derivedStatus follows from the run's jobs and flags alone. A run has not ended while any of its jobs has not.
func (run *Run) derivedStatus() models.JobStatus {
	count := map[models.JobStatus]int{}
	for _, job := range run.Jobs {
		count[job.Status]++
	}
	live, bad := run.first(models.JobStatus.Live) != nil, run.first(endedBadly)
	switch {
	case count[models.JobSucceeded] == len(run.Template.Steps):
		return models.JobSucceeded
	case run.CancelRequested && live:
		return models.JobCancelRequested
	case run.CancelRequested:
		return models.JobCanceled
	case run.PauseRequested && live:
		return models.JobPauseRequested
	case run.PauseRequested:
		return models.JobPaused
	case len(run.Jobs) > 0 && count[models.JobQueued] == len(run.Jobs):
		return models.JobQueued
	case live || count[models.JobQueued] > 0:
		return models.JobRunning
	case count[models.JobPaused] > 0:
		return models.JobPaused
	case bad != nil:
		return bad.Status
	default:
		return models.JobFailed
	}
}
