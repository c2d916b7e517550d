package shared

import (
	"os"
	"testing"
)

// Long reports whether tests may take the time that only `make test-all` has.
func Long() bool { return os.Getenv("SWITCHBOARD_LONG_TESTS") != "" }

// OnlyLong skips a test unless Long is true.
func OnlyLong(tb testing.TB) {
	tb.Helper()
	if !Long() {
		tb.Skip("a long test: set SWITCHBOARD_LONG_TESTS=1")
	}
}
