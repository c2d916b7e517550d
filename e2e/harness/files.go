package harness

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/shared"
)

// JSON encodes a value that a test has made.
func JSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Workspace is a temporary folder under its real name, which is how a CLI reports it.
func Workspace(tb testing.TB) string {
	tb.Helper()
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	require.NoError(tb, err)
	return dir
}

// FileText requires a file and returns its content.
func FileText(tb testing.TB, path ...string) string {
	tb.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(tb, err)
	return string(text)
}

// Blocks returns the code blocks in one language of a page, which is named from the top of the checkout.
func Blocks(tb testing.TB, page, language string) []string {
	tb.Helper()
	return BlocksIn(tb, shared.Root(), page, language)
}

// BlocksIn is Blocks for any checkout.
func BlocksIn(tb testing.TB, checkout, page, language string) (found []string) {
	tb.Helper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").
		FindAllStringSubmatch(FileText(tb, checkout, page), -1) {
		found = append(found, match[1])
	}
	require.NotEmpty(tb, found, page)
	return found
}
