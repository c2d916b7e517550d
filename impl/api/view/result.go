package view

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/openai"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// Result renders how a job ended or, until it has, what it waits for.
func Result(ctx context.Context, e *jobs.Engine, job *models.Job) (api.JobResult, error) {
	outcome := Outcome(job)
	result := api.JobResult{
		ID: job.ID, Status: api.JobStatus(job.Status), Error: gateway.OrNull(job.Error), ErrorCode: job.ErrorCode,
		Branch: outcome.Branch, Worktree: outcome.Worktree, Denials: outcome.Denials,
	}
	if job.Status != models.JobSucceeded {
		waiting, err := e.Waiting(ctx, access.Caller(ctx), job)
		result.Waiting = renderWaiting(waiting[job.ID])
		return result, err
	}
	answer, err := jobs.AnswerOf(job)
	result.Result, result.Response = &answer.Text, openai.Completion(job, answer)
	return result, err
}

// Outcome renders what an agent job left beside its answer. It is the zero value, which is not sent, if it left nothing.
func Outcome(job *models.Job) api.AgentOutcome {
	var outcome api.AgentOutcome
	if job.Work != models.WorkDiscarded && job.Work != models.WorkMerged {
		outcome.Branch = job.Branch
	}
	if job.Worktree != "" {
		outcome.Worktree = api.Worktree{Path: job.Worktree, Uncommitted: job.Uncommitted}
	}
	for _, denial := range job.Denials {
		outcome.Denials = append(outcome.Denials, api.Denial{
			Tool: denial.Tool, ToolID: denial.ToolID, Summary: denial.Summary,
		})
	}
	return outcome
}

func renderWaiting(waiting jobs.Waiting) api.Waiting {
	rendered := api.Waiting{Reason: api.WaitingReason(waiting.Reason), Message: waiting.Message, JobID: waiting.JobID}
	if waiting.Until != nil {
		rendered.Until = *waiting.Until
	}
	return rendered
}
