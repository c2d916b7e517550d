package harness

import (
	"os"
	"testing"
)

// Long skips a test that only `make test-all` has the time for.
func Long(tb testing.TB) {
	tb.Helper()
	if os.Getenv("SWITCHBOARD_LONG_TESTS") == "" {
		tb.Skip("a long test: set SWITCHBOARD_LONG_TESTS=1")
	}
}

// LongOnClaude is Long for a test whose every request needs a new Claude Code process.
func LongOnClaude(tb testing.TB, worker string) {
	tb.Helper()
	if worker == "claude" {
		Long(tb)
	}
}
