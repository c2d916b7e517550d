package jobs_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/jobstest"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/models"
	"github.com/switchboard/switchboard/models/modelstest"
)

func answering(context.Context, string) (turn.Answer, error) {
	return turn.Answer{Text: "ok", Finish: turn.FinishStop}, nil
}

func TestAConversationTakesDiskInProportionToItsLength(t *testing.T) {
	t.Parallel()
	db := modelstest.Open(t)
	rig := jobstest.Start(t, db, "", 1, answering)
	defer rig.Stop(t)
	size := func() int {
		bytes, err := db.Size(t.Context())
		require.NoError(t, err)
		return int(bytes)
	}

	spec := inference("editor", "Fix the build.")
	spec.Background = false
	spec.Request.Tools = []turn.Tool{{Name: "read", Description: strings.Repeat("d", 20_000)}}
	screenshot := turn.Part{Image: &turn.Image{MediaType: "image/png", Data: strings.Repeat("A", 20_000)}}
	sizes := []int{size()}
	for step := 1; step <= 100; step++ {
		id := fmt.Sprint("call", step)
		spec.Request.System = []string{"It is " + id}
		spec.Request.Messages = append(spec.Request.Messages,
			turn.Message{Role: turn.RoleAssistant, Calls: []turn.Call{{ID: id, Name: "read", Arguments: "{}"}}},
			turn.Message{
				Role: turn.RoleTool, CallID: id, Parts: []turn.Part{{Text: id + strings.Repeat("x", 1000)}, screenshot},
			})
		ticket, err := rig.Engine.Submit(t.Context(), spec, idempotency.Key{})
		require.NoError(t, err)
		_, err = ticket.Wait(t.Context())
		require.NoError(t, err)
		ticket.Close()

		if step%50 == 0 {
			sizes = append(sizes, size())
			stored, err := rig.Engine.Store.Request(t.Context(), ticket.Job)
			require.NoError(t, err)
			require.Equal(t, spec.Request, stored)
		}
	}
	first, second := sizes[1]-sizes[0], sizes[2]-sizes[1]
	t.Logf("steps 1 to 50 took %d KiB, and steps 51 to 100 took %d KiB", first>>10, second>>10)
	assert.Less(t, second, first*11/10, "growth with the square would make it three times as much")
	assert.Less(t, second/50, 15_000, "the tools and the picture are stored once")
}

func TestOneRequestAddsOnlyItsNewestClaimsToTheAudit(t *testing.T) {
	t.Parallel()
	db := modelstest.Open(t)
	rig := jobstest.Start(t, db, "", 1, answering)
	defer rig.Stop(t)
	spec := inference("editor", "Fix the build.")
	for step := range 501 {
		id := fmt.Sprint("call", step)
		spec.Request.Messages = append(spec.Request.Messages,
			turn.Message{Role: turn.RoleAssistant, Calls: []turn.Call{{ID: id, Name: "read", Arguments: "{}"}}},
			turn.Message{Role: turn.RoleTool, CallID: id, Parts: []turn.Part{{Text: "x"}}})
	}
	_, err := rig.Engine.Submit(t.Context(), spec, idempotency.Key{})
	require.NoError(t, err)

	var claims []models.AuditEntry
	require.NoError(t, db.Read(t.Context()).Order("id").Find(&claims, "type LIKE 'client.%'").Error)
	require.Len(t, claims, 1000)
	assert.Contains(t, string(claims[0].Data), `"call1"`)
}
