package bridge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

func (b bridge) toolsOf(id string) []api.ToolObservation {
	b.t.Helper()
	return harness.Decode[api.ToolPage](b.t, b.get(jobs+"/"+id+"/tools"), 200).Tools
}

func TestASubagentIsRecordedWithItsTools(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		shared.OnlyLongOnClaude(t, worker)
		finished := make(chan struct{})
		b, _ := serveModel(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			switch main, first := request.Contains("Share the work."), len(request.Last().Results) == 0; {
			case main && first:
				return fakemodel.Delegate("counter", "Count the files.")
			case main:
				return fakemodel.Reply{Text: []string{"Shared."}, Hold: finished}
			case first:
				return fakemodel.Shell("ls")
			default:
				return fakemodel.Say("None.")
			}
		}, harness.Config{"permissions": "bypass", "tools": []string{"Bash", "Agent"}})
		id := b.submit(ask("Share the work.", asAgent()))
		harness.Eventually(t, "the subagent has ended", func() bool {
			return len(entriesOfType(b.audit(id, ""), "job.subagent")) == 2
		})
		close(finished)

		assert.Equal(t, "Shared.", *b.ended(id, api.JobStatusSucceeded).Result)
		assert.Regexp(t, `"description":"[^"]*counter","status":"succeeded"`, harness.JSON(b.job(id).Subagents))
		uses := b.toolsOf(id)
		require.Len(t, uses, 2)
		assert.Equal(t, uses[0].ToolID, uses[1].ParentToolUseID)
		assert.Equal(t, 4*fakemodel.DefaultUsage.Output, b.job(id).Usage.CompletionTokens)
	})
}

func TestACompactionIsRecorded(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		shared.OnlyLongOnClaude(t, worker)
		full := fakemodel.Shell("ls")
		full.Usage = fakemodel.Usage{Input: 990_000, Output: 6}
		b, _ := serveModel(t, worker,
			fakemodel.Sequence(fakemodel.Shell("ls"), fakemodel.Shell("ls"), full, fakemodel.Say("Summed up.")),
			harness.Config{"permissions": "bypass"})
		id := b.submit(ask("Go on for long.", asAgent()))
		b.ended(id, api.JobStatusSucceeded)
		assert.Len(t, entriesOfType(b.audit(id, ""), "job.compaction"), 1)
	})
}

func TestAnAgentIsStoppedAtItsLimits(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		shared.OnlyLongOnClaude(t, worker)
		b, _ := serveModel(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			switch {
			case request.Contains("Ramble."):
				return fakemodel.Say(strings.Repeat("word ", 30))
			case request.Contains("Delegate."):
				return fakemodel.Delegate("helper"+strings.Repeat("x", request.Number), "Help.")
			case request.Contains("Loop."), request.Contains("Two steps.") && len(request.Last().Results) == 0:
				return fakemodel.Shell("ls")
			}
			return fakemodel.Say("Done.")
		}, harness.Config{
			"permissions": "bypass", "tools": []string{"Bash", "Agent"}, "max_turns": 2, "max_output_bytes": 100,
			"max_subagents": 1,
		})
		b.ended(b.submit(ask("Two steps.", asAgent())), api.JobStatusSucceeded)
		for prompt, code := range map[string]string{
			"Ramble.": "output_limit", "Loop.": "turn_limit", "Delegate.": "subagent_limit",
		} {
			assert.Equal(t, code, b.ended(b.submit(ask(prompt, asAgent())), api.JobStatusFailed).ErrorCode)
		}
	})
}

func TestAReadOnlyAgentChangesNothing(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		dir := harness.Workspace(t)
		b, _ := serveModel(t, worker, fakemodel.Sequence(
			fakemodel.WriteFile(filepath.Join(dir, "note.txt"), "x\n"), fakemodel.ShellOutsideSandbox("touch made"),
			fakemodel.Say("I could not."),
		), harness.Config{"workspace": dir, "permissions": "bypass", "allow": []string{"Bash"}})
		result := b.ended(b.submit(ask("Write.", asAgent(object{"readOnly": true}))), api.JobStatusSucceeded)
		assert.Contains(t, harness.JSON(result.Denials), "touch made")
		made, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, made)
	})
}

func TestALostSessionIsNamed(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		shared.OnlyLongOnClaude(t, worker)
		model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("Done.")))
		cli := model.CLI(worker)
		b := serve(t, harness.Config{"default": harness.Profile(cli)})
		id := b.submit(ask("First.", asAgent()))
		b.ended(id, api.JobStatusSucceeded)
		b.post(jobs+"/"+id+"/messages", `{"text":"Second."}`)
		b.ended(id, api.JobStatusSucceeded)
		assert.Equal(t, 2*fakemodel.DefaultUsage.Output, b.job(id).Usage.CompletionTokens,
			"a resumed session's old usage is not counted again")

		for _, sessions := range []string{".claude/projects", ".codex/sessions"} {
			require.NoError(t, os.RemoveAll(filepath.Join(cli.Env["HOME"], sessions)))
		}
		b.post(jobs+"/"+id+"/messages", `{"text":"Third."}`)
		assert.Equal(t, "session_not_found", b.ended(id, api.JobStatusFailed).ErrorCode)
		b.control(id, "retry", 202)
		b.ended(id, api.JobStatusSucceeded)
		assert.True(t, model.Last().Contains("Second."), "a new session is told the conversation")
	})
}
