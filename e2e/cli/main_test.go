// Package cli_test runs the command line as a person would, from the scripts in testdata.
package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/impl/cli"
	"github.com/switchboard/switchboard/impl/server"
)

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "switchboard" {
		os.Exit(harness.Command())
	}
	harness.Main(m)
}

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func runScripts(t *testing.T, dir string) {
	t.Parallel()
	path := programs(t)
	testscript.Run(t, testscript.Params{
		Dir: dir, Cmds: commands, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", path)
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Values[stageKey{}] = &stage{tb: env.T().(testing.TB), config: harness.Config{}}
			return nil
		},
	})
}

// programs returns a script's whole PATH, which holds no CLI and no browser.
func programs(t *testing.T) string {
	folder := t.TempDir()
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(self, filepath.Join(folder, "switchboard")))
	for _, name := range []string{"sh", "git", "mkfifo", "cat"} {
		program, err := exec.LookPath(name)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(program, filepath.Join(folder, name)))
	}
	return folder
}

func TestEveryCommandHasAnExampleAScriptAndALineInTheManual(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob("testdata/*.txtar")
	require.NoError(t, err)
	onCLIs, err := filepath.Glob("testdata/clis/*.txtar")
	require.NoError(t, err)
	files = append(files, onCLIs...)
	scripts, manual := read(t, files...), read(t, filepath.Join(shared.Root(), "docs", "cli.md"))

	var check func(*cobra.Command)
	check = func(command *cobra.Command) {
		path := command.CommandPath()
		assert.Contains(t, command.Example, path)
		if !command.HasSubCommands() {
			assert.True(t, strings.Contains(scripts, path+" ") || strings.Contains(scripts, path+"\n"),
				"no script runs %s", path)
			described := strings.Contains(manual, "`"+strings.TrimPrefix(path, "switchboard "))
			assert.True(t, described, "docs/cli.md lacks %s", path)
		}
		for _, below := range command.Commands() {
			if !below.Hidden {
				check(below)
			}
		}
	}
	check(cli.Root(server.Options{}))
}

func read(t *testing.T, files ...string) string {
	var all strings.Builder
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		all.Write(text)
	}
	return all.String()
}
