// Package shared is what tests in every package need: the outside data that is kept beside the checkout, and whether to
// run the long tests.
package shared

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Root is the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Path returns the place of name in the folder "shared" beside the checkout.
// When it is absent the test is skipped or, under CI, fails.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(Root(), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") != "" {
			tb.Fatalf("CI needs the outside data set: %v", err)
		}
		tb.Skipf("the outside data set is not here: %v", err)
	}
	return path
}
