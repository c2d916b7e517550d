package jobs

import (
	"context"
	"maps"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/jobsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// PauseJob asks a job to pause.
func (h Handlers) PauseJob(
	ctx context.Context, request jobsapi.PauseJobRequestObject,
) (jobsapi.PauseJobResponseObject, error) {
	job, err := h.Engine.Control(ctx, access.Caller(ctx), request.ID, h.Engine.Pause)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return jobsapi.PauseJob200JSONResponse(rendered), err
}

// ResumeJob queues a paused job.
func (h Handlers) ResumeJob(
	ctx context.Context, request jobsapi.ResumeJobRequestObject,
) (jobsapi.ResumeJobResponseObject, error) {
	job, err := h.Engine.Resume(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return jobsapi.ResumeJob200JSONResponse(rendered), err
}

// CancelJob asks a job to end.
func (h Handlers) CancelJob(
	ctx context.Context, request jobsapi.CancelJobRequestObject,
) (jobsapi.CancelJobResponseObject, error) {
	job, err := h.Engine.Control(ctx, access.Caller(ctx), request.ID, h.Engine.Cancel)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return jobsapi.CancelJob200JSONResponse(rendered), err
}

// RetryJob queues a job that ended badly.
func (h Handlers) RetryJob(
	ctx context.Context, request jobsapi.RetryJobRequestObject,
) (jobsapi.RetryJobResponseObject, error) {
	sameSession := gateway.Or(request.Body, api.RetryRequest{}).Continue
	job, err := h.Engine.Retry(ctx, access.Caller(ctx), request.ID, sameSession)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return jobsapi.RetryJob202JSONResponse(rendered), err
}

// MoveJob puts a job on another profile.
func (h Handlers) MoveJob(ctx context.Context, request jobsapi.MoveJobRequestObject) (jobsapi.MoveJobResponseObject, error) {
	caller := access.Caller(ctx)
	target, native, err := h.Profiles.Choose(ctx, caller, request.Body.Profile)
	if err != nil {
		return nil, err
	}
	job, err := h.Engine.Reassign(ctx, caller, request.ID, target, native)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return jobsapi.MoveJob200JSONResponse(rendered), err
}

// KeepJobWork leaves a job's worktree to the user.
func (h Handlers) KeepJobWork(
	ctx context.Context, request jobsapi.KeepJobWorkRequestObject,
) (jobsapi.KeepJobWorkResponseObject, error) {
	job, err := h.Engine.KeepWork(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return jobsapi.KeepJobWork200JSONResponse(rendered), err
}

// DiscardJobWork deletes a job's worktree and branch, or its scratch folder.
func (h Handlers) DiscardJobWork(
	ctx context.Context, request jobsapi.DiscardJobWorkRequestObject,
) (jobsapi.DiscardJobWorkResponseObject, error) {
	job, err := h.Engine.DiscardWork(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return jobsapi.DiscardJobWork200JSONResponse(rendered), err
}

// MergeJobWork brings a job's branch into the user's checkout.
func (h Handlers) MergeJobWork(
	ctx context.Context, request jobsapi.MergeJobWorkRequestObject,
) (jobsapi.MergeJobWorkResponseObject, error) {
	if err := gateway.RefuseAgents(ctx, h.Supervisor); err != nil {
		return nil, err
	}
	job, err := h.Engine.MergeWork(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return jobsapi.MergeJobWork200JSONResponse(rendered), err
}

// AttachJob returns the command that opens a job's session.
func (h Handlers) AttachJob(
	ctx context.Context, request jobsapi.AttachJobRequestObject,
) (jobsapi.AttachJobResponseObject, error) {
	open, err := h.Engine.Attach(ctx, access.Caller(ctx), request.ID)
	env := map[string]string{}
	maps.Copy(env, open.Env)
	return jobsapi.AttachJob200JSONResponse{Command: open.Command, Folder: open.Folder, Env: env}, err
}

// SendJobMessage adds a follow-up to an agent job.
func (h Handlers) SendJobMessage(
	ctx context.Context, request jobsapi.SendJobMessageRequestObject,
) (jobsapi.SendJobMessageResponseObject, error) {
	caller, text := access.Caller(ctx), request.Body.Text
	if strings.TrimSpace(text) == "" {
		return nil, problem.Invalid("text: it is blank.")
	}
	// The same text with and without "now" is the same message.
	key, err := idempotency.NewKey(caller.ID, "sendJobMessage", gateway.Or(request.Params.IdempotencyKey, ""),
		request.ID, text)
	if err != nil {
		return nil, err
	}
	job, err := h.Engine.FollowUp(ctx, caller, request.ID, jobs.FollowUp{Text: text, Now: request.Body.Now}, key)
	if err != nil {
		return nil, err
	}
	rendered, err := view.Job(ctx, h.Engine, job)
	return jobsapi.SendJobMessage202JSONResponse(rendered), err
}
