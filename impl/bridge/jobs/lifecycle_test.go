package jobs_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
)

func TestTheDiagramIsTheLifecycle(t *testing.T) {
	t.Parallel()
	var want strings.Builder
	want.WriteString("stateDiagram-v2\n")
	for _, arrow := range jobs.Lifecycle {
		fmt.Fprintf(&want, "    %s --> %s: %s\n", cmp.Or(arrow.From, "[*]"), arrow.To, arrow.Trigger)
	}
	page, err := os.ReadFile(filepath.Join(shared.Root(), "docs", "jobs.md"))
	require.NoError(t, err)
	assert.Contains(t, string(page), "```mermaid\n"+want.String()+"```")
}
