package inbox_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	settings "github.com/switchboard/switchboard/impl/platform/config"
)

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
