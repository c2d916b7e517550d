package encodertest

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/platform/encoder"
)

// Download returns the folder of an offered model, which it keeps in the user's cache. If the model cannot be had, the
// test is skipped or, under CI, fails.
func Download(tb testing.TB, alias string) (folder string) {
	tb.Helper()
	source, err := encoder.FindSource(alias)
	require.NoError(tb, err)
	cache, err := os.UserCacheDir()
	require.NoError(tb, err)
	installer := encoder.Installer{
		DataDir: filepath.Join(cache, "switchboard-tests", alias), Hub: cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"),
	}
	require.NoError(tb, os.MkdirAll(installer.DataDir, 0o700))
	turn := flock.New(filepath.Join(installer.DataDir, "tests.lock")) // several packages' tests run at once
	require.NoError(tb, turn.Lock())
	defer turn.Close()
	err = installer.Pull(tb.Context(), source, func(int64) {})
	if err != nil && os.Getenv("CI") == "" {
		tb.Skip(err)
	}
	require.NoError(tb, err)
	return installer.Folder()
}
