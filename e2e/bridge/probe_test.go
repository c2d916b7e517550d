package bridge_test

import (
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

const probes = "/v1/bridge/image-input/probes"

func TestAnImageProbeVerifiesOneRevision(t *testing.T) {
	t.Parallel()
	harness.OnEachKind(t, func(t *testing.T, worker string) {
		var sighted atomic.Bool
		b, _ := serveKind(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			if !sighted.Load() {
				return fakemodel.Say("00000000")
			}
			return fakemodel.Say("It shows " + fakemodel.ReadDigits(request.Last().Images[0]) + ".")
		})
		probe := func(requestID string) api.ImageProbe {
			receipt := harness.Decode[api.ImageProbeReceipt](t,
				b.post(probes, harness.JSON(object{"profile": "default", "request_id": requestID})), 202)
			b.ended(receipt.JobID, api.JobStatusSucceeded)
			return harness.Decode[api.ImageProbe](t, b.get(probes+"/"+receipt.JobID), 200)
		}
		standing := func() api.ImageInput {
			return harness.Decode[api.Models](t, b.get("/v1/models"), 200).Data[0].ImageInput
		}
		revision := standing().ConfigRevision
		show := func() harness.Reply {
			return b.post(completions, ask("", conversationOf(showing(fakemodel.Picture))), "X-Bridge-Image-Revision",
				revision)
		}

		assert.Equal(t, api.ImageProbeStatusFailed, probe(uuid.NewString()).Status)
		show().Refused(t, 409, "image_revision_mismatch")

		sighted.Store(true)
		requestID := uuid.NewString()
		verified := probe(requestID)
		require.Equal(t, api.ImageProbeStatusVerified, verified.Status)
		assert.Equal(t, verified, probe(requestID))
		assert.Equal(t, verified.JobID, standing().ProbeJobID)
		assert.Equal(t, 200, show().Status)

		b.Config["profiles"].(harness.Config)["default"].(harness.Config)["model"] = "another"
		b.Restart()
		assert.Equal(t, api.ImageInputStatusUnverified, standing().Status)
		show().Refused(t, 409, "image_revision_mismatch")
	})
}
