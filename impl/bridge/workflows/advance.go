package workflows

import (
	"errors"
	"net/http"
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// jobChanged copies a job's status to its step, and has the run advance.
func (r *Runner) jobChanged(tx *models.Tx, change jobs.Change) error {
	job := change.Job
	if job.Origin != models.OriginWorkflow {
		return nil
	}
	if change.Trigger == jobs.TriggerResume || change.Trigger == jobs.TriggerRetry {
		if err := checkRestart(tx, job); err != nil {
			return err
		}
	}
	r.advanceAtEnd(tx, job.RunID, job.ID)
	return tx.Save(&models.StepRun{RunID: job.RunID, StepID: job.StepID, JobID: job.ID, Status: job.Status}).Error
}

// checkRestart keeps a step's job from being started again while its run is paused or canceled, or has lost its work.
func checkRestart(tx *models.Tx, job *models.Job) error {
	run, err := load(tx.DB, owner, job.RunID)
	switch {
	case err != nil:
		return err
	case run.workIsDiscarded():
		return problem.New(http.StatusConflict, "invalid_retry", "The work of the job's run was discarded. Start a new run.")
	case run.CancelRequested:
		return problem.New(http.StatusConflict, "invalid_retry", "The job's workflow run was canceled. Start a new run.")
	case run.PauseRequested:
		return problem.New(http.StatusConflict, "workflow_paused", "The job's workflow run is paused. Resume the run.")
	case run.ScheduleID != "" && run.Status.Ended():
		return checkScheduleIsFree(tx, run.ScheduleID)
	}
	return nil
}

// checkScheduleIsFree keeps the runs of one schedule from overlapping.
func checkScheduleIsFree(tx *models.Tx, scheduleID string) error {
	var other models.WorkflowRun
	err := tx.Select("id", "status").Where("schedule_id <> '' AND schedule_id = ?", scheduleID).
		Not(models.EndedStatuses.SQL()).Limit(1).Find(&other).Error
	if err != nil || other.ID == "" {
		return err
	}
	return problem.New(http.StatusConflict, "schedule_busy", "The schedule's run %s had not ended: it was %s.", other.ID, other.Status)
}

type advanceKey string

// advanceAtEnd has a transaction end by advancing the run, once however many of its jobs it changed.
func (r *Runner) advanceAtEnd(tx *models.Tx, runID, jobID string) {
	tx.Finally(advanceKey(runID), func(tx *models.Tx) error { return r.advance(tx, runID, jobID) })
}

// advance starts the steps that are due, and brings the run's status up to date. jobID is the job that changed, if one did.
func (r *Runner) advance(tx *models.Tx, runID, jobID string) error {
	run, err := load(tx.DB, owner, runID)
	if err != nil {
		return err
	}
	before := run.WorkflowRun
	run.Error = ""
	if i := slices.IndexFunc(run.Jobs, jobs.CouldNotStart); i >= 0 {
		run.Error = cannotStart(run.Jobs[i].StepID, run.Jobs[i].Error)
	}
	if !run.PauseRequested && !run.CancelRequested && !run.Blocked() {
		if err := r.startDueSteps(tx, run); err != nil {
			return err
		}
	}
	run.Status = run.derivedStatus()
	if run.Status == before.Status && run.Error == before.Error {
		return nil
	}
	if err := tx.Select("status", "error", "updated_at").Updates(&run.WorkflowRun).Error; err != nil {
		return err
	}
	if run.Status == before.Status {
		return nil
	}
	return r.announce(tx, run, jobID)
}

// announce tells the event stream, the hooks and those who wait of a run's new status.
func (r *Runner) announce(tx *models.Tx, run *Run, jobID string) error {
	event := journal.RunStatus(run.Status)
	if run.Status.Ended() && run.Blocked() {
		event = journal.RunStatus(models.JobFailed)
	}
	detail := journal.Detail{RunID: run.ID, Status: string(run.Status), Error: run.Error}
	if err := r.journal.Announce(tx, run.Principal, jobID, event, detail); err != nil {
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

// startDueSteps queues each step whose needs have succeeded. If one is refused, the run's Error says why.
func (r *Runner) startDueSteps(tx *models.Tx, run *Run) error {
	results, err := run.results()
	if err != nil {
		return err
	}
	for i, step := range run.Template.Steps {
		if run.Step(step.ID) != nil || !run.haveSucceeded(Needs(run.Template, i)) {
			continue
		}
		prepared, err := r.prepareStep(run, step, results)
		if refusal, ok := errors.AsType[*problem.Error](err); ok {
			run.Error = cannotStart(step.ID, refusal.Message)
			return nil
		}
		if err != nil {
			return err
		}
		job, err := r.engine.Enqueue(tx, prepared)
		if err != nil {
			return err
		}
		run.Jobs = append(run.Jobs, job)
		run.Steps = append(run.Steps, models.StepRun{RunID: run.ID, StepID: step.ID, JobID: job.ID, Status: job.Status})
	}
	return nil
}

func (r *Runner) prepareStep(run *Run, step models.Step, results map[string]string) (*jobs.Prepared, error) {
	// The token's right to each profile was checked when the run began.
	principal := access.Principal{ID: run.Principal, Profiles: append([]string{step.Profile}, run.Profiles...)}
	spec, err := jobSpec(run.WorkflowRun, step, principal, results)
	if err != nil {
		return nil, err
	}
	return r.engine.PrepareStep(spec)
}

// results returns the answers of the steps that have succeeded, by step id.
func (run *Run) results() (map[string]string, error) {
	results := map[string]string{}
	for _, job := range run.Jobs {
		if job.Status == models.JobSucceeded {
			answer, err := jobs.AnswerOf(job)
			if err != nil {
				return nil, err
			}
			results[job.StepID] = answer.Text
		}
	}
	return results, nil
}
