package view

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/picture"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/models"
)

// Scheduler renders what holds back the jobs of some profiles.
func Scheduler(ctx context.Context, e *jobs.Engine, profiles profile.Set) (api.Scheduler, error) {
	state, err := e.Scheduler(ctx)
	rendered := api.Scheduler{Paused: state.Paused, Gates: []api.Gate{}}
	for _, gate := range state.Gates {
		held := profiles.Sharing(gate.Key).Names()
		if len(held) == 0 {
			continue
		}
		retryAt := gate.Until.UnixMilli()
		rendered.Gates = append(rendered.Gates, api.Gate{
			Profiles: held, Reason: api.Hold(gate.Reason), Message: gate.Message, RetryAt: retryAt,
		})
		if rendered.RetryAt == nil && gate.Reason == models.HoldQuota {
			rendered.RetryAt = &retryAt
		}
	}
	return rendered, err
}

// ImageInput renders a profile's standing with pictures.
func ImageInput(standing models.ImageProbe) api.ImageInput {
	rendered := api.ImageInput{
		Status: api.ImageInputStatusUnverified, ConfigRevision: standing.Revision, Detail: api.ImageInputDetailAuto,
		MIMETypes: picture.MediaTypes, MaxImages: picture.MaxImages, MaxDecodedBytes: picture.MaxBytes,
	}
	if standing.VerifiedAt != nil {
		rendered.Status, rendered.VerifiedAt, rendered.ProbeJobID = api.ImageInputStatusVerified, *standing.VerifiedAt, standing.JobID
	}
	return rendered
}
