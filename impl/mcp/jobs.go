package mcp

import (
	"cmp"
	"context"
	"fmt"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/sdk"
)

// pageSize keeps a list from filling the model's context.
const pageSize = 20

type prompt struct {
	Prompt string `json:"prompt" jsonschema:"The whole task. The other model sees nothing of this conversation."`
	Model  string `json:"model,omitempty" jsonschema:"A name from list_models, such as bridge/codex. The default is bridge/default."`
	waitTime
}

type agentTask struct {
	prompt
	Folder   string `json:"folder,omitempty" jsonschema:"The absolute path of the folder to work in. The default is the profile's workspace or, without one, an empty folder."`
	ReadOnly bool   `json:"read_only,omitempty" jsonschema:"Let the agent look and change nothing, as for a review."`
	Fallback bool   `json:"fallback,omitempty" jsonschema:"Go on with the profile's fallbacks if its quota runs out."`
	Worktree bool   `json:"worktree,omitempty" jsonschema:"Work in a git worktree, and commit the changes to a new branch."`
}

type jobID struct {
	ID string `json:"job_id"`
}

type jobWait struct {
	jobID
	waitTime
}

type followUp struct {
	jobWait
	Text string `json:"text"`
}

type toolPage struct {
	jobID
	After *api.AfterNumber `json:"after,omitempty" jsonschema:"The nextCursor of the page before."`
}

type jobControl struct {
	jobID
	Action string `json:"action" jsonschema:"pause, resume, cancel or retry"`
}

type jobFilter struct {
	Status api.JobStatus `json:"status,omitempty" jsonschema:"Such as queued, running, paused, succeeded or failed."`
}

func (s Server) addJobTools() {
	add(s, "list_models", readOnly,
		"List the models that ask and run_agent can use. Each is served by Claude Code or Codex.", s.listModels)
	add(s, "ask", hasEffects,
		"Ask another model a question. It has no tools and sees no files. "+
			"If the job has not ended when this returns, use get_job.",
		s.ask)
	add(s, "run_agent", hasEffects,
		"Hand a task to a coding agent that can read and change files and run commands. "+
			"If the job has not ended when this returns, use get_job.",
		s.runAgent)
	add(s, "get_job", readOnly, "Wait for a job, and give its status and any result.", s.await)
	add(s, "list_jobs", readOnly, "List the newest jobs.", s.listJobs)
	add(s, "list_job_tools", readOnly, "List the commands, file changes and other tool uses of an agent job so far.",
		s.listJobTools)
	add(s, "follow_up", hasEffects, "Send an agent job another message, in the same session.", s.followUp)
	add(s, "control_job", hasEffects, "Pause, resume, cancel or retry a job.", s.controlJob)
}

func (s Server) listModels(ctx context.Context, _ struct{}) (workers map[string]api.Worker, err error) {
	listed, err := s.api.ListModelsWithResponse(ctx)
	if err != nil {
		return nil, err
	}
	workers = map[string]api.Worker{}
	for _, model := range listed.JSON200.Data {
		workers[model.ID] = model.Worker
	}
	return workers, nil
}

// ask makes a background job, which outlives a client's time limit on the tool.
func (s Server) ask(ctx context.Context, in prompt) (*api.JobResult, error) {
	made, err := s.api.CreateChatCompletionWithResponse(ctx, nil, api.ChatRequest{
		Model:    cmp.Or(in.Model, "bridge/default"),
		Messages: []api.ChatMessage{sdk.Message(api.ChatMessageRoleUser, in.Prompt)},
		Bridge:   api.BridgeOptions{Background: true},
	})
	if err != nil {
		return nil, err
	}
	return s.awaitNew(ctx, made.JSON202.ID, in.waitTime)
}

func (s Server) runAgent(ctx context.Context, in agentTask) (*api.JobResult, error) {
	made, err := s.api.CreateJobWithResponse(ctx, nil, api.JobRequest{
		Prompt: in.Prompt, Profile: in.Model, Folder: in.Folder, ReadOnly: in.ReadOnly, Worktree: in.Worktree,
		Fallback: in.Fallback,
	})
	if err != nil {
		return nil, err
	}
	return s.awaitNew(ctx, made.JSON202.ID, in.waitTime)
}

func (s Server) awaitNew(ctx context.Context, id string, wait waitTime) (*api.JobResult, error) {
	result, err := s.await(ctx, jobWait{jobID{id}, wait})
	return result, afterDoing("the job "+id+" has been made", err)
}

// afterDoing adds to a failed wait what has been done all the same, so that the model does not do it again.
func afterDoing(done string, err error) error {
	if err != nil {
		return fmt.Errorf("%s, but waiting for it failed: %w", done, err)
	}
	return nil
}

func (s Server) await(ctx context.Context, in jobWait) (*api.JobResult, error) {
	got, err := s.api.GetJobResultWithResponse(ctx, in.ID, &api.GetJobResultParams{Wait: in.seconds()})
	if err != nil {
		return nil, err
	}
	result := cmp.Or(got.JSON200, got.JSON202)
	result.Response = api.ChatCompletion{} // it only repeats the result
	return result, nil
}

func (s Server) listJobs(ctx context.Context, in jobFilter) (lines []string, err error) {
	params := api.ListJobsParams{Limit: new(pageSize), Order: new(api.OrderDesc)}
	if in.Status != "" {
		params.Status = &[]api.JobStatus{in.Status}
	}
	listed, err := s.api.ListJobsWithResponse(ctx, &params)
	if err != nil {
		return nil, err
	}
	lines = []string{}
	for _, job := range listed.JSON200.Jobs {
		lines = append(lines,
			fmt.Sprintf("%s %s %s on %s: %.100s", job.ID, job.Status, job.Execution, job.Profile, job.Prompt))
	}
	return lines, nil
}

func (s Server) listJobTools(ctx context.Context, in toolPage) (*api.ToolPage, error) {
	listed, err := s.api.ListJobToolsWithResponse(ctx, in.ID, &api.ListJobToolsParams{After: in.After})
	if err != nil {
		return nil, err
	}
	return listed.JSON200, nil
}

func (s Server) followUp(ctx context.Context, in followUp) (*api.JobResult, error) {
	if _, err := s.api.SendJobMessageWithResponse(ctx, in.ID, nil, api.FollowUpRequest{Text: in.Text}); err != nil {
		return nil, err
	}
	result, err := s.await(ctx, in.jobWait)
	return result, afterDoing("the follow-up has been sent", err)
}

func (s Server) controlJob(ctx context.Context, in jobControl) (_ *api.JobResult, err error) {
	switch in.Action {
	case "pause":
		_, err = s.api.PauseJobWithResponse(ctx, in.ID, api.Empty{})
	case "resume":
		_, err = s.api.ResumeJobWithResponse(ctx, in.ID, api.Empty{})
	case "cancel":
		_, err = s.api.CancelJobWithResponse(ctx, in.ID, api.Empty{})
	case "retry":
		_, err = s.api.RetryJobWithResponse(ctx, in.ID, api.RetryRequest{})
	default:
		err = fmt.Errorf("the action is pause, resume, cancel or retry, not %q", in.Action)
	}
	if err != nil {
		return nil, err
	}
	return s.await(ctx, jobWait{in.jobID, waitTime{new(0)}})
}
