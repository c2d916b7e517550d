package workflows

import (
	"context"

	"github.com/switchboard/switchboard/gen/workflowsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/platform/access"
)

// GetWorkflowRunDiff shows what a run has changed in its worktree.
func (h Handlers) GetWorkflowRunDiff(
	ctx context.Context, request workflowsapi.GetWorkflowRunDiffRequestObject,
) (workflowsapi.GetWorkflowRunDiffResponseObject, error) {
	diff, err := h.Workflows.Diff(ctx, access.Caller(ctx), request.ID)
	return workflowsapi.GetWorkflowRunDiff200JSONResponse(view.Diff(diff)), err
}

// MergeWorkflowRunWork brings a run's branch into the user's checkout.
func (h Handlers) MergeWorkflowRunWork(
	ctx context.Context, request workflowsapi.MergeWorkflowRunWorkRequestObject,
) (workflowsapi.MergeWorkflowRunWorkResponseObject, error) {
	if err := gateway.RefuseAgents(ctx, h.Supervisor); err != nil {
		return nil, err
	}
	run, err := h.Workflows.Settle(ctx, access.Caller(ctx), request.ID, (*jobs.Engine).MergeWork)
	return workflowsapi.MergeWorkflowRunWork200JSONResponse(renderRun(run)), err
}

// DiscardWorkflowRunWork deletes a run's worktree and branch.
func (h Handlers) DiscardWorkflowRunWork(
	ctx context.Context, request workflowsapi.DiscardWorkflowRunWorkRequestObject,
) (workflowsapi.DiscardWorkflowRunWorkResponseObject, error) {
	run, err := h.Workflows.Settle(ctx, access.Caller(ctx), request.ID, (*jobs.Engine).DiscardWork)
	return workflowsapi.DiscardWorkflowRunWork200JSONResponse(renderRun(run)), err
}

// KeepWorkflowRunWork leaves a run's worktree to the user.
func (h Handlers) KeepWorkflowRunWork(
	ctx context.Context, request workflowsapi.KeepWorkflowRunWorkRequestObject,
) (workflowsapi.KeepWorkflowRunWorkResponseObject, error) {
	run, err := h.Workflows.Settle(ctx, access.Caller(ctx), request.ID, (*jobs.Engine).KeepWork)
	return workflowsapi.KeepWorkflowRunWork200JSONResponse(renderRun(run)), err
}
