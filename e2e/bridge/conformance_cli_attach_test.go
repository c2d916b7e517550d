//go:build integration

package bridge_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestAttachOpensTheJobsSessionInItsWorktree(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		dir := gittest.New(t)
		b, model := serveModel(t, worker, fakemodel.Sequence(holding, fakemodel.Say("The word is marmalade.")))
		id := b.startAgent(api.JobRequest{Folder: dir, Worktree: true, Prompt: "Think of a word."})
		model.Await(0)
		assert.Equal(t, 409, b.post(jobs+"/"+id+"/attach", "").Status)
		b.post(jobs+"/"+id+"/messages", `{"text": "Quickly.", "now": true}`)
		b.ended(id, api.JobStatusSucceeded)

		screen := harness.InTerminal(t, b.Command("jobs", "attach", id[28:], "--data-dir", b.DataDir))
		assert.Contains(t, screen.Await("Opening the session"), filepath.Join(dir, ".switchboard", id))
		screen.Await("marmalade")
	})
}
