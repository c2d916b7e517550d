//go:build integration

package bridge_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
)

func TestTheCommandsInTheDocsRun(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, func(request *fakemodel.Request) fakemodel.Reply {
		if strings.HasSuffix(request.Last().Text(), "List the files here.") {
			return fakemodel.Shell("ls")
		}
		return fakemodel.Say("An answer.")
	})
	claude, codex := harness.Profile(model.CLI("claude")), harness.Profile(model.CLI("codex"))
	b := serve(t, harness.Config{"default": codex, "claude": claude, "codex": codex})
	run := func(script string) string {
		shell := exec.Command("bash", "-euo", "pipefail", "-c", script)
		programs := t.TempDir()
		require.NoError(t, os.Symlink(filepath.Join(shared.Root(), "tools", "bin", "jq"), filepath.Join(programs, "jq")))
		shell.Env = []string{
			"PATH=" + programs + ":/usr/bin:/bin", "TMPDIR=" + t.TempDir(), "SWITCHBOARD_URL=" + b.URL,
			"SWITCHBOARD_TOKEN=" + b.OwnerToken,
		}
		shell.Dir = t.TempDir()
		require.NoError(t, os.Symlink(programs, filepath.Join(shell.Dir, "bin")))
		require.NoError(t, os.Symlink(b.Command().Path, filepath.Join(programs, "switchboard")))
		output, err := shell.CombinedOutput()
		require.NoError(t, err, "%s\n%s", script, output)
		return string(output)
	}

	harness.Eventually(t, "the banner is whole", func() bool { return b.pasted() != "" })
	assert.Contains(t, run(b.pasted()), "An answer.")
	api := harness.Blocks(t, "docs/completions.md", "sh")[0]
	for page, shows := range map[string]string{
		"README.md":           "An answer.",
		"docs/completions.md": "data: [DONE]",
		"docs/jobs.md":        "paused\nqueued\ncanceled\nqueued\nrunning\nsucceeded\n",
		"docs/workflows.md":   "An answer.",
		"docs/audit.md":       `"status": "succeeded"`,
		"docs/access.md":      `{"revoked":true}`,
	} {
		assert.Contains(t, run(api+strings.Join(harness.Blocks(t, page, "sh"), "")), shows, page)
	}
}
