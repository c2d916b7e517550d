//go:build integration

package bridge_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func (b bridge) toolsOf(id string) []api.ToolObservation {
	b.t.Helper()
	return harness.Decode[api.ToolPage](b.t, b.get(jobs+"/"+id+"/tools"), 200).Tools
}

func TestASubagentIsRecordedWithItsTools(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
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

func TestAnOvernightJob(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		dir, outside := harness.Workspace(t), harness.Workspace(t)
		// The tests write outside the workspace, as a build cache does, which only the allow list permits.
		require.NoError(t,
			os.WriteFile(filepath.Join(dir, "test.sh"), []byte("echo ran >> "+outside+"/runs; echo all-green\n"), 0o600))
		model := fakemodel.New(t, func(request *fakemodel.Request) fakemodel.Reply {
			return fakemodel.Sequence(
				fakemodel.ShellOutsideSandbox("sh test.sh"), fakemodel.ShellOutsideSandbox("touch "+outside+"/forbidden"),
				fakemodel.Exhausted(time.Now().Add(2*time.Second)), fakemodel.Say("The tests pass."),
			)(request)
		})
		b := serve(t, harness.Config{
			"default": harness.Profile(model.CLI(worker), harness.Config{
				"workspace": dir, "allow": []string{"Bash(sh test.sh:*)"},
			}),
		})
		id := b.submit(ask("Make the tests pass.", asAgent()))

		result := b.ended(id, api.JobStatusSucceeded)
		assert.Equal(t, "The tests pass.", *result.Result)
		assert.Equal(t, "ran\n", harness.FileText(t, outside, "runs"))
		assert.NoFileExists(t, filepath.Join(outside, "forbidden"))
		require.Len(t, result.Denials, 1)
		assert.Contains(t, result.Denials[0].Summary, "forbidden")
		assert.True(t, model.Last().Contains("all-green"))
		assert.Equal(t, []api.JobStatus{api.JobStatusPaused, api.JobStatusSucceeded}, b.attempts(id))

		audit := b.audit(id, "")
		assert.Len(t, entriesOfType(audit, "job.denial"), 1)
		reset := time.UnixMilli(entriesOfType(audit, "job.rate_limit")[0].Data.RetryAt)
		assert.False(t, entriesOfType(audit, "job.resumed")[0].CreatedAt.Before(reset.Add(5*time.Second)))
	})
}

func TestKillingTheServerDuringAJob(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		dir := harness.Workspace(t)
		b, model := serveModel(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			if request.Number == 0 {
				return fakemodel.Shell(sleeper)
			}
			return fakemodel.Say("Done.")
			// A sandbox would hide the process's real id.
		}, harness.Config{"workspace": dir, "permissions": "bypass", "spares": 1})
		running := b.submit(ask("First task.", asAgent()))
		queued := b.submit(ask("Second task.", asAgent()))
		started := harness.Descendants(t, b.PID(), awaitSleeper(t, dir))
		require.Equal(t, api.JobStatusQueued, b.job(queued).Status, "one writer in a folder")
		harness.Eventually(t, "the command is audited", func() bool { return b.audit(running, "").Summary.Tools == 1 })

		b.Kill()
		for _, pid := range started {
			awaitGone(t, pid)
		}
		b.Restart()
		b.ended(queued, api.JobStatusSucceeded)
		b.ended(running, api.JobStatusInterrupted)
		assert.Len(t, model.Requests(), 2, "the interrupted job has not run again")
		assert.Equal(t, 1, b.audit(running, "").Summary.UnknownTools)

		session := b.job(running).SessionID
		require.Equal(t, 202, b.post(jobs+"/"+running+"/retry", `{"continue":true}`).Status)
		b.ended(running, api.JobStatusSucceeded)
		assert.Equal(t, session, b.job(running).SessionID)
	})
}

func TestADeniedReadNamesItsFile(t *testing.T) {
	t.Parallel()
	secret := filepath.Join(harness.Workspace(t), "elsewhere.txt")
	plant(t, secret, "PRIVATE")
	read := fakemodel.Use("Read", harness.JSON(object{"file_path": secret}))
	b, _ := serveModel(t, "claude", fakemodel.Sequence(read, fakemodel.Say("No."), read, fakemodel.Say("No.")))
	for _, readOnly := range []bool{false, true} {
		result := b.ended(b.submit(ask("Read it.", asAgent(object{"readOnly": readOnly}))), api.JobStatusSucceeded)
		assert.Contains(t, harness.JSON(result.Denials), secret)
	}
}

func TestACommandThatNeverEndsIsReportedAsStopped(t *testing.T) {
	t.Parallel()
	b, _ := serveModel(t, "codex", fakemodel.Sequence(fakemodel.ShellInBackground("sleep 600"), fakemodel.Say("Serving.")),
		harness.Config{"permissions": "bypass", "stall_timeout": "8s"})
	result := b.ended(b.submit(ask("Serve.", asAgent())), api.JobStatusSucceeded)
	assert.Contains(t, harness.JSON(result.Denials), "sleep 600")
}

func TestTheUsersCodexRulesDoNotFreeAReadOnlyAgent(t *testing.T) {
	t.Parallel()
	dir := harness.Workspace(t)
	model := fakemodel.New(t, fakemodel.Sequence(fakemodel.ShellOutsideSandbox("touch made"), fakemodel.Say("Done.")))
	cli := model.CLI("codex")
	plant(t, filepath.Join(cli.Env["CODEX_HOME"], "rules/default.rules"), `prefix_rule(pattern=["touch"], decision="allow")`)
	b := serve(t, harness.Config{"default": harness.Profile(cli, harness.Config{"workspace": dir})})
	id := b.submit(ask("Make it.", asAgent(object{"readOnly": true})))
	assert.Len(t, b.ended(id, api.JobStatusSucceeded).Denials, 1)
	assert.NoFileExists(t, filepath.Join(dir, "made"))

	b.Restart()
	b.post(jobs+"/"+id+"/messages", `{"text":"And now?"}`)
	b.ended(id, api.JobStatusSucceeded)
	assert.True(t, model.Last().Contains("touch made"), "its session has outlived the scratch folder")
}
