package codex

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

func TestTheTimeOfAResetIsReadFromCodexsWords(t *testing.T) {
	t.Parallel()
	zone := time.FixedZone("", 2*3600)
	now := time.Date(2026, time.March, 1, 9, 0, 0, 0, zone)
	for message, want := range map[string]time.Time{
		"Try again at 3:05 PM.":                   time.Date(2026, time.March, 1, 15, 5, 59, 0, zone),
		"or try again at Mar 2nd, 2026 12:24 AM.": time.Date(2026, time.March, 2, 0, 24, 59, 0, zone),
		"Try again later.":                        {},
	} {
		assert.WithinDuration(t, want, resetTime(message, worker.Quota{}, now), 0, message)
	}
}

func TestAnOverlongPromptIsNamedBeforeCodexStarts(t *testing.T) {
	t.Parallel()
	w := newWorker(worker.Settings{Command: "/absent"}, nil, nil).(worker.Agent)
	_, err := w.RunAgent(t.Context(), worker.AgentRequest{Prompt: strings.Repeat("x", 3_000_000)})
	require.ErrorContains(t, err, "at most 1048576 characters")
}
