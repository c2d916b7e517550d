package admin

import (
	"context"

	"github.com/switchboard/switchboard/gen/adminapi"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
)

// PauseScheduler stops jobs from starting.
func (h Handlers) PauseScheduler(
	ctx context.Context, _ adminapi.PauseSchedulerRequestObject,
) (adminapi.PauseSchedulerResponseObject, error) {
	if err := h.Engine.Gates.PauseScheduler(ctx); err != nil {
		return nil, err
	}
	state, err := view.Scheduler(ctx, h.Engine, h.Profiles)
	return adminapi.PauseScheduler200JSONResponse(state), err
}

// ResumeScheduler lets jobs start again.
func (h Handlers) ResumeScheduler(
	ctx context.Context, request adminapi.ResumeSchedulerRequestObject,
) (adminapi.ResumeSchedulerResponseObject, error) {
	if err := h.Engine.Gates.ResumeScheduler(ctx,
		gateway.Or(request.Body, api.ResumeSchedulerRequest{}).OpenGates); err != nil {
		return nil, err
	}
	state, err := view.Scheduler(ctx, h.Engine, h.Profiles)
	return adminapi.ResumeScheduler200JSONResponse(state), err
}

// StopServer begins a graceful stop.
func (h Handlers) StopServer(context.Context, adminapi.StopServerRequestObject) (adminapi.StopServerResponseObject, error) {
	h.Stop()
	return adminapi.StopServer200JSONResponse{Stopping: true}, nil
}
