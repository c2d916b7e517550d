package inbox_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
	settings "github.com/switchboard/switchboard/impl/platform/config"
)

func TestTheCommandsInTheInboxsDocsRun(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, nil)
	programs := t.TempDir()
	require.NoError(t, os.Symlink(filepath.Join(shared.Root(), "tools", "bin", "jq"), filepath.Join(programs, "jq")))
	run := func(page string) string {
		shell := exec.Command("bash", "-euo", "pipefail", "-c",
			harness.Blocks(t, "docs/completions.md", "sh")[0]+strings.Join(harness.Blocks(t, "docs/"+page, "sh"), ""))
		shell.Env = []string{
			"PATH=" + programs + ":/usr/bin:/bin", "SITE=" + s.URL, "SWITCHBOARD_URL=" + s.URL,
			"SWITCHBOARD_TOKEN=" + s.OwnerToken,
		}
		output, err := shell.CombinedOutput()
		require.NoError(t, err, "%s: %s", page, output)
		return string(output)
	}
	output := run("inbox.md")
	for _, shown := range []string{
		"billing@example.com\n", "It left today.\n", "- What would 400 chairs cost?", "whsec_", `"Where is my refund?"`,
	} {
		assert.Contains(t, output, shown)
	}
	assert.Contains(t, run("inbox-classifier.md"), `"action": "billing"`)
	ok(s.Owner().PutInboxSettingsWithResponse(t.Context(), api.InboxSettings{
		Registration: api.InboxRegistration{Enabled: true},
	})).in(t)
	assert.Contains(t, run("senders.md"), `"status": "routed"`)
	ok(s.Owner().ImportInboxActionsWithBodyWithResponse(t.Context(), nil, "application/yaml",
		strings.NewReader(harness.Blocks(t, "docs/inbox-handlers.md", "yaml")[0]))).in(t)
}

func TestTheMailRecipesAreValidConfig(t *testing.T) {
	t.Parallel()
	for _, recipe := range append(harness.Blocks(t, "docs/inbox-mail.md", "yaml")[:3],
		harness.Blocks(t, "docs/inbox.md", "yaml")...) {
		folder := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(folder, "config.yaml"), []byte(recipe), 0o600))
		_, err := settings.Load(settings.Flags{DataDir: folder}, func(string) string { return "" })
		require.NoError(t, err, recipe)
	}
}
