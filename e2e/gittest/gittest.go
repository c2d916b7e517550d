// Package gittest makes git repositories as awkward as people's real ones.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Shell runs a script in a folder, as a user with an identity and no other git settings, and returns what it printed.
func Shell(tb testing.TB, dir, script string) string {
	tb.Helper()
	command := exec.Command("sh", "-ec", Identity+script)
	command.Dir = dir
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	output, err := command.CombinedOutput()
	require.NoError(tb, err, "%s\n%s", script, output)
	return strings.TrimSpace(string(output))
}

// Identity starts a script that commits.
const Identity = "export GIT_AUTHOR_NAME=Test GIT_AUTHOR_EMAIL=test@example.com " +
	"GIT_COMMITTER_NAME=Test GIT_COMMITTER_EMAIL=test@example.com\n"

// New returns a repository on the branch main with ignore rules, a submodule at lib, a second branch named develop, and
// a dirty checkout: one change that is staged, one that is not, an untracked file and an ignored one.
func New(tb testing.TB) string {
	tb.Helper()
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	require.NoError(tb, err)
	Shell(tb, dir, `
		git init -q -b main library
		(cd library; echo library > lib.txt; git add .; git commit -qm Start)
		git init -q -b main shop; cd shop
		mkdir src; echo one > src/main.txt; echo readme > README; printf 'dist/\n*.log\n' > .gitignore
		git -c protocol.file.allow=always submodule -q add "$PWD/../library" lib
		git add .; git commit -qm Start; git branch develop
		echo staged >> README; git add README; echo unstaged >> src/main.txt; echo mine > notes.txt; echo mine > debug.log`)
	return filepath.Join(dir, "shop")
}

// State describes all that is the user's own in a repository from New: its files, its index, its HEAD and its branches.
func State(tb testing.TB, dir string) string {
	tb.Helper()
	return Shell(tb, dir, `git status --porcelain --branch; git diff; git diff --cached; git rev-parse HEAD main develop
		cat notes.txt debug.log`)
}
