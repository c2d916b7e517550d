// Package jobs serves the Jobs tag: reading jobs, controlling them, and the state of the bridge. The rules are the engine's.
package jobs

import (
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
	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	DB       *models.DB
	Engine   *jobs.Engine
	Flows    *workflows.Runner
	Journal  *journal.Journal
	Profiles profile.Set
	Config   config.Config
	// Stopping ends long polls.
	Stopping context.Context
}

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := jobsapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	jobsapi.RegisterHandlersWithOptions(router, strict, jobsapi.GinServerOptions{ErrorHandler: gateway.FailParameter})
}

// ListJobs returns a page of jobs.
func (h Handlers) ListJobs(
	ctx context.Context, request jobsapi.ListJobsRequestObject,
) (jobsapi.ListJobsResponseObject, error) {
	p := request.Params
	jobs, more, err := h.Engine.Jobs(ctx, access.Caller(ctx), jobs.Filter{
		Statuses: gateway.Strings[models.JobStatus](gateway.Or(p.Status, nil)), Profile: gateway.Or(p.Profile, ""),
		Principal: gateway.Or(p.Principal, ""),
		Since:     gateway.Or(p.Since, time.Time{}), Until: gateway.Or(p.Until, time.Time{}),
		NewestFirst: gateway.Or(p.Order, api.OrderAsc) == api.OrderDesc, After: gateway.Or(p.After, ""),
		Limit: gateway.Or(p.Limit, models.DefaultPageSize),
	})
	if err != nil {
		return nil, err
	}
	var page jobsapi.ListJobs200JSONResponse
	if more {
		page.NextCursor = &jobs[len(jobs)-1].ID
	}
	page.Jobs, err = view.Jobs(ctx, h.Engine, jobs)
	return page, err
}

// GetJob returns a job and, for inference, what it was asked.
func (h Handlers) GetJob(ctx context.Context, request jobsapi.GetJobRequestObject) (jobsapi.GetJobResponseObject, error) {
	job, err := h.Engine.Job(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	if err != nil || job.Execution != models.ExecutionInference {
		return jobsapi.GetJob200JSONResponse(rendered), err
	}
	asked, err := h.Engine.Request(ctx, job)
	rendered.Completion = openai.Echo(profile.ModelPrefix+job.Profile, asked)
	return jobsapi.GetJob200JSONResponse(rendered), err
}

// GetJobResult returns how a job ended, waiting for that if asked to.
func (h Handlers) GetJobResult(
	ctx context.Context, request jobsapi.GetJobResultRequestObject,
) (jobsapi.GetJobResultResponseObject, error) {
	patience, cancel := wake.Patience(ctx, h.Stopping, time.Duration(gateway.Or(request.Params.Wait, 0))*time.Second)
	defer cancel()
	job, err := h.Engine.Await(ctx, patience, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	result := api.JobResult{
		ID: job.ID, Status: api.JobStatus(job.Status), Error: gateway.OrNull(job.Error), ErrorCode: job.ErrorCode,
		Branch: job.Branch, Denials: view.Denials(job),
	}
	if !job.Status.Ended() {
		return jobsapi.GetJobResult202JSONResponse(result), nil
	}
	answer, err := jobs.AnswerOf(job)
	if job.Status == models.JobSucceeded {
		result.Result, result.Response = &answer.Text, openai.Completion(job, answer)
	}
	return jobsapi.GetJobResult200JSONResponse(result), err
}

// ListJobAttempts returns a job's attempts, without their fences.
func (h Handlers) ListJobAttempts(
	ctx context.Context, request jobsapi.ListJobAttemptsRequestObject,
) (jobsapi.ListJobAttemptsResponseObject, error) {
	job, err := h.Engine.Job(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	attempts, err := h.Engine.Attempts(ctx, job)
	return jobsapi.ListJobAttempts200JSONResponse{Attempts: gateway.Each(attempts, func(a models.Attempt) api.Attempt {
		return api.Attempt{
			ID: a.ID, JobID: a.JobID, Status: api.JobStatus(a.Status), CreatedAt: a.CreatedAt, UpdatedAt: a.UpdatedAt,
		}
	})}, err
}

// ListJobMessages returns a job's conversation.
func (h Handlers) ListJobMessages(
	ctx context.Context, request jobsapi.ListJobMessagesRequestObject,
) (jobsapi.ListJobMessagesResponseObject, error) {
	job, err := h.Engine.Job(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return jobsapi.ListJobMessages200JSONResponse{Messages: rendered.Messages, Pending: rendered.PendingMessages}, err
}
