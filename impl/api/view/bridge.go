package view

import (
	"cmp"
	"context"
	"slices"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/picture"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/models"
)

// Scheduler renders what holds back the jobs of some profiles.
func Scheduler(ctx context.Context, e *jobs.Engine, profiles profile.Set) (api.Scheduler, error) {
	state, err := e.Gates.Scheduler(ctx)
	rendered := api.Scheduler{Paused: state.Paused, Gates: []api.Gate{}}
	for _, gate := range state.Gates {
		if one := renderGate(gate, profiles); len(one.Profiles) > 0 {
			rendered.Gates = append(rendered.Gates, one)
		}
	}
	slices.SortStableFunc(rendered.Gates, func(a, b api.Gate) int { return cmp.Compare(a.RetryAt, b.RetryAt) })
	for _, gate := range rendered.Gates {
		if gate.Reason == api.HoldQuota && gate.RetryAt != 0 {
			rendered.RetryAt = &gate.RetryAt
			break
		}
	}
	return rendered, err
}

func renderGate(gate models.Gate, profiles profile.Set) api.Gate {
	rendered := api.Gate{Reason: api.Hold(gate.Reason), Message: gate.Message}
	for _, p := range profiles {
		if jobs.Reaches(&gate, p) {
			rendered.Profiles = append(rendered.Profiles, p.Name)
		}
	}
	if gate.OneModel {
		rendered.Model = cmp.Or(gate.Model, "default")
	}
	if gate.Until != nil {
		rendered.RetryAt = gate.Until.UnixMilli()
	}
	return rendered
}

// ImageInput renders whether a probe has shown that a profile can see pictures.
func ImageInput(probe models.ImageProbe) api.ImageInput {
	rendered := api.ImageInput{
		Status: api.ImageInputStatusUnverified, ConfigRevision: probe.Revision, Detail: api.ImageInputDetailAuto,
		MIMETypes: picture.MediaTypes,
		// More are taken, but the reference API allows only these two values, and its clients may check them.
		MaxImages: 5, MaxDecodedBytes: 6_000_000,
	}
	if probe.VerifiedAt != nil {
		rendered.Status = api.ImageInputStatusVerified
		rendered.VerifiedAt, rendered.ProbeJobID = *probe.VerifiedAt, probe.JobID
	}
	return rendered
}
