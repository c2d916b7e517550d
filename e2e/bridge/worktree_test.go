package bridge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// obeying is a model that runs the last line of its prompt as a command. It then ends its turn, unless the command ends
// in "# hold".
func obeying(request *fakemodel.Request) fakemodel.Reply {
	if len(request.Last().Results) == 0 {
		text := request.Last().Text()
		return fakemodel.Shell(text[strings.LastIndex(text, "\n")+1:])
	}
	if strings.Contains(request.Turns[len(request.Turns)-2].Calls[0].Arguments, "# hold") {
		return holding
	}
	return fakemodel.Say("Done.")
}

func TestAResultSaysWhereWorkIsKeptThatTheBranchCouldNotTake(t *testing.T) {
	t.Parallel()
	dir := gittest.New(t)
	b, _ := serveScript(t, obeying)
	id := b.startAgent(api.JobRequest{Folder: dir, Worktree: true, Prompt: "mkdir dist; echo report > dist/report.html"})
	kept := b.ended(id, api.JobStatusSucceeded).Worktree
	assert.Equal(t, []string{"dist/"}, kept.Uncommitted)
	assert.Equal(t, "report\n", harness.FileText(t, kept.Path, "dist", "report.html"))
	assert.Contains(t, b.Do(b.OwnerToken, "DELETE", jobs+"/"+id, "").Refused(t, 409, "work_remains").Message, "dist/")

	b.post(jobs+"/"+id+"/messages", `{"text":"mv dist/report.html ."}`)
	result := b.ended(id, api.JobStatusSucceeded)
	assert.Zero(t, result.Worktree)
	assert.NoDirExists(t, kept.Path)
	assert.Equal(t, 204, b.Do(b.OwnerToken, "DELETE", jobs+"/"+id, "").Status)
	assert.Equal(t, "report", gittest.Shell(t, dir, "git show "+result.Branch+":report.html"))
}

func TestAFollowUpNeverMovesABranchUnderTheUser(t *testing.T) {
	t.Parallel()
	dir := gittest.New(t)
	b, _ := serveScript(t, obeying)
	id := b.startAgent(api.JobRequest{Folder: dir, Worktree: true, Prompt: "echo one > made.txt"})
	branch := b.ended(id, api.JobStatusSucceeded).Branch
	followUp := func() harness.Reply { return b.post(jobs+"/"+id+"/messages", `{"text":"echo two >> made.txt"}`) }

	gittest.Shell(t, dir, "git checkout -q "+branch)
	before := gittest.State(t, dir)
	assert.Contains(t, followUp().Refused(t, 409, "branch_checked_out").Message, dir)

	// The user may also check the branch out while the follow-up is in the queue.
	b.post("/v1/bridge/admin/pause", "")
	gittest.Shell(t, dir, "git checkout -q main")
	require.Equal(t, 202, followUp().Status)
	gittest.Shell(t, dir, "git checkout -q "+branch)
	b.post("/v1/bridge/admin/resume", "")
	assert.Equal(t, "branch_checked_out", b.ended(id, api.JobStatusFailed).ErrorCode)
	assert.Equal(t, before, gittest.State(t, dir))

	gittest.Shell(t, dir, "git checkout -q main")
	b.post(jobs+"/"+id+"/retry", `{"continue":true}`)
	b.ended(id, api.JobStatusSucceeded)
	assert.Equal(t, "one\ntwo", gittest.Shell(t, dir, "git show "+branch+":made.txt"))
}

func TestDeletingACanceledJobLeavesItsWorkToTheUsersChoice(t *testing.T) {
	t.Parallel()
	dir := gittest.New(t)
	b, model := serveScript(t, obeying)
	canceled := func(command string) api.Job {
		requests := len(model.Requests())
		id := b.startAgent(api.JobRequest{Folder: dir, Worktree: true, Prompt: command + " # hold"})
		model.Await(requests + 1)
		b.post(jobs+"/"+id+"/discard", "").Refused(t, 409, "not_ended")
		b.control(id, "cancel", 200)
		b.ended(id, api.JobStatusCanceled)
		return b.job(id)
	}
	remove := func(job api.Job) harness.Reply { return b.Do(b.OwnerToken, "DELETE", jobs+"/"+job.ID, "") }
	kept, discarded, idle := canceled("echo x > half.txt"), canceled("echo x >> README"), canceled("ls")

	refusal := remove(kept).Refused(t, 409, "work_remains").Message
	assert.Contains(t, refusal, "half.txt")
	assert.Contains(t, refusal, kept.Worktree.Path)
	assert.Equal(t, api.WorkChoiceKept, b.control(kept.ID, "keep", 200).Work)
	assert.Contains(t, remove(discarded).Refused(t, 409, "work_remains").Message, "README")
	assert.Empty(t, b.control(discarded.ID, "discard", 200).Branch)
	for _, job := range []api.Job{kept, discarded, idle} {
		assert.Equal(t, 204, remove(job).Status)
	}

	assert.FileExists(t, filepath.Join(kept.Worktree.Path, "half.txt"))
	assert.Equal(t, kept.Branch, gittest.Shell(t, dir, "git branch --list --format='%(refname:short)' 'switchboard/*'"))
	assert.Equal(t, filepath.Base(kept.Branch), gittest.Shell(t, dir, "ls .switchboard"))
}

func TestAnInterruptToTheWholeProcessGroupLeavesOnlyTheAgentsChangeOnTheBranch(t *testing.T) {
	t.Parallel()
	dir := gittest.New(t)
	for i := range 2000 {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "src", fmt.Sprint(i)), nil, 0o600))
	}
	gittest.Shell(t, dir, "git add .; git commit -qm Many")
	b, _ := serveModel(t, scripted, obeying)
	id := b.startAgent(api.JobRequest{Folder: dir, Worktree: true, Prompt: "echo one > made.txt"})

	// The signal comes as soon as the removal begins, which is when the marker is there again.
	tree := filepath.Join(dir, ".switchboard", filepath.Base(b.job(id).Branch))
	harness.Eventually(t, "the agent has worked", func() bool { return b.audit(id, "").Summary.Tools > 0 })
	for deadline := time.Now().Add(harness.Patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		_, marker := os.Stat(tree + ".incomplete")
		if _, gone := os.Stat(tree); marker == nil || gone != nil {
			break
		}
	}
	require.NoError(t, syscall.Kill(-b.PID(), syscall.SIGINT))
	require.NoError(t, b.Wait())

	b.Restart()
	assert.Equal(t, "made.txt",
		gittest.Shell(t, dir, "git diff --name-only main "+b.ended(id, api.JobStatusSucceeded).Branch))
	assert.NoDirExists(t, tree)
}

func TestAnAgentJobThatCannotWorkIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	empty := harness.Workspace(t)
	gittest.Shell(t, empty, "git init -q")
	refusal := b.post(jobs, harness.JSON(api.JobRequest{Prompt: "x", Folder: empty, Worktree: true}))
	assert.Contains(t, refusal.Refused(t, 400, "invalid_folder").Message, "no commit yet")
	b.post(jobs, `{"prompt":"x","worktree":true}`).Refused(t, 400, "invalid_folder")
	b.post(jobs, `{"prompt":" \n"}`).Refused(t, 400, "invalid_request")
	b.post(jobs, `{"prompt":"x","profile":"absent"}`).Refused(t, 404, "model_not_found")
	assert.Empty(t, b.list(api.ListJobsParams{}).Jobs)
}
