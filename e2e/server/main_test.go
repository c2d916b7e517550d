// Package server_test covers what both halves stand on: start and stop, access, and validation.
package server_test

import (
	"testing"

	"github.com/switchboard/switchboard/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
