// Package console_test covers the console's sign-in and statistics and, in the integration tests, drives it in Chromium.
// The steps in the browser are in impl/console/web/tests.
package console_test

import (
	"testing"

	"github.com/switchboard/switchboard/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
