//go:build integration

package cli_test

import "testing"

func TestScriptsOnTheRealCLIs(t *testing.T) { runScripts(t, "testdata/clis") }
