package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
)

func TestConnectAgreesWithTheManual(t *testing.T) {
	t.Parallel()
	s := harness.Serve(t, nil)
	printed, err := s.Command("connect", "opencode", "--data-dir", s.DataDir).Output()
	require.NoError(t, err)
	assert.JSONEq(t, harness.Blocks(t, "docs/clients.md", "json")[0],
		strings.ReplaceAll(string(printed), s.URL, "http://127.0.0.1:8766"))
}
