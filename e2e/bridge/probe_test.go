package bridge_test

import (
	"encoding/base64"
	"image"
	"image/png"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

const probes = "/v1/bridge/image-input/probes"

// readDigits is the fake model's eyesight: it matches each cell of the picture against the font's digits.
func readDigits(dataURL string) (digits string) {
	_, data, _ := strings.Cut(dataURL, ",")
	seen, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	if err != nil {
		return err.Error()
	}
	const margin, zoom = 4, 10
	face := basicfont.Face7x13
	shows := func(cell int, digit rune) bool {
		box, mask, from, _, _ := face.Glyph(fixed.P(margin+cell*face.Advance, margin+face.Ascent), digit)
		for i := range box.Dx() * box.Dy() {
			at := image.Pt(i%box.Dx(), i/box.Dx())
			_, _, _, ink := mask.At(from.X+at.X, from.Y+at.Y).RGBA()
			light, _, _, _ := seen.At((box.Min.X+at.X)*zoom+zoom/2, (box.Min.Y+at.Y)*zoom+zoom/2).RGBA()
			if (ink > 0) != (light < 0x8000) {
				return false
			}
		}
		return true
	}
	for cell := range 8 {
		for _, digit := range "0123456789" {
			if shows(cell, digit) {
				digits += string(digit)
			}
		}
	}
	return digits
}

func TestAnImageProbeVerifiesOneRevision(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		var sighted atomic.Bool
		b, _ := serveModel(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			if !sighted.Load() {
				return fakemodel.Say("00000000")
			}
			return fakemodel.Say("It shows " + readDigits(request.Last().Images[0]) + ".")
		})
		probe := func(requestID string) api.ImageProbe {
			receipt := harness.Decode[api.ImageProbeReceipt](t, b.post(probes, harness.JSON(object{"profile": "default", "request_id": requestID})), 202)
			b.ended(receipt.JobID, api.JobStatusSucceeded)
			return harness.Decode[api.ImageProbe](t, b.get(probes+"/"+receipt.JobID), 200)
		}
		standing := func() api.ImageInput {
			return harness.Decode[api.Models](t, b.get("/v1/models"), 200).Data[0].ImageInput
		}
		revision := standing().ConfigRevision
		show := func() harness.Reply {
			return b.post(completions, ask("", conversationOf(showing(fakemodel.Picture))), "X-Bridge-Image-Revision", revision)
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
