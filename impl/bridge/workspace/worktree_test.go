package workspace_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
)

const branch = "switchboard/job"

// TestMain lets a test run one operation in a process of its own, so that it can kill it.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || strings.HasPrefix(os.Args[1], "-") {
		os.Exit(m.Run())
	}
	tree := workspace.Worktree{Folder: os.Args[2], Branch: branch}
	fmt.Println("ready")
	if os.Args[1] == "open" {
		_, _ = tree.Open(workspace.Preparation{})
	} else {
		_, _ = tree.Commit("Work")
	}
}

// write is one thing that an agent can do. Its script has @ in place of some text that is found nowhere else.
type write struct {
	script string
	// committed is the file that must then be on the branch, and kept is what only the worktree can hold.
	committed, kept string
}

const nestedCommit = "git init -q; git add .; git commit -qm Nested"

var writes = map[string]write{
	"a new file":  {script: "echo @ > new.txt", committed: "new.txt"},
	"an odd name": {script: "echo @ > ':a *b'", committed: ":a *b"},
	"a commit of its own": {
		script: "echo @ > own.txt; git add own.txt; git commit -qm Own", committed: "own.txt",
	},
	"an ignored folder":              {script: "mkdir -p dist/a; echo @ > dist/a/report.html", kept: "dist/"},
	"an ignored file":                {script: "echo @ > src/run.log", kept: "src/run.log"},
	"a folder that ignores itself":   {script: "mkdir venv; echo '*' > venv/.gitignore; echo @ > venv/a", kept: "venv/"},
	"a nested repository":            {script: "mkdir web; cd web; echo @ > app.js; " + nestedCommit, kept: "web/"},
	"a repository with no commit":    {script: "git init -q empty; echo @ > empty/a", kept: "empty/"},
	"a repository over tracked code": {script: "cd src; git init -q; echo @ > .git/note", kept: "src/.git/"},
	"a change in a submodule": {
		script: "git -c protocol.file.allow=always submodule -q update --init; echo @ > lib/lib.txt", kept: "lib/",
	},
	"a change that git is told to overlook": {
		script: "git update-index --assume-unchanged README; echo @ > README", kept: "README",
	},
}

func open(t *testing.T, tree workspace.Worktree) string {
	t.Helper()
	dir, err := tree.Open(workspace.Preparation{})
	require.NoError(t, err)
	return dir
}

func commit(t *testing.T, tree workspace.Worktree) []string {
	t.Helper()
	uncommitted, err := tree.Commit("Work")
	require.NoError(t, err)
	return uncommitted
}

func changedOnBranch(t *testing.T, dir string) []string {
	t.Helper()
	return strings.FieldsFunc(gittest.Shell(t, dir, "git diff --name-only main "+branch), func(r rune) bool {
		return r == '\n'
	})
}

// killDuring runs an operation in another process, and kills that at a random moment.
func killDuring(t *testing.T, random *rand.Rand, operation, dir string) {
	t.Helper()
	child := exec.Command(os.Args[0], operation, dir)
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	ready, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	_, err = ready.Read(make([]byte, 1))
	require.NoError(t, err)
	time.Sleep(time.Duration(random.IntN(60_000)) * time.Microsecond)
	_ = syscall.Kill(-child.Process.Pid, syscall.SIGKILL) // it may have finished
	_ = child.Wait()
}

func TestWhateverIsWrittenAndWhereverItIsKilledNothingIsLostOrAdded(t *testing.T) {
	t.Parallel()
	seeds := uint64(20)
	if shared.Long() {
		seeds = 300
	}
	names := slices.Sorted(maps.Keys(writes))
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			dir := gittest.New(t)
			before := gittest.State(t, dir)
			tree := workspace.Worktree{Folder: dir, Branch: branch}

			// Each turn does a few of the writes, and every write is the first of some seed.
			order := append([]int{int(seed) % len(names)}, random.Perm(len(names))[:random.IntN(4)]...)
			done := map[string]write{}
			for _, i := range order {
				if _, again := done[names[i]]; again {
					continue
				}
				killDuring(t, random, "open", dir)
				gittest.Shell(t, open(t, tree),
					strings.ReplaceAll(writes[names[i]].script, "@", fmt.Sprint("text-", i, "-end")))
				done[names[i]] = writes[names[i]]
				killDuring(t, random, "commit", dir)
			}
			open(t, tree)
			uncommitted := commit(t, tree)

			var wantCommitted, wantKept []string
			for name, w := range done {
				text := fmt.Sprint("text-", slices.Index(names, name), "-end")
				if w.committed != "" {
					wantCommitted = append(wantCommitted, w.committed)
					assert.Equal(t, text, gittest.Shell(t, dir, "git show '"+branch+":"+w.committed+"'"), name)
				} else {
					wantKept = append(wantKept, w.kept)
					gittest.Shell(t, tree.Path(), "grep -rq "+text+" "+w.kept)
				}
			}
			assert.ElementsMatch(t, wantCommitted, changedOnBranch(t, dir))
			assert.ElementsMatch(t, wantKept, uncommitted)
			if len(wantKept) == 0 {
				assert.NoDirExists(t, tree.Path())
				assert.NotContains(t, gittest.Shell(t, dir, "git worktree list"), "job")
			}
			assert.Equal(t, before, gittest.State(t, dir))
		})
	}
}

func TestHalfARemovedWorktreeIsNeverTakenForTheAgentsWork(t *testing.T) {
	t.Parallel()
	dir := gittest.New(t)
	tree := workspace.Worktree{Folder: dir, Branch: branch}
	gittest.Shell(t, open(t, tree), "echo x > new.txt; git add .; git commit -qm Own; touch ../job.incomplete; rm -r src")
	assert.FileExists(t, filepath.Join(open(t, tree), "src", "main.txt"))
	commit(t, tree)
	assert.Equal(t, []string{"new.txt"}, changedOnBranch(t, dir))
}

func TestAnAgentThatMeddlesWithGitCannotReachTheUsersCheckoutOrBranches(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"it deletes the link to the repository": "rm .git",
		"it starts a repository in its place":   "rm .git; git init -q",
		"it switches to the user's branch":      "git checkout -q develop",
		"it leaves every branch":                "git checkout -q --detach",
		"its git command was killed":            `touch "$(git rev-parse --git-dir)/index.lock"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := gittest.New(t)
			before := gittest.State(t, dir)
			tree := workspace.Worktree{Folder: dir, Branch: branch}
			gittest.Shell(t, open(t, tree), script+"; echo x > new.txt")
			commit(t, tree)
			assert.Equal(t, []string{"new.txt"}, changedOnBranch(t, dir))
			assert.Equal(t, before, gittest.State(t, dir))
		})
	}
}

func TestACommitOnNoBranchKeepsTheWorktree(t *testing.T) {
	t.Parallel()
	tree := workspace.Worktree{Folder: gittest.New(t), Branch: branch}
	id := gittest.Shell(t, open(t, tree),
		"git checkout -q --detach; echo x > a; git add a; git commit -qm Try; git rev-parse --short HEAD; "+
			"git checkout -q "+branch)
	assert.Equal(t, []string{"commit " + id}, commit(t, tree))
}

func TestAKeptWorktreeFreesItsBranchAndFollowsIt(t *testing.T) {
	t.Parallel()
	dir := gittest.New(t)
	tree := workspace.Worktree{Folder: filepath.Join(dir, "src"), Branch: branch}
	gittest.Shell(t, open(t, tree), "echo x > run.log; echo x > new.txt")
	require.Equal(t, []string{"src/run.log"}, commit(t, tree))

	gittest.Shell(t, dir,
		"git stash -q; git checkout -q "+branch+"; echo mine > mine.txt; git add mine.txt; git commit -qm Mine")
	_, err := tree.Open(workspace.Preparation{})
	require.Equal(t, workspace.BranchInUseError{Branch: branch, Path: dir}, err)
	require.ErrorAs(t, tree.Discard(), new(workspace.BranchInUseError))

	gittest.Shell(t, dir, "git checkout -q main")
	gittest.Shell(t, open(t, tree), "cat run.log ../mine.txt; echo x > more.txt")
	commit(t, tree)
	assert.Equal(t, []string{"mine.txt", "src/more.txt", "src/new.txt"}, changedOnBranch(t, dir))
}

func TestARepositoryThatCanGiveNoWorktreeIsRefusedByItsCause(t *testing.T) {
	t.Parallel()
	for script, cause := range map[string]string{
		"true": "needs a folder in a git repository", "git init -q --bare": "needs a folder in a git repository",
		"git init -q": "has no commit yet",
	} {
		dir := t.TempDir()
		gittest.Shell(t, dir, script)
		require.ErrorContains(t, workspace.CheckRepository(dir), cause)
	}
}

func TestAGitThatIsTooOldIsNamedAsTheCause(t *testing.T) {
	dir := gittest.New(t)
	tree := workspace.Worktree{Folder: dir, Branch: branch}
	gittest.Shell(t, open(t, tree), "echo a > theirs.txt")
	commit(t, tree)
	gittest.Shell(t, dir, "git checkout -q --orphan unrelated; git commit -qam Unrelated")
	_, err := tree.Merge("")
	require.ErrorContains(t, err, "unrelated histories")
	assert.NotContains(t, err.Error(), "2.38")

	// The script answers one command as git 2.30 does.
	installed, err := exec.LookPath("git")
	require.NoError(t, err)
	bin := t.TempDir()
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	answer := func(pattern, script string) {
		text := fmt.Sprintf("#!/bin/sh\ncase \"$*\" in *%s*) %s;; esac\nexec '%s' \"$@\"\n", pattern, script, installed)
		require.NoError(t, os.WriteFile(filepath.Join(bin, "git"), []byte(text), 0o700))
	}
	answer("merge-tree", "echo 'usage: git merge-tree <base-tree> <branch1> <branch2>' >&2; exit 129")
	require.NoError(t, workspace.CheckRepository(dir))
	_, err = tree.Merge("")
	require.ErrorContains(t, err, "git 2.38 or later. Run `git merge "+branch+"`")
	answer("--path-format", "echo --path-format=absolute; echo .git; exit")
	require.ErrorContains(t, workspace.CheckRepository(dir), "git 2.31 or later")
}
