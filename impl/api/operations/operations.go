// Package operations serves the Operations tag: metrics, deleting for good, and exports.
package operations

import (
	"context"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/operationsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/ops/metrics"
	"github.com/switchboard/switchboard/impl/ops/retention"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	DB          *models.DB
	Engine      *jobs.Engine
	Workflows   *workflows.Runner
	Journal     *journal.Journal
	Metrics     *metrics.Metrics
	Messages    *messages.Store
	Attachments *attachments.Store
	Retention   *retention.Retention
}

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := operationsapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	operationsapi.RegisterHandlersWithOptions(router, strict, operationsapi.GinServerOptions{
		ErrorHandler: gateway.FailParameter,
	})
}

// GetMetrics answers a scrape.
func (h Handlers) GetMetrics(
	context.Context, operationsapi.GetMetricsRequestObject,
) (operationsapi.GetMetricsResponseObject, error) {
	text, err := h.Metrics.Text()
	return operationsapi.GetMetrics200TextResponse(text), err
}

// DeleteJob deletes a job for good.
func (h Handlers) DeleteJob(
	ctx context.Context, request operationsapi.DeleteJobRequestObject,
) (operationsapi.DeleteJobResponseObject, error) {
	job, err := h.Engine.Store.Job(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	if job.Origin != models.OriginWorkflow { // a step is deleted only with its run
		if err := h.Engine.ReleaseWork(ctx, access.Caller(ctx), job.ID); err != nil {
			return nil, err
		}
	}
	return operationsapi.DeleteJob204Response{}, retention.DeleteJob(ctx, h.DB, request.ID)
}

// DeleteWorkflowRun deletes a run and its jobs for good.
func (h Handlers) DeleteWorkflowRun(
	ctx context.Context, request operationsapi.DeleteWorkflowRunRequestObject,
) (operationsapi.DeleteWorkflowRunResponseObject, error) {
	if err := h.Workflows.ReleaseWork(ctx, access.Caller(ctx), request.ID); err != nil {
		return nil, err
	}
	return operationsapi.DeleteWorkflowRun204Response{}, retention.DeleteRun(ctx, h.DB, request.ID)
}

// DeleteInboxMessage deletes a message for good.
func (h Handlers) DeleteInboxMessage(
	ctx context.Context, request operationsapi.DeleteInboxMessageRequestObject,
) (operationsapi.DeleteInboxMessageResponseObject, error) {
	return operationsapi.DeleteInboxMessage204Response{}, h.Retention.DeleteMessage(ctx, request.ID)
}
