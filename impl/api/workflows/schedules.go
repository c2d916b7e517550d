package workflows

import (
	"context"
	"maps"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/workflowsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/schedules"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/precondition"
	"github.com/switchboard/switchboard/models"
)

// ListSchedules returns every schedule.
func (h Handlers) ListSchedules(
	ctx context.Context, _ workflowsapi.ListSchedulesRequestObject,
) (workflowsapi.ListSchedulesResponseObject, error) {
	all, err := h.Schedules.List(ctx)
	return workflowsapi.ListSchedules200JSONResponse{Schedules: gateway.Each(all, renderSchedule)}, err
}

// GetSchedule returns a schedule with its version.
func (h Handlers) GetSchedule(
	ctx context.Context, request workflowsapi.GetScheduleRequestObject,
) (workflowsapi.GetScheduleResponseObject, error) {
	schedule, err := h.Schedules.Get(ctx, request.ScheduleID)
	return workflowsapi.GetSchedule200JSONResponse{
		Body: renderSchedule(schedule), Headers: workflowsapi.GetSchedule200ResponseHeaders{ETag: schedules.ETag(schedule.Schedule)},
	}, err
}

// PutSchedule creates or replaces a schedule.
func (h Handlers) PutSchedule(
	ctx context.Context, request workflowsapi.PutScheduleRequestObject,
) (workflowsapi.PutScheduleResponseObject, error) {
	if err := gateway.RefuseAgents(ctx, h.Supervisor); err != nil {
		return nil, err
	}
	body := request.Body
	wanted := models.Schedule{
		ID: request.ScheduleID, Cron: body.Cron, Timezone: body.Timezone, TemplateID: body.TemplateID,
		Inputs: map[string]string{}, Folder: body.Folder,
	}
	maps.Copy(wanted.Inputs, body.Inputs)
	schedule, err := h.Schedules.Put(ctx, wanted, precondition.From(request.Params.IfMatch, request.Params.IfNoneMatch))
	return workflowsapi.PutSchedule200JSONResponse{
		Body: renderSchedule(schedule), Headers: workflowsapi.PutSchedule200ResponseHeaders{ETag: schedules.ETag(schedule.Schedule)},
	}, err
}

// DeleteSchedule deletes a schedule.
func (h Handlers) DeleteSchedule(
	ctx context.Context, request workflowsapi.DeleteScheduleRequestObject,
) (workflowsapi.DeleteScheduleResponseObject, error) {
	return workflowsapi.DeleteSchedule200JSONResponse{Deleted: true}, h.Schedules.Delete(ctx, request.ScheduleID)
}

// PauseSchedule pauses a schedule.
func (h Handlers) PauseSchedule(
	ctx context.Context, request workflowsapi.PauseScheduleRequestObject,
) (workflowsapi.PauseScheduleResponseObject, error) {
	schedule, err := h.Schedules.SetPaused(ctx, request.ScheduleID, true)
	return workflowsapi.PauseSchedule200JSONResponse(renderSchedule(schedule)), err
}

// ResumeSchedule resumes a schedule.
func (h Handlers) ResumeSchedule(
	ctx context.Context, request workflowsapi.ResumeScheduleRequestObject,
) (workflowsapi.ResumeScheduleResponseObject, error) {
	schedule, err := h.Schedules.SetPaused(ctx, request.ScheduleID, false)
	return workflowsapi.ResumeSchedule200JSONResponse(renderSchedule(schedule)), err
}

// RunSchedule starts a schedule's run now.
func (h Handlers) RunSchedule(
	ctx context.Context, request workflowsapi.RunScheduleRequestObject,
) (workflowsapi.RunScheduleResponseObject, error) {
	if err := gateway.RefuseAgents(ctx, h.Supervisor); err != nil {
		return nil, err
	}
	key, err := idempotency.NewKey(access.OwnerID, "runSchedule", gateway.Or(request.Params.IdempotencyKey, ""), request.ScheduleID)
	if err != nil {
		return nil, err
	}
	run, err := h.Schedules.RunNow(ctx, request.ScheduleID, key)
	return workflowsapi.RunSchedule202JSONResponse(renderRun(run)), err
}

func renderSchedule(s schedules.Schedule) api.Schedule {
	return api.Schedule{
		ID: s.ID, Cron: s.Cron, Timezone: s.Timezone, TemplateID: s.TemplateID, Inputs: s.Inputs, Folder: s.Folder,
		Paused: s.NextAt == nil, NextAt: gateway.Or(s.NextAt, time.Time{}), Missed: s.Missed,
		LastRun: api.ScheduledRun{ID: s.LastRun.ID, Status: api.JobStatus(s.LastRun.Status), CreatedAt: s.LastRun.CreatedAt},
	}
}
