package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/impl/platform/config"
)

func TestTheStartingConfigIsValidWithEveryExampleTurnedOn(t *testing.T) {
	printed, err := harness.New(t, nil).Command("init", "--print").Output()
	require.NoError(t, err)
	folder := t.TempDir()
	t.Setenv("HOME", folder)
	require.NoError(t, os.Mkdir(filepath.Join(folder, "code"), 0o700))
	turnedOn := regexp.MustCompile(`(?m)^#([a-z]|  )`).ReplaceAll(printed, []byte("$1"))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "config.yaml"), turnedOn, 0o600))

	loaded, err := config.Load(config.Flags{DataDir: folder}, func(string) string { return "" })
	require.NoError(t, err)
	assert.Len(t, loaded.Profiles, 4)
	assert.Equal(t, "you@example.com", loaded.Notify.Email)
}
