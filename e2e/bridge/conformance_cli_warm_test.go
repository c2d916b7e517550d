//go:build integration

package bridge_test

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestAParkedConversationGoesOnOnlyForItsOwnCallerAndHistory(t *testing.T) {
	t.Parallel()
	// Reasoning is not part of a caller's history, so only the process that wrote it can send it back.
	b, model := serveModel(t, "claude",
		fakemodel.Always(fakemodel.Reply{Reasoning: "Thinking it over.", Text: []string{"pong"}}))
	next := func(answer string) string {
		return ask("", object{
			"messages": []object{
				{"role": "user", "content": "ping"}, {"role": "assistant", "content": answer},
				{"role": "user", "content": "again"},
			},
		})
	}
	b.say(ask("ping"))

	require.Equal(t, 200, b.Do(b.Token("other", api.ScopeRead, api.ScopeSubmit), "POST", completions, next("pong")).Status)
	assert.Empty(t, model.Last().Turns[1].Reasoning)
	b.say(next("edited"))
	assert.Empty(t, model.Last().Turns[1].Reasoning)
	b.say(next("pong\n"))
	assert.Equal(t, "Thinking it over.", model.Last().Turns[1].Reasoning)
	b.say(next("pong"))
	assert.Len(t, model.Last().Turns, 3, "the process has moved on, so the history is replayed")
}

// clis returns the processes of the server's but its watchdog, which is the first that it starts.
func (b bridge) clis(watchdog int) (pids []int) {
	for _, pid := range harness.Descendants(b.t, b.PID()) {
		if pid != watchdog {
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestWarmProcessesAreReplacedAndEndWhenIdle(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		b, _ := serveModel(t, worker, fakemodel.Always(fakemodel.Say("ok")), harness.Config{
			"spares": 1, "idle_timeout": "3s",
		})
		harness.Eventually(t, "the banner is whole", func() bool { return b.pasted() != "" })
		harness.Eventually(t, "only the watchdog is left", func() bool { return len(b.clis(0)) == 1 })
		watchdog := b.clis(0)[0]

		assert.Equal(t, "ok", b.say(ask("Hi")))
		warm := b.clis(watchdog)
		require.NotEmpty(t, warm)
		for _, pid := range warm {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended
			awaitGone(t, pid)
		}
		assert.Equal(t, "ok", b.say(ask("Hi")))

		warm = b.clis(0)
		b.Kill()
		for _, pid := range warm {
			awaitGone(t, pid)
		}
	})
}

func TestEndedClaudeProcessesLeaveNoSessionAndNoTemporaryFile(t *testing.T) {
	t.Parallel()
	cli := fakemodel.New(t, fakemodel.Always(fakemodel.Say("ok"))).CLI("claude")
	s := harness.Start(t, harness.Config{"profiles": harness.Config{"default": harness.Profile(cli)}})
	listed := func() []string {
		records, _ := filepath.Glob(filepath.Join(cli.Env["CLAUDE_CONFIG_DIR"], "sessions", "*"))
		return records
	}
	require.Equal(t, 200, s.Do(s.OwnerToken, "POST", "/v1/chat/completions", ask("Hi")).Status)
	harness.Eventually(t, "the parked process is listed", func() bool { return len(listed()) == 1 })
	temporary := func() []string {
		own, _ := filepath.Glob(filepath.Join(s.DataDir, "workers", "default", "temp", "*", "*"))
		common, _ := filepath.Glob(filepath.Join(cli.Env["TMPDIR"], "*"))
		return append(own, common...)
	}
	harness.Eventually(t, "the process has used its temporary folder", func() bool { return len(temporary()) > 0 })
	s.Stop()
	assert.Empty(t, listed())
	assert.Empty(t, temporary())
}
