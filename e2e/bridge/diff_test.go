package bridge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func (b bridge) diff(id string) api.Diff {
	b.t.Helper()
	return harness.Decode[api.Diff](b.t, b.get(jobs+"/"+id+"/diff"), 200)
}

func outlineOf(diff api.Diff) (lines []string) {
	for _, file := range diff.Files {
		line := fmt.Sprintf("%s %s +%d -%d %s", file.Path, file.Status, file.Additions, file.Deletions, file.Omitted)
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func TestADiffHasWhatTheAgentChangedAndNoneOfTheUsersOwnChanges(t *testing.T) {
	t.Parallel()
	dir := gittest.New(t)
	gittest.Shell(t, dir, "seq 200 > long.txt; echo x > link; head -c 2000000 /dev/zero | tr '\\0' a > huge.txt")
	objects := gittest.Shell(t, dir, "git count-objects; cksum .git/index")
	b, _ := serveScript(t, obeying)
	id := b.startAgent(api.JobRequest{Folder: dir, Prompt: `echo one > long.txt; rm notes.txt link; ln -s README link; ` +
		`printf '\0' > 'a "b".bin'; echo more >> huge.txt; echo agent >> src/main.txt; echo x > new.log`})
	b.ended(id, api.JobStatusSucceeded)

	diff := b.diff(id)
	assert.Equal(t, []string{
		`a "b".bin added +0 -0 binary`, "huge.txt modified +0 -0 binary", "link modified +1 -1", "long.txt modified +1 -200",
		"notes.txt deleted +0 -1", "src/main.txt modified +1 -0",
	}, outlineOf(diff), diff.Unknown)
	assert.Equal(t, "@@ -1,2 +1,3 @@\n one\n unstaged\n+agent\n", diff.Files[5].Patch)
	assert.Equal(t, objects, gittest.Shell(t, dir, "git count-objects; cksum .git/index"))
}

func TestADiffNeedsNoRepositoryAndLeavesOutWhatChangedBetweenTurns(t *testing.T) {
	t.Parallel()
	for name, dir := range map[string]string{"plain": harness.Workspace(t), "subfolder": gittest.New(t) + "/src"} {
		b, _ := serveScript(t, obeying)
		id := b.startAgent(api.JobRequest{Folder: dir, Prompt: "echo one > made.txt"})
		b.ended(id, api.JobStatusSucceeded)
		gittest.Shell(t, dir, "echo mine > users.txt")
		b.post(jobs+"/"+id+"/messages", `{"text":"echo two >> made.txt; echo three >> made.txt"}`)
		b.ended(id, api.JobStatusSucceeded)
		assert.Equal(t, []string{"made.txt added +1 -0", "made.txt modified +2 -0"}, outlineOf(b.diff(id)), name)
		assert.Equal(t, "owner", b.job(id).Messages[2].Author)
	}
}

func TestADiffIsThereWhileTheAgentWorksAndAfterACrash(t *testing.T) {
	t.Parallel()
	b, _ := serveModel(t, scripted, obeying)
	inPlace := b.startAgent(api.JobRequest{Prompt: "echo one > made.txt # hold"})
	inWorktree := b.startAgent(api.JobRequest{Folder: gittest.New(t), Worktree: true, Prompt: "echo one > made.txt # hold"})
	for _, id := range []string{inPlace, inWorktree} {
		harness.Eventually(t, "the agent's text shows", func() bool { return b.job(id).Writing == "Working" })
		assert.Equal(t, []string{"made.txt added +1 -0"}, outlineOf(b.diff(id)))
	}
	b.Kill()
	b.Restart()
	for _, id := range []string{inPlace, inWorktree} {
		harness.Eventually(t, "the diff is back", func() bool { return len(b.diff(id).Files) == 1 })
	}
}

func TestAWorktreesDiffOutlivesItsBranch(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, obeying)
	id := b.startAgent(api.JobRequest{
		Folder: gittest.New(t), Worktree: true, Prompt: "i=0; while [ $((i += 1)) -le 2000 ]; do echo $i > src/$i; done",
	})
	b.ended(id, api.JobStatusSucceeded)
	live := b.diff(id)
	require.Len(t, live.Files, 2000)
	assert.Equal(t, "@@ -0,0 +1 @@\n+999\n", live.Files[1999].Patch)
	b.control(id, "discard", 200)
	assert.Equal(t, live, b.diff(id))
}
