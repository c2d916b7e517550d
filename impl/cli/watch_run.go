package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/gen/api"
)

func (c *call) watchOwnRun(id string) error {
	c.notef("Run %s", id)
	return c.orCancel("run "+id, c.watchRun(id), func(ctx context.Context) (api.JobStatus, error) {
		if _, err := c.CancelWorkflowRunWithResponse(ctx, id, api.Empty{}); err != nil {
			return "", err
		}
		run, err := body(c.GetWorkflowRunWithResponse(ctx, id, &api.GetWorkflowRunParams{
			Wait: new(int(cancelTimeout.Seconds())),
		}))
		if err != nil {
			return "", err
		}
		return run.Status, nil
	})
}

func (c *call) watchRun(id string) error {
	var run *api.WorkflowRun
	told := map[string]api.JobStatus{}
	prompt, stop := c.startPrompter()
	if stop != nil {
		defer stop()
	}
	concerns := func(event api.Event) bool {
		return event.Data.RunID == run.ID || event.JobID != nil && slices.Contains(run.JobIds, *event.JobID)
	}
	err := c.onChange(concerns, func() (_ bool, err error) {
		if run, err = body(c.GetWorkflowRunWithResponse(c.ctx, id, nil)); err != nil {
			return false, err
		}
		var asking []string
		for _, step := range run.Steps {
			if step.Status != told[step.ID] {
				c.notef("  %s: %s", step.ID, stepStatus(step))
				told[step.ID] = step.Status
			}
			if waitsForPerson(step) {
				asking = append(asking, step.JobID)
			}
		}
		if prompt != nil {
			prompt(asking...)
		}
		return ended(run.Status), nil
	})
	if err != nil {
		return err
	}
	return c.showRunResult(run)
}

func waitsForPerson(step api.WorkflowStep) bool {
	return step.Execution == api.ExecutionApproval && step.Status == api.JobStatusRunning
}

func stepStatus(step api.WorkflowStep) string {
	if waitsForPerson(step) {
		return "waiting for approval"
	}
	return string(step.Status)
}

// showRunResult prints the answer of the run's last agent or command, and fails unless the run succeeded.
func (c *call) showRunResult(run *api.WorkflowRun) error {
	answered := run.Steps[len(run.Steps)-1]
	for _, step := range run.Steps {
		if run.Template.Worktree { // the run's own outcome has the branch
			step.Outcome = api.AgentOutcome{Denials: step.Outcome.Denials}
		}
		if step.Outcome.Branch != "" || len(step.Outcome.Denials) > 0 {
			c.notef("Step %s:", step.ID)
			c.noteOutcome("jobs", step.JobID, step.Outcome)
		}
		if step.Execution == api.ExecutionAgent || step.Execution == api.ExecutionCommand {
			answered = step
		}
	}
	c.noteOutcome("workflows", run.ID, run.Outcome)
	if run.Status != api.JobStatusSucceeded {
		return cmp.Or(c.show(run, ""), endedBadly("run", run.ID, run.Status, c.faultOf(run)))
	}
	last, err := c.AwaitJob(c.ctx, answered.JobID)
	if err != nil {
		return err
	}
	return c.show(run, *cmp.Or(last.Result, new("")))
}

// faultOf is a run's own error or else that of its first step to have ended with one.
func (c *call) faultOf(run *api.WorkflowRun) string {
	if run.Error != "" {
		return run.Error
	}
	for _, step := range run.Steps {
		if !ended(step.Status) || step.Status == api.JobStatusSucceeded {
			continue
		}
		if job, err := body(c.GetJobWithResponse(c.ctx, step.JobID)); err == nil && job.Error != "" {
			return fmt.Sprintf("Step %s: %s To go on, run `switchboard jobs retry %s`.", step.ID, job.Error, job.ID)
		}
	}
	return ""
}
