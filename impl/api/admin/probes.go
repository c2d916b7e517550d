package admin

import (
	"context"

	"github.com/switchboard/switchboard/gen/adminapi"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/models"
)

// StartImageProbe queues a probe of a profile.
func (h Handlers) StartImageProbe(
	ctx context.Context, request adminapi.StartImageProbeRequestObject,
) (adminapi.StartImageProbeResponseObject, error) {
	caller := access.Caller(ctx)
	target, err := h.Profiles.Resolve(caller, request.Body.Profile)
	if err != nil {
		return nil, err
	}
	key, err := idempotency.NewKey(caller.ID, "startImageProbe", request.Body.RequestID.String(), target.Name)
	if err != nil {
		return nil, err
	}
	id, err := h.Prober.Start(ctx, caller, target, key)
	if err != nil {
		return nil, err
	}
	probe, job, err := h.Prober.Probe(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	return adminapi.StartImageProbe202JSONResponse{
		JobID: id, Status: api.JobStatus(job.Status), ConfigRevision: probe.Revision,
	}, nil
}

// GetImageProbe returns a probe's outcome, and its profile's standing now.
func (h Handlers) GetImageProbe(
	ctx context.Context, request adminapi.GetImageProbeRequestObject,
) (adminapi.GetImageProbeResponseObject, error) {
	probe, job, err := h.Prober.Probe(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	status := api.ImageProbeStatusPending
	if probe.VerifiedAt != nil {
		status = api.ImageProbeStatusVerified
	} else if job.Status.Ended() {
		status = api.ImageProbeStatusFailed
	}
	standing := models.ImageProbe{Revision: probe.Revision}
	if target := h.Profiles.Named(probe.Profile); target != nil {
		standing, err = h.Prober.Latest(ctx, target)
	}
	return adminapi.GetImageProbe200JSONResponse{
		JobID: job.ID, Status: status, JobStatus: api.JobStatus(job.Status), ImageInput: view.ImageInput(standing),
	}, err
}
