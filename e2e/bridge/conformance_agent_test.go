package bridge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func serveAgent(t *testing.T, worker, dir string, script fakemodel.Script) (bridge, *fakemodel.Model) {
	model := fakemodel.New(t, script)
	cli := model.CLI(worker)
	return serveOn(t, worker, harness.Config{"default": harness.Profile(cli, harness.WorkingIn(t, cli, dir))}), model
}

func TestATaskThatLooksLikeACommandOfTheCLIReachesTheModel(t *testing.T) {
	t.Parallel()
	harness.OnEachAgent(t, func(t *testing.T, worker string) {
		b, model := serveAgent(t, worker, harness.Workspace(t), fakemodel.Always(fakemodel.Say("Fixed.")))
		tasks := []string{"/help is a page that gives a 500"}
		if worker == "claude" {
			tasks = append(tasks, "/health is broken", " /api/users too")
		}
		for _, task := range tasks {
			assert.Equal(t, "Fixed.", *b.ended(b.startAgent(api.JobRequest{Prompt: task}), api.JobStatusSucceeded).Result)
			assert.Contains(t, model.Last().Last().Text(), task)
		}
	})
}

func TestAnAgentChangesAFileAndTheAuditShowsIt(t *testing.T) {
	t.Parallel()
	harness.OnEachAgent(t, func(t *testing.T, worker string) {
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
		assert.EqualValues(t, b.status().Worker, requested.Data.Worker)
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

		session := b.job(id).SessionID + b.job(id).AgentSession
		for range 2 {
			require.Equal(t, 202, b.post(jobs+"/"+id+"/messages", `{"text":"Is it there?"}`, "Idempotency-Key", "k").Status)
		}
		assert.Equal(t, "Still there.", *b.ended(id, api.JobStatusSucceeded).Result)
		assert.True(t, model.Last().Contains("kettle on"), "the follow-up sees the first turn's tools")
		assert.Equal(t, session, b.job(id).SessionID+b.job(id).AgentSession)
		assert.Len(t, harness.Decode[api.JobMessageList](t, b.get(jobs+"/"+id+"/messages"), 200).Messages, 4)
		assert.Equal(t, audit, b.audit(id, fmt.Sprint("?through=", audit.Through)), "a pinned export never changes")
	})
}

func TestAnAgentPausedMidTurnResumesWithItsContext(t *testing.T) {
	t.Parallel()
	harness.OnEachAgent(t, func(t *testing.T, worker string) {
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

func TestAReadOnlyAgentChangesNothing(t *testing.T) {
	t.Parallel()
	harness.OnEachKind(t, func(t *testing.T, worker string) {
		dir := harness.Workspace(t)
		b, _ := serveKind(t, worker, fakemodel.Sequence(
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

func loseSession(t *testing.T, cli fakemodel.CLI, job api.Job) {
	for _, sessions := range []string{
		".claude/projects", ".codex/sessions", ".gemini/tmp", ".local/share/opencode", job.SessionID + ".json",
	} {
		require.NoError(t, os.RemoveAll(filepath.Join(cli.Env["HOME"], sessions)))
	}
}

func TestATurnWhoseSessionWasNotSavedGoesOnInANewOne(t *testing.T) {
	t.Parallel()
	harness.OnEachKind(t, func(t *testing.T, worker string) {
		model := fakemodel.New(t, fakemodel.Sequence(holding, fakemodel.Say("Done.")))
		cli := model.CLI(worker)
		b := serveOn(t, worker, harness.Config{"default": harness.Profile(cli)})
		id := b.submit(ask("Count the boxes.", asAgent()))
		model.Await(0)
		harness.Eventually(t, "the job has a session", func() bool { return b.job(id).SessionID != "" })
		b.control(id, "pause", 200)
		loseSession(t, cli, b.paused(id))

		b.control(id, "resume", 200)
		assert.Equal(t, "Done.", *b.ended(id, api.JobStatusSucceeded).Result)
		assert.True(t, model.Last().Contains("do not redo what is done"))
		assert.True(t, model.Last().Contains("Count the boxes."))
	})
}

func TestALostSessionIsNamed(t *testing.T) {
	t.Parallel()
	harness.OnEachAgent(t, func(t *testing.T, worker string) {
		model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("Done.")))
		cli := model.CLI(worker)
		b := serveOn(t, worker, harness.Config{"default": harness.Profile(cli)})
		id := b.submit(ask("First.", asAgent()))
		b.ended(id, api.JobStatusSucceeded)
		b.post(jobs+"/"+id+"/messages", `{"text":"Second."}`)
		b.ended(id, api.JobStatusSucceeded)
		assert.Equal(t, 2*fakemodel.DefaultUsage.Output, b.job(id).Usage.CompletionTokens,
			"a resumed session's old usage is not counted again")

		loseSession(t, cli, b.job(id))
		b.post(jobs+"/"+id+"/messages", `{"text":"Third."}`)
		assert.Equal(t, "session_not_found", b.ended(id, api.JobStatusFailed).ErrorCode)
		b.control(id, "retry", 202)
		b.ended(id, api.JobStatusSucceeded)
		assert.True(t, model.Last().Contains("Second."), "a new session is told the conversation")
	})
}

func TestAWorktreeJobRunsBesideAWriterAndNamesItsBranch(t *testing.T) {
	t.Parallel()
	harness.OnEachAgent(t, func(t *testing.T, worker string) {
		dir := harness.Workspace(t)
		require.NoError(t, os.Mkdir(filepath.Join(dir, "shop"), 0o700))
		git(t, dir, "init")
		git(t, dir, "commit", "--allow-empty", "--message", "Start")
		b, model := serveKind(t, worker, fakemodel.Sequence(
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
	})
}

func TestACommandInTheBackgroundFinishesBeforeItsJob(t *testing.T) {
	t.Parallel()
	harness.OnEachAgent(t, func(t *testing.T, worker string) {
		dir := harness.Workspace(t)
		script := fakemodel.Sequence(fakemodel.ShellInBackground("sleep 2; echo ok > built.txt"), fakemodel.Say("Started."))
		b, model := serveKind(t, worker, script, harness.Config{"workspace": dir, "permissions": "bypass"})
		assert.Empty(t, b.ended(b.submit(ask("Build it.", asAgent())), api.JobStatusSucceeded).Denials)
		assert.Equal(t, "ok\n", harness.FileText(t, dir, "built.txt"))
		bash, _ := model.Last().Tool("Bash")
		assert.NotContains(t, string(bash.Schema), `"run_in_background"`)
	})
}
