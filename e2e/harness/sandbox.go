package harness

import (
	"os/exec"
	"testing"

	"github.com/switchboard/switchboard/e2e/fakemodel"
)

// WorkingIn gives a profile a workspace, under the default permissions wherever the CLI's own sandbox can start.
func WorkingIn(tb testing.TB, cli fakemodel.CLI, dir string) Config {
	tb.Helper()
	keys := Config{"workspace": dir}
	if cli.Worker == "acp" { // OpenCode asks before any command
		keys["allow"] = []string{"Bash(cat:*)"}
	}
	if cli.Worker != "codex" {
		return keys
	}
	trial := exec.Command(cli.Command, "sandbox", "--", "sh", "-c", "exit 0")
	trial.Dir, trial.Env = dir, cli.Environ()
	if output, err := trial.CombinedOutput(); err != nil {
		tb.Logf("Codex's sandbox cannot start on this machine, so this test bypasses it in a temporary folder: %s", output)
		keys["permissions"] = "bypass"
	}
	return keys
}
