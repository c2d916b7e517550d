package workflows

import "github.com/switchboard/switchboard/models"

// Blocked reports whether a step has ended badly or could not start, so that no more will.
func (run *Run) Blocked() bool {
	return !run.CancelRequested && (run.Error != "" || run.firstStep(endedBadly) != nil)
}

func endedBadly(status models.JobStatus) bool { return status.Ended() && status != models.JobSucceeded }

// firstStep returns the oldest step whose status matches, or nil.
func (run *Run) firstStep(matches func(models.JobStatus) bool) *models.StepRun {
	for i, step := range run.Steps {
		if matches(step.Status) {
			return &run.Steps[i]
		}
	}
	return nil
}

func (run *Run) hasStep(status models.JobStatus) bool {
	return run.firstStep(func(s models.JobStatus) bool { return s == status }) != nil
}

func (run *Run) haveSucceeded(stepIDs []string) bool {
	for _, id := range stepIDs {
		if step := run.Step(id); step == nil || step.Status != models.JobSucceeded {
			return false
		}
	}
	return true
}

// withoutIdleApprovals leaves the approval steps out of a run that something else blocks. They go on waiting, for the
// case that it is retried.
func (run *Run) withoutIdleApprovals() *Run {
	rest := Run{WorkflowRun: run.WorkflowRun}
	for _, step := range run.Steps {
		if job := run.Job(step.StepID); job == nil || job.Execution != models.ExecutionApproval {
			rest.Steps = append(rest.Steps, step)
		}
	}
	if rest.Blocked() && !run.PauseRequested {
		return &rest
	}
	return run
}

// derivedStatus follows from the run's steps and flags alone. A run ends only once all its started steps have. The
// exception is an approval that is still waiting in a run which another step has blocked.
func (run *Run) derivedStatus() models.JobStatus {
	run = run.withoutIdleApprovals()
	var everyStep []string
	for _, step := range run.Template.Steps {
		everyStep = append(everyStep, step.ID)
	}
	live := run.firstStep(models.JobStatus.Live) != nil
	queued := run.hasStep(models.JobQueued)
	begun := run.firstStep(func(s models.JobStatus) bool { return s != models.JobQueued }) != nil

	switch {
	case run.haveSucceeded(everyStep):
		return models.JobSucceeded
	case run.CancelRequested && live:
		return models.JobCancelRequested
	case run.CancelRequested:
		return models.JobCanceled
	case run.PauseRequested && live:
		return models.JobPauseRequested
	case run.PauseRequested:
		return models.JobPaused
	case queued && !begun:
		return models.JobQueued
	case queued || live:
		return models.JobRunning
	case run.hasStep(models.JobPaused):
		return models.JobPaused
	}
	if bad := run.firstStep(endedBadly); bad != nil {
		return bad.Status
	}
	return models.JobFailed // a step could not start
}
