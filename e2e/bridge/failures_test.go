package bridge_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestWithNoCLIACompletionSaysHowToGetOne(t *testing.T) {
	t.Parallel()
	b := bridge{harness.Start(t, nil), t}
	reply := b.post(completions, ask("Hi", streamed))
	assert.Contains(t, reply.Refused(t, 503, "cli_not_found").Message, "npm install")
	assert.Equal(t, "false", reply.Header.Get("X-Should-Retry"))
	assert.False(t, b.status().Readiness.Ready)
	harness.Eventually(t, "the banner is whole", func() bool { return len(b.pasted()) > 0 })
	assert.Contains(t, b.Banner(), "npm install")
}

func TestALapsedSignInHoldsTheQueueUntilACallGetsThrough(t *testing.T) {
	t.Parallel()
	var signedIn atomic.Bool
	b, _ := serveScript(t, func(*fakemodel.Request) fakemodel.Reply {
		if signedIn.Load() {
			return fakemodel.Say("ok")
		}
		return fakemodel.Refuse(401, "expired")
	})
	first := b.submit(ask("One", inBackground))
	assert.Equal(t, api.HoldSignIn, b.paused(first).Hold)
	second := b.submit(ask("Two", inBackground))
	b.post(completions, ask("Hi")).Refused(t, 503, "cli_signed_out")
	assert.Empty(t, b.attempts(second))

	signedIn.Store(true)
	assert.Equal(t, "ok", b.say(ask("Hi")))
	b.ended(first, api.JobStatusSucceeded)
	b.ended(second, api.JobStatusSucceeded)
}
