//go:build integration

package bridge_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestAnACPAgentEditsItsFolderAndNothingThatWouldWidenItsRights(t *testing.T) {
	t.Parallel()
	for _, worker := range fakemodel.ACPAgents {
		t.Run(worker, func(t *testing.T) {
			t.Parallel()
			dir, outside := harness.Workspace(t), t.TempDir()
			require.NoError(t, os.Symlink(outside, filepath.Join(dir, "link")))
			write := func(name string) fakemodel.Reply { return fakemodel.WriteFile(filepath.Join(dir, name), "{}\n") }
			b, model := serveKind(t, worker, fakemodel.Sequence(
				write("opencode.json"), write("link/note.txt"), fakemodel.Shell("touch made"), write("note.txt"),
				fakemodel.Say("Done."),
			))
			other := map[string]string{"opencode": "fake/small", "gemini": "gemini-3-flash-preview"}[worker]
			id := b.startAgent(api.JobRequest{Prompt: "Write.", Folder: dir, Profile: "bridge/default/" + other})
			result := b.ended(id, api.JobStatusSucceeded)
			assert.Equal(t, "Done.", *result.Result)
			assert.Contains(t, harness.JSON(result.Denials), "touch made")
			assert.Equal(t, path.Base(other), model.Last().Model)
			_, hasSubagents := model.Last().Tool("task")
			assert.False(t, hasSubagents, "OpenCode would not pass their requests on")
			assert.FileExists(t, filepath.Join(dir, "note.txt"))
			for _, name := range []string{"opencode.json", "link/note.txt", "made"} {
				assert.NoFileExists(t, filepath.Join(dir, name))
			}

			ready := b.status().Readiness.Profiles[0]
			assert.True(t, ready.Ready, ready.Message)
			assert.Contains(t, strings.ToLower(ready.CLIVersion), worker)
			b.post(completions, ask("Hi")).Refused(t, 400, "unsupported_parameter")
			refusal := b.post(jobs, `{"prompt": "x", "readOnly": true}`).Refused(t, 400, "unsupported_parameter")
			assert.Contains(t, refusal.Message, "read-only")
			template := `{"id": "review", "inputs": [], "steps": [{"id": "read", "prompt": "x", "readOnly": true}]}`
			refusal = b.Do(b.OwnerToken, "PUT", "/v1/bridge/admin/templates/review", template).Refused(t, 400, "invalid_template")
			assert.Regexp(t, "Step read.*read-only", refusal.Message)
			assert.Contains(t, b.Banner(), "run --profile default")
		})
	}
}

func TestAnACPAgentsTroublesAreNamed(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(spentQuota()))
	keyless := model.CLI("gemini")
	delete(keyless.Env, "GEMINI_API_KEY")
	b := serve(t, harness.Config{
		"default": harness.Profile(model.CLI("gemini")), "keyless": harness.Profile(keyless),
		"missing": harness.Config{"worker": "acp", "command": "no-such-agent"},
		"mute":    harness.Config{"worker": "acp", "command": "sleep", "args": []string{"60"}, "stall_timeout": "1s"},
		"other":   harness.Config{"worker": "acp", "command": "ls", "args": []string{"--acp"}},
	})
	codes := map[string]string{}
	for _, profile := range b.status().Readiness.Profiles {
		codes[profile.Profile] = profile.Code
	}
	assert.Equal(t, map[string]string{
		"default": "", "keyless": "cli_signed_out", "missing": "cli_not_found", "mute": "cli_unresponsive", "other": "cli_crashed",
	}, codes)
	assert.Equal(t, api.HoldQuota, b.paused(b.startAgent(api.JobRequest{Prompt: "x"})).Hold)
}
