// Package workflows serves the Workflows tag: templates, their runs and their schedules. The rules are in
// bridge/workflows and bridge/schedules.
package workflows

import (
	"context"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/workflowsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/bridge/schedules"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	Workflows *workflows.Runner
	Schedules *schedules.Schedules
	// Supervisor knows the processes that agents have started.
	Supervisor *process.Supervisor
	// Stopping ends long polls.
	Stopping context.Context
}

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := workflowsapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	workflowsapi.RegisterHandlersWithOptions(router, strict, workflowsapi.GinServerOptions{
		ErrorHandler: gateway.FailParameter,
	})
}

// StartWorkflowRun starts a run of a template.
func (h Handlers) StartWorkflowRun(
	ctx context.Context, request workflowsapi.StartWorkflowRunRequestObject,
) (workflowsapi.StartWorkflowRunResponseObject, error) {
	caller, body := access.Caller(ctx), request.Body
	key, err := idempotency.NewKey(caller.ID, "startWorkflowRun", gateway.Or(request.Params.IdempotencyKey, ""), body)
	if err != nil {
		return nil, err
	}
	run, err := h.Workflows.Submit(ctx, workflows.Spec{
		Principal: caller, TemplateID: body.TemplateID, Inputs: body.Inputs, Folder: body.Folder,
		CheckTemplate: func(template models.Template) error { return h.refuseAgentsIfUnconfined(ctx, template) },
	}, key)
	return workflowsapi.StartWorkflowRun202JSONResponse(renderRun(run)), err
}

// ListWorkflowRuns returns a page of runs.
func (h Handlers) ListWorkflowRuns(
	ctx context.Context, request workflowsapi.ListWorkflowRunsRequestObject,
) (workflowsapi.ListWorkflowRunsResponseObject, error) {
	runs, more, err := h.Workflows.Runs(ctx, access.Caller(ctx), gateway.Or(request.Params.After, ""),
		gateway.Or(request.Params.Limit, models.DefaultPageSize))
	page := workflowsapi.ListWorkflowRuns200JSONResponse{Runs: gateway.Each(runs, renderRun)}
	if more {
		page.NextCursor = &runs[len(runs)-1].ID
	}
	return page, err
}

// GetWorkflowRun returns a run, waiting for its end if asked to.
func (h Handlers) GetWorkflowRun(
	ctx context.Context, request workflowsapi.GetWorkflowRunRequestObject,
) (workflowsapi.GetWorkflowRunResponseObject, error) {
	wait, cancel := wake.LongPoll(ctx, h.Stopping, time.Duration(gateway.Or(request.Params.Wait, 0))*time.Second)
	defer cancel()
	run, err := h.Workflows.Await(ctx, wait, access.Caller(ctx), request.ID)
	return workflowsapi.GetWorkflowRun200JSONResponse(renderRun(run)), err
}

// PauseWorkflowRun pauses a run.
func (h Handlers) PauseWorkflowRun(
	ctx context.Context, request workflowsapi.PauseWorkflowRunRequestObject,
) (workflowsapi.PauseWorkflowRunResponseObject, error) {
	run, err := h.Workflows.Pause(ctx, access.Caller(ctx), request.ID)
	return workflowsapi.PauseWorkflowRun200JSONResponse(renderRun(run)), err
}

// ResumeWorkflowRun resumes a run.
func (h Handlers) ResumeWorkflowRun(
	ctx context.Context, request workflowsapi.ResumeWorkflowRunRequestObject,
) (workflowsapi.ResumeWorkflowRunResponseObject, error) {
	run, err := h.Workflows.Resume(ctx, access.Caller(ctx), request.ID)
	return workflowsapi.ResumeWorkflowRun200JSONResponse(renderRun(run)), err
}

// CancelWorkflowRun cancels a run.
func (h Handlers) CancelWorkflowRun(
	ctx context.Context, request workflowsapi.CancelWorkflowRunRequestObject,
) (workflowsapi.CancelWorkflowRunResponseObject, error) {
	run, err := h.Workflows.Cancel(ctx, access.Caller(ctx), request.ID)
	return workflowsapi.CancelWorkflowRun200JSONResponse(renderRun(run)), err
}

// renderRun renders nil, which comes with an error, as the zero value.
func renderRun(run *workflows.Run) api.WorkflowRun {
	if run == nil {
		return api.WorkflowRun{}
	}
	rendered := api.WorkflowRun{
		ID: run.ID, Principal: run.Principal, Template: renderTemplate(run.Template), Inputs: run.Inputs,
		Folder: run.Folder, JobIds: run.JobIDs(),
		Status: api.JobStatus(run.Status), PauseRequested: run.PauseRequested, CancelRequested: run.CancelRequested,
		Blocked: run.Blocked(), Error: run.Error, ScheduleID: run.ScheduleID, CreatedAt: run.CreatedAt,
	}
	if job := run.WorkJob(); job != nil {
		rendered.Outcome, rendered.Work = view.Outcome(job), api.WorkChoice(job.Work)
		rendered.Outcome.Denials = nil
	}
	for i, step := range run.Template.Steps {
		state := api.WorkflowStep{ID: step.ID, Execution: api.Execution(step.Execution()), Needs: workflows.Needs(run.Template, i)}
		if started := run.Step(step.ID); started != nil {
			state.JobID, state.Status = started.JobID, api.JobStatus(started.Status)
		}
		if job := run.Job(step.ID); job != nil {
			state.Outcome = view.Outcome(job)
		}
		rendered.Steps = append(rendered.Steps, state)
	}
	return rendered
}
