package bridge_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func (b bridge) workOn(dir, command string) string {
	b.t.Helper()
	id := b.startAgent(api.JobRequest{Folder: dir, Worktree: true, Prompt: command})
	b.ended(id, api.JobStatusSucceeded)
	return id
}

func (b bridge) mergeRefusal(id, code string) string {
	b.t.Helper()
	return b.post(jobs+"/"+id+"/merge", "").Refused(b.t, 409, code).Message
}

func TestAMergeThatCannotBeMadeChangesNothingAndSaysWhy(t *testing.T) {
	t.Parallel()
	dir := gittest.New(t)
	gittest.Shell(t, dir, "git config user.name 'A User'; git config user.email user@example.com")
	b, _ := serveScript(t, obeying)
	clashing, adding := b.workOn(dir, "echo agent > README"), b.workOn(dir, "echo agent > notes.txt")
	assert.Equal(t, "switchboard/echo-agent-readme-"+clashing[28:], b.job(clashing).Branch)
	refused := func(id, code, cause string) {
		before := gittest.State(t, dir)
		assert.Contains(t, b.mergeRefusal(id, code), cause)
		assert.Equal(t, before, gittest.State(t, dir))
	}
	refused(clashing, "checkout_dirty", "README, src/main.txt")
	gittest.Shell(t, dir, "git commit -qam Mine")
	refused(clashing, "merge_conflict", "in README")
	b.post(jobs+"/"+clashing+"/messages", `{"text": "git merge main || true"}`)
	b.ended(clashing, api.JobStatusSucceeded)
	refused(clashing, "merge_conflict", "conflict markers in README")
	refused(adding, "checkout_dirty", "notes.txt")
	gittest.Shell(t, dir, "git checkout -q --detach")
	refused(adding, "checkout_dirty", "no branch")

	gittest.Shell(t, dir, "git checkout -q main; rm notes.txt")
	for range 2 {
		merged := b.control(adding, "merge", 200)
		assert.Equal(t, api.WorkChoiceMerged, merged.Work)
		assert.Empty(t, merged.Branch)
	}
	assert.Equal(t, "agent\n", harness.FileText(t, dir, "notes.txt"))
	assert.Equal(t, "A User\nA User", gittest.Shell(t, dir, "git show -s --format=%an HEAD HEAD^2"))
	assert.Equal(t, []string{"notes.txt added +1 -0"}, outlineOf(b.diff(adding)), "it can still be read")
	b.control(clashing, "discard", 200)
	b.mergeRefusal(clashing, "no_own_work")
	assert.Empty(t, gittest.Shell(t, dir, "git status --porcelain; git branch --list 'switchboard/*'"))
	assert.NoDirExists(t, filepath.Join(dir, ".switchboard"))

	b.post(jobs+"/"+adding+"/messages", `{"text": "echo more >> notes.txt"}`)
	b.ended(adding, api.JobStatusSucceeded)
	b.control(adding, "merge", 200)
	assert.Equal(t, "agent\nmore\n", harness.FileText(t, dir, "notes.txt"))
}

func TestAMergeTakesWhatACanceledJobLeftAndKeepsWhatABranchCannotHold(t *testing.T) {
	t.Parallel()
	dir := gittest.New(t)
	gittest.Shell(t, dir, "git commit -qam Mine")
	b, model := serveScript(t, obeying)
	id := b.startAgent(api.JobRequest{Folder: dir, Worktree: true, Prompt: "echo x > half.txt; echo x > run.log # hold"})
	model.Await(1)
	b.mergeRefusal(id, "not_ended")
	b.control(id, "cancel", 200)
	b.ended(id, api.JobStatusCanceled)

	left := b.control(id, "merge", 200).Worktree
	assert.FileExists(t, filepath.Join(dir, "half.txt"))
	assert.Equal(t, []string{"run.log"}, left.Uncommitted)
	b.Do(b.OwnerToken, "DELETE", jobs+"/"+id, "").Refused(t, 409, "work_remains")
	assert.Equal(t, api.WorkChoiceMerged, b.control(id, "discard", 200).Work)
	assert.NoDirExists(t, left.Path)
}

func TestAWorktreeIsGivenWhatItNeedsToBuildAndNoneOfThatIsCommitted(t *testing.T) {
	t.Parallel()
	dir := gittest.New(t)
	gittest.Shell(t, dir, "echo KEY=secret > .env")
	b, _ := serveScript(t, obeying, harness.Config{"worktree": harness.Config{
		"copy": []string{".env*"}, "setup": "mkdir dist deps; echo built > dist/app; echo built > deps/one",
	}})
	id := b.workOn(dir, "cat lib/lib.txt dist/app deps/one .env > seen.txt")
	job := b.job(id)
	assert.Equal(t, []string{"seen.txt added +4 -0"}, outlineOf(b.diff(id)))
	assert.Zero(t, job.Worktree)
	assert.Contains(t, harness.JSON(b.audit(id, "")), "worktree_setup")

	staged := b.workOn(dir, "echo MORE=1 >> .env; git add -A; echo x > x.txt")
	assert.NotContains(t, gittest.Shell(t, dir, "git ls-tree --name-only "+b.job(staged).Branch), ".env")

	committed := b.startAgent(api.JobRequest{
		Folder: dir, Worktree: true, Prompt: "git add .env; git -c user.name=a -c user.email=a@example.com commit -m Oops",
	})
	assert.Contains(t, *b.ended(committed, api.JobStatusFailed).Error, ".env")
	gittest.Shell(t, dir, "git commit -qam Mine")
	assert.Contains(t, b.post(jobs+"/"+committed+"/merge", "").Body, "may hold secrets")
}

func TestAFailedSetUpSaysWhatItPrintedAndIsRunAgainOnARetry(t *testing.T) {
	t.Parallel()
	dir := gittest.New(t)
	b, model := serveScript(t, obeying, harness.Config{"worktree": harness.Config{"copy": []string{"key"}, "setup": "cat key"}})
	id := b.startAgent(api.JobRequest{Folder: dir, Worktree: true, Prompt: "echo x > x.txt"})
	assert.Contains(t, *b.ended(id, api.JobStatusFailed).Error, "key: No such file")
	assert.Empty(t, model.Requests())

	plant(t, filepath.Join(dir, "key"), "here")
	b.control(id, "retry", 202)
	b.ended(id, api.JobStatusSucceeded)
	assert.Equal(t, []string{"x.txt added +1 -0"}, outlineOf(b.diff(id)))
}
