package inbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/spec"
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

func TestEveryEventOfTheContractCanBeChosenAndIsDescribed(t *testing.T) {
	t.Parallel()
	document, err := spec.GetSpec()
	require.NoError(t, err)
	events := document.Components.Schemas["Notification"].Value.Properties["event"].Value.Enum
	require.NotEmpty(t, events)
	folder, page := t.TempDir(), harness.FileText(t, filepath.Join(shared.Root(), "docs", "inbox-mail.md"))
	chosen := harness.JSON(config{"notify": config{"events": events}})
	require.NoError(t, os.WriteFile(filepath.Join(folder, "config.yaml"), []byte(chosen), 0o600))
	_, err = settings.Load(settings.Flags{DataDir: folder}, func(string) string { return "" })
	require.NoError(t, err)
	for _, event := range events {
		require.Contains(t, page, fmt.Sprintf("`%s`", event))
	}
}
