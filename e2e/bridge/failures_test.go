package bridge_test

import (
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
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

func TestWithNoConfigTheCLIsOnPathAreFound(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("unused")))
	s := harness.New(t, nil)
	s.Env = append(s.Env, "PATH="+filepath.Dir(model.CLI("claude").Command))
	for _, name := range []string{"HTTPS_PROXY", "HTTP_PROXY"} { // the model refuses whatever else a CLI tries to reach
		s.Env = append(s.Env, name+"="+model.URL)
	}
	s.Restart()
	b := bridge{s, t}
	harness.Eventually(t, "the banner is whole", func() bool { return len(b.pasted()) > 0 })
	assert.Regexp(t, `bridge/default +claude 2\.1\.328`, b.Banner())
	assert.Regexp(t, `bridge/codex +codex 0\.169\.0`, b.Banner())
	assert.Contains(t, b.Banner(), "owner.token")
	assert.Equal(t, []string{"claude", "codex", "default"}, b.status().Profiles)
}

func TestFailuresKeepTheirStatus(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		shared.OnlyLongOnClaude(t, worker)
		var next atomic.Value
		model := fakemodel.New(t, func(*fakemodel.Request) fakemodel.Reply { return next.Load().(fakemodel.Reply) })
		crash := filepath.Join(t.TempDir(), "crash")
		require.NoError(t,
			os.WriteFile(crash, []byte("#!/bin/sh\n[ \"$1\" = --version ] && echo 99.0.0 && exit\nexit 3\n"), 0o700))
		old := filepath.Join(t.TempDir(), "old")
		require.NoError(t, os.WriteFile(old, []byte("#!/bin/sh\necho 0.1.0\n"), 0o700))
		b := serve(t, harness.Config{
			"default": harness.Profile(model.CLI(worker)),
			"out":     harness.Profile(model.CLI(worker).SignedOut()),
			"hung":    harness.Profile(model.CLI(worker), harness.Config{"stall_timeout": "1s"}),
			"crash":   harness.Profile(model.CLI(worker), harness.Config{"command": crash}),
			"old":     harness.Profile(model.CLI(worker), harness.Config{"command": old}),
		})
		for _, c := range []struct {
			profile string
			reply   fakemodel.Reply
			status  int
			code    string
		}{
			{"default", fakemodel.Overflow(), 400, "context_length_exceeded"},
			{"default", fakemodel.Refuse(500, "down"), 502, "provider_error"},
			{"default", fakemodel.Refuse(429, "slow down"), 429, "provider_rate_limited"},
			{"default", fakemodel.Refuse(400, "odd request"), 400, "provider_rejected"},
			{
				"default", fakemodel.Refuse(400, "Third-party apps now draw from your extra usage"), 400,
				"subscription_refused",
			},
			{"default", fakemodel.Refuse(404, "no such model"), 404, "native_model_not_found"},
			{"default", fakemodel.Reply{Stop: fakemodel.StopRefusal}, 400, "provider_rejected"},
			{"out", fakemodel.Say("unused"), 503, "cli_signed_out"},
			{"hung", fakemodel.Reply{Hold: fakemodel.Forever}, 504, "cli_unresponsive"},
			{"crash", fakemodel.Say("unused"), 502, "cli_crashed"},
			{"old", fakemodel.Say("unused"), 503, "cli_too_old"},
		} {
			next.Store(c.reply)
			refusal := b.post(completions, ask("Hi", streamed, object{"model": c.profile})).Refused(t, c.status, c.code)
			assert.Nil(t, b.ended(refusal.JobID, api.JobStatusFailed).Result)
		}

		cut := make(chan struct{})
		next.Store(fakemodel.Reply{Text: []string{"half", " an answer"}, Hold: cut, Cut: true})
		stream := b.Open(b.OwnerToken, "POST", completions, ask("Hi", streamed))
		close(cut)
		events := stream.Rest()
		assert.Equal(t, "provider_error", harness.DecodeAs[api.Error](t, "Error", events[len(events)-2].Data).Error.Code)
		assert.Equal(t, "[DONE]", events[len(events)-1].Data)
		assert.NotContains(t, b.Log(), fakemodel.Key)
	})
}

func TestAQuotaLimitClosesAGateOnItsAccountAlone(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		shared.OnlyLongOnClaude(t, worker)
		reset := time.Now().Add(time.Hour).Truncate(time.Second)
		nearly := fakemodel.Reply{Text: []string{"fine"}, Quota: &fakemodel.Quota{Used: 0.95, ResetsAt: reset}}
		model := fakemodel.New(t, fakemodel.Sequence(nearly, fakemodel.Exhausted(reset), fakemodel.Say("ok")))
		cli := model.CLI(worker)
		b := serve(t, harness.Config{
			"default": harness.Profile(cli), "twin": harness.Profile(cli), "apart": harness.Profile(model.CLI(worker)),
		})

		assert.Equal(t, "fine", b.say(ask("A warning is no refusal.")))
		status := b.status()
		assert.Empty(t, status.Scheduler.Gates)
		assert.InDelta(t, 0.95, status.Readiness.Profiles[1].Quota.Windows[0].Used, 0.001)

		reply := b.post(completions, ask("Hi"), "Idempotency-Key", "k")
		id := reply.Refused(t, 429, "quota_exhausted").JobID
		assert.Equal(t, "false", reply.Header.Get("X-Should-Retry"))
		wait, err := strconv.Atoi(reply.Header.Get("Retry-After"))
		require.NoError(t, err)
		assert.InDelta(t, 3600, wait, 300)
		assert.Equal(t, reset.UnixMilli(), b.paused(id).RetryAt)

		b.Restart()
		assert.Empty(t, b.post(completions, ask("Hi", object{"model": "twin"})).Refused(t, 429, "quota_exhausted").JobID)
		assert.Equal(t, id, b.post(completions, ask("Hi"), "Idempotency-Key", "k").Refused(t, 429, "quota_exhausted").JobID)
		b.post(jobs+"/"+id+"/resume", "").Refused(t, 409, "reset_pending")
		queued := b.submit(ask("Later", inBackground))
		assert.Equal(t, "ok", b.say(ask("Hi", object{"model": "apart"})))
		assert.Equal(t, api.JobStatusQueued, b.job(queued).Status)
		assert.Equal(t, []string{"default", "twin"}, b.status().Scheduler.Gates[0].Profiles)

		b.post("/v1/bridge/admin/resume", `{"openGates":true}`)
		b.ended(queued, api.JobStatusSucceeded)
		assert.Equal(t, api.JobStatusPaused, b.job(id).Status, "no quota goes on an answer that nobody reads")
		assert.Equal(t, "chatcmpl-"+id, b.complete(ask("Hi"), "Idempotency-Key", "k").ID)
	})
}

func TestPaidOverageClosesTheGateUnlessAllowed(t *testing.T) {
	t.Parallel()
	shared.OnlyLong(t)
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Reply{
		Text: []string{"paid"}, Quota: &fakemodel.Quota{Used: 1, Overage: true, ResetsAt: time.Now().Add(time.Hour)},
	}))
	b := serve(t, harness.Config{
		"default": harness.Profile(model.CLI("claude")),
		"rich":    harness.Profile(model.CLI("claude"), harness.Config{"allow_overage": true}),
	})
	assert.Equal(t, "paid", b.say(ask("Hi")))
	assert.Contains(t, b.post(completions, ask("Hi")).Refused(t, 429, "quota_exhausted").Message, "allow_overage")
	for range 2 {
		assert.Equal(t, "paid", b.say(ask("Hi", object{"model": "rich"})))
	}
}

func TestALapsedSignInHoldsTheQueueUntilACallGetsThrough(t *testing.T) {
	t.Parallel()
	var signedIn atomic.Bool
	b, _ := serveModel(t, "codex", func(*fakemodel.Request) fakemodel.Reply {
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

func TestAnAPIKeyInPlaceOfASubscription(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		model := fakemodel.New(t, fakemodel.Sequence(fakemodel.Say("Hello."), fakemodel.Refuse(429, "slow down")))
		model.NoSocket = true
		cli := model.CLI(worker).SignedOut()
		cli.Env["ANTHROPIC_API_KEY"] = fakemodel.Key
		plant(t, filepath.Join(cli.Env["HOME"], "auth.json"), harness.JSON(object{"OPENAI_API_KEY": fakemodel.Key}))
		b := serve(t, harness.Config{"default": harness.Profile(cli)})
		assert.Equal(t, "Hello.", b.say(ask("Hi")))
		assert.Empty(t, model.Last().ToolNames())
		b.post(completions, ask("Again")).Refused(t, 429, "provider_rate_limited")
	})
}
