// Package channel serves the Channel tag: interactive sessions that claim jobs as hosts. The rules are the engine's.
package channel

import (
	"context"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/channelapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/platform/access"
)

// Handlers implements the tag's generated interface.
type Handlers struct{ Engine *jobs.Engine }

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := channelapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	channelapi.RegisterHandlersWithOptions(router, strict, channelapi.GinServerOptions{ErrorHandler: gateway.FailParameter})
}

// HeartbeatHost takes or extends a lease.
func (h Handlers) HeartbeatHost(
	ctx context.Context, request channelapi.HeartbeatHostRequestObject,
) (channelapi.HeartbeatHostResponseObject, error) {
	err := h.Engine.Hosts.Heartbeat(ctx, access.Caller(ctx), request.Body.ID)
	return channelapi.HeartbeatHost200JSONResponse{ExpiresInMs: jobs.HostLease.Milliseconds()}, err
}

// DisconnectHost ends a lease.
func (h Handlers) DisconnectHost(
	ctx context.Context, request channelapi.DisconnectHostRequestObject,
) (channelapi.DisconnectHostResponseObject, error) {
	err := h.Engine.Hosts.Disconnect(ctx, access.Caller(ctx), request.Body.ID)
	return channelapi.DisconnectHost200JSONResponse{Disconnected: true}, err
}

// ListPendingChannelJobs returns the jobs that may be claimed.
func (h Handlers) ListPendingChannelJobs(
	ctx context.Context, _ channelapi.ListPendingChannelJobsRequestObject,
) (channelapi.ListPendingChannelJobsResponseObject, error) {
	jobs, err := h.Engine.Hosts.Pending(ctx, access.Caller(ctx))
	if err != nil {
		return nil, err
	}
	rendered, err := view.Jobs(ctx, h.Engine, jobs)
	return channelapi.ListPendingChannelJobs200JSONResponse{Jobs: rendered}, err
}

// ClaimChannelJob gives a job to a host.
func (h Handlers) ClaimChannelJob(
	ctx context.Context, request channelapi.ClaimChannelJobRequestObject,
) (channelapi.ClaimChannelJobResponseObject, error) {
	job, attempt, err := h.Engine.Hosts.Claim(ctx, access.Caller(ctx), request.Body.HostID, request.Body.JobID)
	if err != nil {
		return nil, err
	}
	claimed := api.ClaimedAttempt{
		ID: attempt.ID, JobID: job.ID, Owner: attempt.HostID, Fence: attempt.Fence, Status: api.JobStatus(attempt.Status),
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return channelapi.ClaimChannelJob200JSONResponse{Attempt: claimed, Job: rendered}, err
}

// ReportChannelProgress records progress, and tells the host whether to go on.
func (h Handlers) ReportChannelProgress(
	ctx context.Context, request channelapi.ReportChannelProgressRequestObject,
) (channelapi.ReportChannelProgressResponseObject, error) {
	body := request.Body
	job, err := h.Engine.Hosts.Progress(ctx, fence(ctx, body.HostID, body.AttemptID, body.Fence), body.Text)
	if err != nil {
		return nil, err
	}
	return channelapi.ReportChannelProgress200JSONResponse{Status: api.JobStatus(job.Status)}, nil
}

// CompleteChannelJob ends a job with its answer.
func (h Handlers) CompleteChannelJob(
	ctx context.Context, request channelapi.CompleteChannelJobRequestObject,
) (channelapi.CompleteChannelJobResponseObject, error) {
	body := request.Body
	job, err := h.Engine.Hosts.Complete(ctx, fence(ctx, body.HostID, body.AttemptID, body.Fence), body.Result)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return channelapi.CompleteChannelJob200JSONResponse(rendered), err
}

// ConfirmChannelStop ends an attempt that was asked to stop.
func (h Handlers) ConfirmChannelStop(
	ctx context.Context, request channelapi.ConfirmChannelStopRequestObject,
) (channelapi.ConfirmChannelStopResponseObject, error) {
	body := request.Body
	job, err := h.Engine.Hosts.Stopped(ctx, fence(ctx, body.HostID, body.AttemptID, body.Fence))
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return channelapi.ConfirmChannelStop200JSONResponse(rendered), err
}

func fence(ctx context.Context, hostID, attemptID, secret string) jobs.Fence {
	return jobs.Fence{Caller: access.Caller(ctx), HostID: hostID, AttemptID: attemptID, Secret: secret}
}
