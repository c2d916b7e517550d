// Package view renders the things that more than one tag answers with.
package view

import (
	"context"

	"github.com/google/uuid"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/openai"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// Job renders one job with its conversation.
func Job(ctx context.Context, e *jobs.Engine, job *models.Job) (api.Job, error) {
	rendered, err := Jobs(ctx, e, []*models.Job{job})
	if err != nil {
		return api.Job{}, err
	}
	return rendered[0], nil
}

// Jobs renders jobs with their conversations.
func Jobs(ctx context.Context, e *jobs.Engine, all []*models.Job) ([]api.Job, error) {
	conversations, err := e.Store.Messages(ctx, all...)
	if err != nil {
		return nil, err
	}
	waiting, err := e.Waiting(ctx, access.Caller(ctx), all...)
	if err != nil {
		return nil, err
	}
	times, err := e.Store.RunningTimes(ctx, all...)
	if err != nil {
		return nil, err
	}
	rendered := make([]api.Job, len(all))
	for i, job := range all {
		if rendered[i], err = render(job, conversations[job.ID]); err != nil {
			return nil, err
		}
		rendered[i].Waiting = renderWaiting(waiting[job.ID])
		rendered[i].Writing, rendered[i].RanMs = e.Writing(job.ID), times[job.ID].Milliseconds()
	}
	return rendered, nil
}

func render(job *models.Job, messages []models.JobMessage) (api.Job, error) {
	outcome := Outcome(job)
	rendered := api.Job{
		ID: job.ID, Principal: job.Principal, Profile: job.Profile, Mode: api.JobModeCLI,
		Execution: api.Execution(job.Execution), Background: job.Background, Status: api.JobStatus(job.Status),
		Prompt:   job.Prompt,
		Messages: []api.JobMessage{}, PendingMessages: []api.JobMessage{},
		Usage: openai.Usage(turn.Usage{Input: job.InputTokens, Output: job.OutputTokens}), CachedTokens: job.CachedTokens,
		Error: job.Error, ErrorCode: job.ErrorCode, Hold: api.Hold(job.Hold),
		Node: job.Node, Folder: job.Folder, Scratch: job.Scratch, Branch: outcome.Branch, Compactions: job.Compactions,
		Subagents: map[string]api.Subagent{}, Denials: outcome.Denials, Worktree: outcome.Worktree,
		Work: api.WorkChoice(job.Work), Origin: api.JobOrigin(job.Origin),
		Allow: job.Allow, Given: job.Given,
		WorkflowRunID: job.RunID, StepID: job.StepID, CreatedAt: job.CreatedAt, UpdatedAt: job.UpdatedAt,
	}
	// The reference API says that sessionId is a UUID, and its clients may check that.
	if uuid.Validate(job.SessionID) == nil {
		rendered.SessionID = job.SessionID
	} else {
		rendered.AgentSession = job.SessionID
	}
	for i, choice := range job.Route {
		if i > 0 {
			rendered.Fallbacks = append(rendered.Fallbacks, choice.Profile)
		} else if choice.Profile != job.Profile {
			rendered.AskedProfile = choice.Profile
		}
	}
	if job.Asks {
		rendered.Approvals = api.ApprovalModeAsk
	}
	if job.Execution == models.ExecutionChannel {
		rendered.Mode = api.JobModeChannel
	}
	if job.ResumesItself() && job.RetryAt != nil {
		rendered.RetryAt = job.RetryAt.UnixMilli()
	}
	for id, subagent := range job.Subagents {
		rendered.Subagents[id] = api.Subagent(subagent)
	}
	answer, err := jobs.AnswerOf(job)
	if len(job.Answer) > 0 {
		rendered.Result = &answer.Text
	}
	if job.Execution == models.ExecutionInference {
		messages = lastExchange(job, rendered.Result)
	}
	for _, message := range messages {
		list := &rendered.Messages
		if message.Pending {
			list = &rendered.PendingMessages
		}
		*list = append(*list, api.JobMessage{
			ID: message.ID, Role: api.JobMessageRole(message.Role), Author: message.Author, Text: message.Text,
			CreatedAt: message.CreatedAt,
		})
	}
	return rendered, err
}

// lastExchange stands in for the conversation of an inference job, whose history is its caller's.
func lastExchange(job *models.Job, answer *string) []models.JobMessage {
	messages := []models.JobMessage{{ID: job.ID, Role: string(turn.RoleUser), Text: job.Prompt, CreatedAt: job.CreatedAt}}
	if answer != nil {
		messages = append(messages, models.JobMessage{
			ID: job.AttemptID, Role: string(turn.RoleAssistant), Text: *answer, CreatedAt: job.UpdatedAt,
		})
	}
	return messages
}
