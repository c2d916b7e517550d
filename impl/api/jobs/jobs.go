// Package jobs serves the Jobs tag: reading jobs, controlling them, and the state of the bridge. The rules are in
// bridge/jobs.
package jobs

import (
	"cmp"
	"context"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/jobsapi"
	"github.com/switchboard/switchboard/impl/api/chat/openai"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	Engine    *jobs.Engine
	Workflows *workflows.Runner
	Journal   *journal.Journal
	Profiles  profile.Set
	Config    config.Config
	// Supervisor knows the processes that agents have started.
	Supervisor *process.Supervisor
	// Stopping ends long polls.
	Stopping context.Context
}

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := jobsapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	jobsapi.RegisterHandlersWithOptions(router, strict, jobsapi.GinServerOptions{ErrorHandler: gateway.FailParameter})
}

// CreateJob starts a background agent job.
func (h Handlers) CreateJob(
	ctx context.Context, request jobsapi.CreateJobRequestObject,
) (jobsapi.CreateJobResponseObject, error) {
	caller, body := access.Caller(ctx), request.Body
	target, native, err := h.Profiles.Choose(ctx, caller, cmp.Or(body.Profile, h.usualProfile(caller)))
	if err != nil {
		return nil, err
	}
	key, err := idempotency.NewKey(caller.ID, "createJob", gateway.Or(request.Params.IdempotencyKey, ""), body)
	if err != nil {
		return nil, err
	}
	if len(body.Allow) > 0 {
		if err := gateway.RefuseAgents(ctx, h.Supervisor); err != nil {
			return nil, err
		}
	}
	files, err := givenFiles(body)
	if err != nil {
		return nil, err
	}
	ticket, err := h.Engine.Submit(ctx, jobs.Spec{
		Principal: caller, Profile: target.Name, NativeModel: native, Execution: models.ExecutionAgent, Background: true,
		Prompt: body.Prompt, Folder: body.Folder, Worktree: body.Worktree, ReadOnly: body.ReadOnly,
		Asks: body.Approvals == api.ApprovalModeAsk, Allow: body.Allow, Files: files, Fallback: body.Fallback,
	}, key)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, ticket.Job)
	return jobsapi.CreateJob202JSONResponse(rendered), err
}

// usualProfile is the default profile or, for a caller who may not use that, its first.
func (h Handlers) usualProfile(caller access.Principal) string {
	if allowed := h.Profiles.For(caller); len(allowed) > 0 {
		return allowed.Preferred().Name
	}
	return h.Profiles.Preferred().Name
}

// ListJobs returns a page of jobs.
func (h Handlers) ListJobs(
	ctx context.Context, request jobsapi.ListJobsRequestObject,
) (jobsapi.ListJobsResponseObject, error) {
	p := request.Params
	found, more, err := h.Engine.Store.Jobs(ctx, access.Caller(ctx), jobs.Filter{
		Statuses: gateway.Strings[models.JobStatus](gateway.Or(p.Status, nil)), Profile: gateway.Or(p.Profile, ""),
		Principal: gateway.Or(p.Principal, ""), Search: gateway.Or(p.Q, ""),
		Since: gateway.Or(p.Since, time.Time{}), Until: gateway.Or(p.Until, time.Time{}),
		NewestFirst: gateway.Or(p.Order, api.OrderAsc) == api.OrderDesc, After: gateway.Or(p.After, ""),
		Limit: gateway.Or(p.Limit, models.DefaultPageSize),
	})
	if err != nil {
		return nil, err
	}
	var page jobsapi.ListJobs200JSONResponse
	if more {
		page.NextCursor = &found[len(found)-1].ID
	}
	page.Jobs, err = view.Jobs(ctx, h.Engine, found)
	return page, err
}

// GetJob returns a job and, for inference, what it was asked.
func (h Handlers) GetJob(ctx context.Context, request jobsapi.GetJobRequestObject) (jobsapi.GetJobResponseObject, error) {
	job, err := h.Engine.Store.Job(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	if err != nil {
		return nil, err
	}
	if job.Execution != models.ExecutionInference {
		return jobsapi.GetJob200JSONResponse(rendered), nil
	}
	asked, err := h.Engine.Store.Request(ctx, job)
	rendered.Completion = openai.Echo(profile.ModelPrefix+job.Profile, asked)
	return jobsapi.GetJob200JSONResponse(rendered), err
}

// GetJobInput returns what an inference job was asked.
func (h Handlers) GetJobInput(
	ctx context.Context, request jobsapi.GetJobInputRequestObject,
) (jobsapi.GetJobInputResponseObject, error) {
	job, err := h.Engine.Store.Job(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	if job.Execution != models.ExecutionInference {
		return nil, problem.NotFound("inference job")
	}
	asked, err := h.Engine.Store.Request(ctx, job)
	return jobsapi.GetJobInput200JSONResponse(view.Input(asked)), err
}

// GetJobResult returns how a job ended, waiting for that if asked to.
func (h Handlers) GetJobResult(
	ctx context.Context, request jobsapi.GetJobResultRequestObject,
) (jobsapi.GetJobResultResponseObject, error) {
	wait, cancel := wake.LongPoll(ctx, h.Stopping, time.Duration(gateway.Or(request.Params.Wait, 0))*time.Second)
	defer cancel()
	job, err := h.Engine.Await(ctx, wait, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	result, err := view.Result(ctx, h.Engine, job)
	if !job.Status.Ended() {
		return jobsapi.GetJobResult202JSONResponse(result), err
	}
	return jobsapi.GetJobResult200JSONResponse(result), err
}

// GetJobDiff returns what a job has changed.
func (h Handlers) GetJobDiff(
	ctx context.Context, request jobsapi.GetJobDiffRequestObject,
) (jobsapi.GetJobDiffResponseObject, error) {
	job, err := h.Engine.Store.Job(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	diff, err := h.Engine.Diff(ctx, job)
	return jobsapi.GetJobDiff200JSONResponse(view.Diff(diff)), err
}

// ListJobAttempts returns a job's attempts, without their fences.
func (h Handlers) ListJobAttempts(
	ctx context.Context, request jobsapi.ListJobAttemptsRequestObject,
) (jobsapi.ListJobAttemptsResponseObject, error) {
	job, err := h.Engine.Store.Job(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	attempts, err := h.Engine.Store.Attempts(ctx, job)
	return jobsapi.ListJobAttempts200JSONResponse{Attempts: gateway.Each(attempts, func(a models.Attempt) api.Attempt {
		return api.Attempt{
			ID: a.ID, JobID: a.JobID, Status: api.JobStatus(a.Status), Profile: a.Profile, Model: a.Model,
			ErrorCode: a.End.ErrorCode, InputTokens: a.End.InputTokens, CachedTokens: a.End.CachedTokens,
			OutputTokens: a.End.OutputTokens, CreatedAt: a.CreatedAt, UpdatedAt: a.UpdatedAt,
		}
	})}, err
}

// ListJobMessages returns a job's conversation.
func (h Handlers) ListJobMessages(
	ctx context.Context, request jobsapi.ListJobMessagesRequestObject,
) (jobsapi.ListJobMessagesResponseObject, error) {
	job, err := h.Engine.Store.Job(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return jobsapi.ListJobMessages200JSONResponse{Messages: rendered.Messages, Pending: rendered.PendingMessages}, err
}
