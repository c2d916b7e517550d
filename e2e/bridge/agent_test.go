package bridge_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

func serveAgent(t *testing.T, worker, dir string, script fakemodel.Script) (bridge, *fakemodel.Model) {
	model := fakemodel.New(t, script)
	cli := model.CLI(worker)
	return serve(t, harness.Config{"default": harness.Profile(cli, harness.WorkingIn(t, cli, dir))}), model
}

func TestAnAgentChangesAFileAndTheAuditShowsIt(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		dir := harness.Workspace(t)
		note := filepath.Join(dir, "note.txt")
		b, model := serveAgent(t, worker, dir, fakemodel.Sequence(
			fakemodel.WriteFile(note, "kettle on\n"), fakemodel.Shell("cat note.txt"), fakemodel.Say("Written."),
			fakemodel.Say("Still there."),
		))

		reply := b.post(completions, ask("Write the note.", asAgent(object{"background": false})))
		assert.Equal(t, "Written.", *harness.Decode[api.ChatCompletion](t, reply, 200).Choices[0].Message.Content)
		assert.Equal(t, "kettle on\n", harness.FileText(t, note))
		id := reply.Header.Get(jobHeader)

		audit := b.audit(id, "")
		assert.Equal(t, api.AuditSummary{
			Coverage: "native_tools", Tools: 2, Files: 1, ChangedFiles: 1, Events: len(audit.Entries),
		}, audit.Summary)
		requested := entriesOfType(audit, "tool.requested")[0]
		assert.Equal(t, api.AuditEntrySourceClaude, requested.Source)
		assert.Equal(t, worker, requested.Data.Worker)
		assert.NotContains(t, harness.JSON(audit), "kettle", "payloads only when asked for")
		assert.Contains(t, harness.JSON(b.audit(id, "?includePayloads=true")), "kettle")

		files := harness.Decode[api.ToolPage](t, b.get(jobs+"/"+id+"/tools?filesOnly=true"), 200).Tools
		require.Len(t, files, 1)
		assert.Equal(t, api.FileUse{Path: note, Operation: "write"}, files[0].File)
		assert.Equal(t, api.ToolObservationStatusSucceeded, files[0].Status)
		commands := harness.Decode[api.ToolPage](t, b.get(fmt.Sprint(jobs, "/", id, "/tools?after=", files[0].ID)),
			200).Tools
		command := harness.Decode[api.ToolObservation](t, b.get(fmt.Sprint(jobs, "/", id, "/tools/", commands[0].ID)), 200)
		assert.Contains(t, string(command.Input), "cat note.txt")
		assert.Contains(t, string(command.Output), "kettle on")

		session := b.job(id).SessionID
		for range 2 {
			require.Equal(t, 202, b.post(jobs+"/"+id+"/messages", `{"text":"Is it there?"}`, "Idempotency-Key", "k").Status)
		}
		assert.Equal(t, "Still there.", *b.ended(id, api.JobStatusSucceeded).Result)
		assert.True(t, model.Last().Contains("kettle on"), "the follow-up sees the first turn's tools")
		assert.Equal(t, session, b.job(id).SessionID)
		assert.Len(t, harness.Decode[api.JobMessageList](t, b.get(jobs+"/"+id+"/messages"), 200).Messages, 4)
		assert.Equal(t, audit, b.audit(id, fmt.Sprint("?through=", audit.Through)), "a pinned export never changes")
	})
}

func TestAnAgentPausedMidTurnResumesWithItsContext(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		dir := harness.Workspace(t)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "clue.txt"), []byte("marmalade"), 0o600))
		b, model := serveAgent(t, worker, dir, fakemodel.Sequence(
			fakemodel.Shell("cat clue.txt"), holding, fakemodel.Say("Solved."), fakemodel.Say("And that too."),
		))
		id := b.submit(ask("Solve it.", asAgent()))
		held := model.Await(1)
		assert.Len(t,
			harness.Decode[api.Job](t, b.post(jobs+"/"+id+"/messages", `{"text":"Then this."}`), 202).PendingMessages, 1)

		b.control(id, "pause", 200)
		b.paused(id)
		awaitClosed(t, "the CLI hangs up", held.Aborted())
		b.post(jobs+"/"+id+"/messages", `{"text":"More."}`).Refused(t, 409, "execution_paused")

		b.control(id, "resume", 200)
		assert.Equal(t, "And that too.", *b.ended(id, api.JobStatusSucceeded).Result)
		assert.True(t, model.Await(2).Contains("marmalade"))
		var conversation []string
		for _, message := range b.job(id).Messages {
			conversation = append(conversation, message.Text)
		}
		assert.Equal(t, []string{"Solve it.", "Solved.", "Then this.", "And that too."}, conversation)
		assert.Equal(t, []api.JobStatus{api.JobStatusPaused, api.JobStatusSucceeded, api.JobStatusSucceeded}, b.attempts(id))
	})
}

func TestAnOvernightJob(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		shared.OnlyLongOnClaude(t, worker)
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

// sleeper is a command that leaves a process behind in a session of its own, with that process's id in a file.
const sleeper = `setsid sh -c 'echo $$ > pid.tmp; cat pid.tmp > pid; exec sleep 600' & sleep 600`

func awaitSleeper(t *testing.T, dir string) (pid int) {
	harness.Eventually(t, "the agent's command runs", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return pid
}

func awaitGone(t *testing.T, pid int) {
	harness.Eventually(t, fmt.Sprint("process ", pid, " has ended"), func() bool {
		state, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/stat"))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(state), ") Z ")
	})
}

func TestKillingTheServerDuringAJob(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		shared.OnlyLongOnClaude(t, worker)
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

func TestAGracefulStopPausesBackgroundWorkUntilTheNextStart(t *testing.T) {
	t.Parallel()
	b, model := serveModel(t, "codex", fakemodel.Sequence(holding, holding, fakemodel.Say("Done.")))
	b.Config["shutdown_grace"] = "500ms"
	b.Restart()
	id := b.submit(ask("Long task.", asAgent()))
	model.Await(0)
	call := b.Open(b.OwnerToken, "POST", completions, ask("Hi", streamed))
	events := b.Open(b.OwnerToken, "GET", "/v1/bridge/events", "")

	assert.JSONEq(t, `{"stopping":true}`, b.post("/v1/bridge/admin/stop", "{}").Body)
	events.Rest()
	rest := call.Rest()
	assert.Contains(t, rest[len(rest)-2].Data, "server_stopping")
	require.NoError(t, b.Wait())

	b.Restart()
	assert.Equal(t, "Done.", *b.ended(id, api.JobStatusSucceeded).Result)
	assert.Equal(t, []api.JobStatus{api.JobStatusPaused, api.JobStatusSucceeded}, b.attempts(id))
	b.ended(call.Header.Get(jobHeader), api.JobStatusCanceled)
}

func git(t *testing.T, dir string, args ...string) string {
	command := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	command.Dir, command.Env = dir, []string{"HOME=" + dir}
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return strings.TrimSpace(string(output))
}

func TestAWorktreeJobRunsBesideAWriterAndNamesItsBranch(t *testing.T) {
	t.Parallel()
	shared.OnlyLong(t)
	dir := harness.Workspace(t)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "shop"), 0o700))
	git(t, dir, "init")
	git(t, dir, "commit", "--allow-empty", "--message", "Start")
	b, model := serveModel(t, "claude", fakemodel.Sequence(
		holding, fakemodel.Shell("echo one > made.txt"), fakemodel.Say("Made."),
		fakemodel.Shell("git checkout --detach && echo two >> made.txt"), fakemodel.Say("Added."),
	), harness.Config{"workspace": dir, "permissions": "bypass"})
	writer := b.submit(ask("Hold the folder.", asAgent()))
	model.Await(0)

	id := b.submit(ask("Make a file.", asAgent(object{"folder": "shop", "worktree": true})))
	branch := b.ended(id, api.JobStatusSucceeded).Branch
	assert.Equal(t, "one", git(t, dir, "show", branch+":shop/made.txt"))
	b.post(jobs+"/"+id+"/messages", `{"text":"Add to it."}`)
	b.ended(id, api.JobStatusSucceeded)
	assert.Equal(t, "one\ntwo", git(t, dir, "show", branch+":shop/made.txt"))

	assert.Empty(t, git(t, dir, "status", "--porcelain"))
	assert.NotContains(t, git(t, dir, "worktree", "list"), id)
	assert.Equal(t, api.JobStatusRunning, b.job(writer).Status)
}

func TestWhoMayRunAnAgentAndWhere(t *testing.T) {
	t.Parallel()
	dir := harness.Workspace(t)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "inside"), 0o700))
	require.NoError(t, os.Symlink(t.TempDir(), filepath.Join(dir, "link")))
	b := serve(t, harness.Config{
		"default": harness.Config{}, "team": harness.Config{"workspace": dir, "agent_access": "principals"},
	})
	b.post("/v1/bridge/admin/pause", "")
	token := b.Token("staff", api.ScopeRead, api.ScopeSubmit)
	in := func(folder string) harness.Reply {
		return b.Do(token, "POST", completions, ask("Hi", object{"model": "bridge/team"}, asAgent(object{"folder": folder})))
	}

	b.Do(token, "POST", completions, ask("Hi", asAgent())).Refused(t, 403, "profile_forbidden")
	b.Do(token, "POST", completions, ask("Hi", forHost)).Refused(t, 403, "profile_forbidden")
	assert.Equal(t, filepath.Join(dir, "inside"), harness.Decode[api.Job](t, in("inside/"), 202).Folder)
	for _, folder := range []string{"..", "/", "link", "inside/../..", "absent"} {
		in(folder).Refused(t, 400, "invalid_folder")
	}

	narrow := harness.Decode[api.IssuedToken](t,
		b.post("/v1/bridge/admin/tokens", `{"id":"n","profiles":["team"],"scopes":["read","submit"]}`), 200).Token
	b.Do(narrow, "POST", completions, ask("Hi", inBackground)).Refused(t, 403, "profile_forbidden")
	assert.Len(t, harness.Decode[api.Models](t, b.Do(narrow, "GET", "/v1/models", ""), 200).Data, 1)
	assert.Zero(t, harness.Decode[api.Status](t, b.Do(narrow, "GET", "/v1/bridge/status", ""), 200).Configuration)
}

func TestCancellingDropsTheFollowUpsThatWereWaiting(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	b.post("/v1/bridge/admin/pause", "")
	id := b.submit(ask("Hi", asAgent()))
	b.post(jobs+"/"+id+"/messages", `{"text":"Then delete it all."}`)
	require.Contains(t, harness.JSON(b.job(id)), "delete it all")
	b.control(id, "cancel", 200)
	b.post(jobs+"/"+id+"/messages", `{"text":"Only look."}`)
	assert.NotContains(t, harness.JSON(b.job(id)), "delete it all")
}

func TestAConversationHasALimit(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	b.post("/v1/bridge/admin/pause", "")
	followUp := func(id, text string) harness.Reply {
		return b.post(jobs+"/"+id+"/messages", harness.JSON(object{"text": text}))
	}

	many := b.submit(ask("Hi", asAgent()))
	for range 63 {
		require.Equal(t, 202, followUp(many, "More").Status)
	}
	followUp(many, "More").Refused(t, 413, "conversation_limit")

	long := b.submit(ask(strings.Repeat("雪", 100_000), asAgent()))
	require.Equal(t, 202, followUp(long, strings.Repeat("雪", 100_000)).Status)
	followUp(long, "x").Refused(t, 413, "conversation_limit")
}
