//go:build integration

package bridge_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// passFirstScreens leaves a CLI as it is once its user has set it up, and has said that they trust a repository.
func passFirstScreens(t *testing.T, cli fakemodel.CLI, repository string) {
	if cli.Worker == "claude" {
		plant(t, filepath.Join(cli.Env["CLAUDE_CONFIG_DIR"], ".claude.json"), harness.JSON(object{
			"hasCompletedOnboarding": true, "projects": object{repository: object{"hasTrustDialogAccepted": true}},
		}))
		return
	}
	// With a subscription, the screen first asks the vendor for things that the fake model lacks.
	plant(t, filepath.Join(cli.Env["CODEX_HOME"], "auth.json"), harness.JSON(object{"OPENAI_API_KEY": fakemodel.Key}))
	plant(t, filepath.Join(cli.Env["CODEX_HOME"], "config.toml"), fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'", repository))
}

func TestAttachOpensTheJobsSessionInItsWorktree(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		dir := gittest.New(t)
		model := fakemodel.New(t, fakemodel.Sequence(holding, fakemodel.Say("The word is marmalade.")))
		cli := model.CLI(worker)
		passFirstScreens(t, cli, dir)
		b := serve(t, harness.Config{"default": harness.Profile(cli)})
		id := b.startAgent(api.JobRequest{Folder: dir, Worktree: true, Prompt: "Think of a word."})
		model.Await(0)
		assert.Equal(t, 409, b.post(jobs+"/"+id+"/attach", "").Status)
		b.post(jobs+"/"+id+"/messages", `{"text": "Quickly.", "now": true}`)
		b.ended(id, api.JobStatusSucceeded)

		screen := harness.InTerminal(t, b.Command("jobs", "attach", id[28:], "--data-dir", b.DataDir))
		assert.Contains(t, screen.Await("Opening the session"), filepath.Join(dir, ".switchboard", "think-of-a-word-"+id[28:]))
		screen.Await("marmalade")
	})
}
