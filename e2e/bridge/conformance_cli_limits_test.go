//go:build integration

package bridge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

// modelsOf names, for each worker, a model with a limit of its own and another.
var modelsOf = map[string]struct{ limited, other string }{"claude": {"opus", "sonnet"}, "codex": {"gpt-5.5", "gpt-6.1-sol"}}

func onModel(name string) object { return object{"model": "bridge/default/" + name} }

func inAnHour() time.Time { return time.Now().Add(time.Hour).Truncate(time.Second) }

func TestPaidUsageClosesTheGateUnlessAllowed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		worker string
		quota  fakemodel.Quota
	}{
		"past the plan":           {"claude", fakemodel.Quota{Used: 1, Overage: true, ResetsAt: inAnHour()}},
		"the last call of a plan": {"claude", fakemodel.Quota{Used: 1, Credit: true, ResetsAt: inAnHour()}},
		"billed by use":           {"claude", fakemodel.Quota{BilledByUse: true}},
		"credits":                 {"codex", fakemodel.Quota{Used: 1, Credit: true, ResetsAt: inAnHour()}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := fakemodel.New(t, fakemodel.Always(fakemodel.Reply{Text: []string{"paid"}, Quota: &c.quota}))
			b := serve(t, harness.Config{
				"default": harness.Profile(model.FirstParty(c.worker)),
				"rich":    harness.Profile(model.FirstParty(c.worker), harness.Config{"allow_overage": true}),
			})
			assert.Equal(t, "paid", b.say(ask("Hi")))
			assert.Contains(t, b.post(completions, ask("Hi")).Refused(t, 429, "quota_exhausted").Message, "allow_overage")
			assert.Len(t, model.Requests(), 1)
			for range 2 {
				assert.Equal(t, "paid", b.say(ask("Hi", object{"model": "rich"})))
			}
		})
	}
}

func TestNoPaidCallIsMadeWhenTheLimitsCanBeReadBeforehand(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		b, model := serveFirstParty(t, worker, fakemodel.Always(fakemodel.Say("ok")))
		reset := inAnHour()
		model.SetLimits(fakemodel.Quota{Used: 1, Credit: true, ResetsAt: reset})
		refusal := b.post(completions, ask("Hi")).Refused(t, 429, "quota_exhausted")
		assert.Contains(t, refusal.Message, "allow_overage")
		assert.Equal(t, reset.UnixMilli(), b.status().Scheduler.Gates[0].RetryAt)

		b.post("/v1/bridge/admin/resume", `{"openGates":true}`)
		b.paused(b.submit(ask("Work.", asAgent())))
		assert.Empty(t, model.Requests())
	})
}

func TestAModelsPaidLimitLeavesTheOtherModels(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		b, model := serveFirstParty(t, worker, fakemodel.Always(fakemodel.Say("ok")))
		names := modelsOf[worker]
		model.SetLimits(fakemodel.Quota{Model: names.limited, Used: 1, Credit: true, ResetsAt: inAnHour()})
		assert.Equal(t, "ok", b.say(ask("Hi", onModel(names.other))))
		b.post(completions, ask("Hi", onModel(names.limited))).Refused(t, 429, "quota_exhausted")
		assert.Equal(t, "ok", b.say(ask("Hi", onModel(names.other))))
		assert.Len(t, model.Requests(), 2)
	})
}

func TestAModelsLimitHoldsOnlyThatModel(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		names, reset := modelsOf[worker], inAnHour()
		refusal := fakemodel.Exhausted(reset)
		refusal.Quota.Model = names.limited
		served := fakemodel.Reply{Text: []string{"ok"}, Quota: &fakemodel.Quota{Used: 0.1, ResetsAt: reset}}
		b, _ := serveFirstParty(t, worker, fakemodel.Sequence(served, refusal, served))

		b.say(ask("Hi", onModel(names.other)))
		b.post(completions, ask("Hi", onModel(names.limited))).Refused(t, 429, "quota_exhausted")
		assert.Equal(t, reset.UnixMilli(), b.status().Scheduler.Gates[0].RetryAt)
		assert.False(t, b.status().Readiness.Profiles[0].Quota.Exhausted, "the account's own limit")
		assert.Equal(t, "ok", b.say(ask("Hi", onModel(names.other))))
	})
}

func TestAModelThatNeedsCreditsIsNotTakenForARateLimit(t *testing.T) {
	t.Parallel()
	refusal := fakemodel.Refuse(429, "no")
	refusal.Error.Code = "credits_required"
	b, _ := serveFirstParty(t, "claude", fakemodel.Sequence(refusal, fakemodel.Say("ok")))
	assert.Contains(t, b.post(completions, ask("Hi", onModel("opus"))).Refused(t, 429, "quota_exhausted").Message, "credits")
	assert.Equal(t, "ok", b.say(ask("Hi", onModel("sonnet"))))
}

func TestCodexsResetIsTakenFromTheErrorsBody(t *testing.T) {
	t.Parallel()
	reset := time.Now().Add(50 * time.Hour)
	refusal := fakemodel.Exhausted(reset)
	refusal.Quota.BodyOnly = true
	model := fakemodel.New(t, fakemodel.Always(refusal))
	cli := model.FirstParty("codex")
	cli.Env["TZ"] = "Asia/Kolkata"
	b := serve(t, harness.Config{"default": harness.Profile(cli)})
	assert.WithinRange(t, time.UnixMilli(b.paused(b.submit(ask("Hi", inBackground))).RetryAt),
		reset.Add(-time.Second), reset.Add(time.Minute))
}

func TestPaidUsageIsNoticedInAnAnswerThatWasCutShort(t *testing.T) {
	t.Parallel()
	b, model := serveFirstParty(t, "claude", fakemodel.Always(fakemodel.Reply{
		Text: []string{"The first"}, Stop: fakemodel.StopLength, Quota: &fakemodel.Quota{BilledByUse: true},
	}))
	assert.Equal(t, "The first", b.say(ask("Count.", object{"max_tokens": 2})))
	assert.Contains(t, b.post(completions, ask("Hi")).Refused(t, 429, "quota_exhausted").Message, "allow_overage")
	assert.Len(t, model.Requests(), 1)
}
