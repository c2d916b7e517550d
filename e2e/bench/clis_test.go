package bench

import (
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

// conversation goes on by one exchange at each step: as a chat or, if it has tools, as a tool loop.
type conversation struct {
	to       endpoint
	tools    []any
	messages []chatMessage
}

func (c *conversation) step(b *testing.B) time.Duration {
	took := c.to.firstToken(b, c.messages, c.tools...)
	answer, next := chatMessage{Role: "assistant", Content: firstWord + " there."}, chatMessage{
		Role: "user", Content: "Go on.",
	}
	if c.tools != nil {
		id := fmt.Sprint("call", len(c.messages)-1)
		answer.Calls = []any{
			harness.Config{"id": id, "type": "function", "function": harness.Config{"name": "look", "arguments": "{}"}},
		}
		next = chatMessage{Role: "tool", CallID: id, Content: "Nothing yet."}
	}
	c.messages = append(c.messages, answer, next)
	return took
}

// nextStep times a conversation's second step, each time in a new one.
func nextStep(b *testing.B, to endpoint, tools ...any) func() time.Duration {
	return func() time.Duration {
		c := conversation{to, tools, opening("Be brief.")}
		c.step(b)
		awaitQuiet()
		return c.step(b)
	}
}

// lateStep times the steps of one conversation from its 51st on.
func lateStep(b *testing.B, to endpoint, tools ...any) func() time.Duration {
	c := conversation{to, tools, opening("Be patient.")}
	for range 50 {
		c.step(b)
	}
	return func() time.Duration { return c.step(b) }
}

var lookTool = harness.Config{
	"type": "function", "function": harness.Config{"name": "look", "parameters": harness.Config{"type": "object"}},
}

func BenchmarkFirstTokenOnClaude(b *testing.B) {
	model := instantModel(b)
	peer := startPeer(b, model.CLI("claude"))
	server, ours := startOurs(b, model.CLI("claude"))
	_, chatting := startOurs(b, model.CLI("claude"))
	direct := launchOf(b, server, "--safe-mode")
	race("first token, Claude",
		contender{"the peer", func() time.Duration { return peer.firstToken(b, opening("Be brief.")) }},
		contender{"the CLI directly, cold", func() time.Duration { return claudeDirectly(b, direct, false) }},
		contender{"the CLI directly, idle", func() time.Duration { return claudeDirectly(b, direct, true) }},
		contender{"ours, a setup seen before", func() time.Duration { return ours.firstToken(b, opening("Be brief.")) }},
		contender{"ours, a setup never seen", func() time.Duration { return ours.firstToken(b, opening(rand.Text())) }},
		contender{"ours, a chat's second step", nextStep(b, chatting)},
		contender{"ours, a tool loop's second step", nextStep(b, chatting, lookTool)},
		contender{"ours, a chat after 50 exchanges", lateStep(b, chatting)},
		contender{"ours, a tool loop after 50 exchanges", lateStep(b, chatting, lookTool)},
	)
}

func BenchmarkWarmAgainstCold(b *testing.B) {
	model := instantModel(b)
	for _, worker := range fakemodel.Workers {
		_, cold := startOurs(b, model.CLI(worker), harness.Config{"spares": 0, "parked": 0})
		_, warm := startOurs(b, model.CLI(worker))
		race("first token, "+worker,
			contender{"ours, cold", func() time.Duration { return cold.firstToken(b, opening("Be brief.")) }},
			contender{"ours, warm", func() time.Duration { return warm.firstToken(b, opening("Be brief.")) }},
		)
	}
}

func BenchmarkFirstTokenOnCodex(b *testing.B) {
	server, ours := startOurs(b, instantModel(b).CLI("codex"))
	direct := connectToCodex(b, launchOf(b, server, "app-server"))
	defer direct.end()
	race("first token, Codex",
		contender{"a warm app-server directly", func() time.Duration { return codexDirectly(direct) }},
		contender{"ours", func() time.Duration { return ours.firstToken(b, opening("Be brief.")) }},
	)
}

// flood makes new conversations, four at a time, and returns how long they took.
func flood(b *testing.B, to endpoint, calls int) time.Duration {
	var callers errgroup.Group
	callers.SetLimit(4)
	start := time.Now()
	for range calls {
		callers.Go(func() error {
			_, _, err := to.send(to.body([]chatMessage{{Role: "user", Content: rand.Text()}}))
			return err
		})
	}
	require.NoError(b, callers.Wait())
	return time.Since(start)
}

func BenchmarkCompletionsASecondOnClaude(b *testing.B) {
	const bursts, calls = 3, 40
	model := instantModel(b)
	peer := startPeer(b, model.CLI("claude"))
	_, ours := startOurs(b, model.CLI("claude"))
	took := map[endpoint]time.Duration{}
	for range bursts {
		for _, to := range []endpoint{peer, ours} {
			awaitQuiet()
			took[to] += flood(b, to, calls)
		}
	}
	b.ReportMetric(bursts*calls/took[peer].Seconds(), "peer/s")
	b.ReportMetric(bursts*calls/took[ours].Seconds(), "ours/s")
	b.ReportMetric(took[peer].Seconds()/took[ours].Seconds(), "of-peer")
}
