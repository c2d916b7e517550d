package jobs

import (
	"context"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/jobsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// PauseJob asks a job to pause.
func (h Handlers) PauseJob(
	ctx context.Context, request jobsapi.PauseJobRequestObject,
) (jobsapi.PauseJobResponseObject, error) {
	job, err := h.control(ctx, request.ID, h.Engine.Pause)
	return jobsapi.PauseJob200JSONResponse(job), err
}

// ResumeJob queues a paused job.
func (h Handlers) ResumeJob(
	ctx context.Context, request jobsapi.ResumeJobRequestObject,
) (jobsapi.ResumeJobResponseObject, error) {
	job, err := h.control(ctx, request.ID, h.Engine.Resume)
	return jobsapi.ResumeJob200JSONResponse(job), err
}

// CancelJob asks a job to end.
func (h Handlers) CancelJob(
	ctx context.Context, request jobsapi.CancelJobRequestObject,
) (jobsapi.CancelJobResponseObject, error) {
	job, err := h.control(ctx, request.ID, h.Engine.Cancel)
	return jobsapi.CancelJob200JSONResponse(job), err
}

// RetryJob queues a job that ended badly.
func (h Handlers) RetryJob(
	ctx context.Context, request jobsapi.RetryJobRequestObject,
) (jobsapi.RetryJobResponseObject, error) {
	job, err := h.control(ctx, request.ID, func(tx *models.Tx, job *models.Job) error {
		return h.Engine.Retry(tx, job, gateway.Or(request.Body, api.RetryRequest{}).Continue)
	})
	return jobsapi.RetryJob202JSONResponse(job), err
}

func (h Handlers) control(ctx context.Context, id string, apply func(*models.Tx, *models.Job) error) (api.Job, error) {
	job, err := h.Engine.Control(ctx, access.Caller(ctx), id, apply)
	if err != nil {
		return api.Job{}, err
	}
	return view.Job(ctx, h.Engine, job)
}

// SendJobMessage adds a follow-up to an agent job.
func (h Handlers) SendJobMessage(
	ctx context.Context, request jobsapi.SendJobMessageRequestObject,
) (jobsapi.SendJobMessageResponseObject, error) {
	caller, text := access.Caller(ctx), request.Body.Text
	if strings.TrimSpace(text) == "" {
		return nil, problem.Invalid("text: it is blank.")
	}
	key, err := idempotency.NewKey(caller.ID, "sendJobMessage", gateway.Or(request.Params.IdempotencyKey, ""),
		request.ID, text)
	if err != nil {
		return nil, err
	}
	job, err := h.Engine.FollowUp(ctx, caller, request.ID, text, key)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return jobsapi.SendJobMessage202JSONResponse(rendered), err
}
