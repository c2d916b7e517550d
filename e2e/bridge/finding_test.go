package bridge_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestJobsAreFoundByIdAndByWordForms(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, fakemodel.Always(fakemodel.Say("Done.")))
	id := b.submit(ask("Fix the Charged orders, 100% of them", inBackground))
	b.submit(ask("Write 1000 words", inBackground))
	for _, typed := range []string{"charge", "ORDER fixing", "100%", id, id[len(id)-8:], `"charged orders"`} {
		if found := b.list(api.ListJobsParams{Q: &typed}).Jobs; assert.Len(t, found, 1, typed) {
			assert.Equal(t, id, found[0].ID)
		}
	}
	assert.Empty(t, b.list(api.ListJobsParams{Q: new("fix words")}).Jobs)
}

func TestATimelineStartsAtItsEndAndNamesEachCommand(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, obeying)
	id := b.startAgent(api.JobRequest{Prompt: "echo one"})
	b.ended(id, api.JobStatusSucceeded)
	newest := harness.Decode[api.Timeline](t, b.get(jobs+"/"+id+"/timeline?limit=3"), 200)
	require.Len(t, newest.Rows, 3)
	assert.Equal(t, "echo one", newest.Rows[0].Subject)
	assert.Equal(t, api.ToolObservationStatusSucceeded, newest.Rows[0].Tool.Status)
	assert.Equal(t, "job.succeeded", newest.Rows[2].Entry.Type)
	first := harness.Decode[api.Timeline](t, b.get(fmt.Sprint(jobs, "/", id, "/timeline?before=", newest.Earlier)), 200)
	assert.Equal(t, "job.queued", first.Rows[0].Entry.Type)
	assert.Zero(t, first.Earlier)
}

func TestASmallNumberInASearchIsNoPartOfAnID(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	id := b.submit(ask("Hello", forHost))
	assert.Empty(t, b.list(api.ListJobsParams{Q: new(id[33:])}).Jobs)
	assert.Len(t, b.list(api.ListJobsParams{Q: new(id[32:])}).Jobs, 1)
}
