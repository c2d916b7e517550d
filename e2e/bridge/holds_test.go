package bridge_test

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// startAgent starts an agent job through the route that is made for it.
func (b bridge) startAgent(request api.JobRequest) string {
	b.t.Helper()
	made, err := b.Owner().CreateJobWithResponse(b.t.Context(), nil, request)
	require.NoError(b.t, err)
	require.NotNil(b.t, made.JSON202, "%s", made.Body)
	return made.JSON202.ID
}

// heldAfter waits until a job has made some attempts and is paused.
func (b bridge) heldAfter(id string, attempts int) api.Job {
	b.t.Helper()
	harness.Eventually(b.t, "the job has been tried again", func() bool { return len(b.attempts(id)) >= attempts })
	return b.paused(id)
}

func TestALimitOnOneModelHoldsNoOther(t *testing.T) {
	t.Parallel()
	reset := time.Now().Add(5 * 24 * time.Hour)
	var limited atomic.Bool
	limited.Store(true)
	b, model := serveScript(t, func(request *fakemodel.Request) fakemodel.Reply {
		if request.Model == "large" && limited.Load() {
			return fakemodel.Reply{
				Failure: &turn.Failure{Code: turn.FailQuota, Message: "Used up.", RetryAt: reset, ModelOnly: true},
			}
		}
		return fakemodel.Say("ok")
	})
	large, small := object{"model": "bridge/default/large"}, object{"model": "bridge/default/small"}
	held := b.submit(ask("Hi", large, inBackground))
	b.paused(held)
	queued := b.submit(ask("Hi", large, inBackground))

	assert.Equal(t, "ok", b.say(ask("Hi", small)))
	assert.Equal(t, "ok", b.say(ask("Hi")))
	b.ended(b.submit(ask("Hi", small, inBackground)), api.JobStatusSucceeded)
	b.post(completions, ask("Hi", large)).Refused(t, 429, "quota_exhausted")
	assert.Len(t, model.Requests(), 4)
	assert.Equal(t, "large", b.status().Scheduler.Gates[0].Model)
	waiting := b.job(queued).Waiting
	assert.Equal(t, api.WaitingReasonQuota, waiting.Reason)
	assert.WithinDuration(t, reset, waiting.Until, time.Second)

	limited.Store(false)
	b.Clock.Advance(6 * 24 * time.Hour)
	b.ended(held, api.JobStatusSucceeded)
	b.ended(queued, api.JobStatusSucceeded)
	attempt := harness.Decode[api.AttemptList](t, b.get(jobs+"/"+held+"/attempts"), 200).Attempts[0]
	assert.Equal(t, []string{"default", "large"}, []string{attempt.Profile, attempt.Model})
}

func TestBackgroundWorkOutlastsPassingTrouble(t *testing.T) {
	t.Parallel()
	for name, trouble := range map[string]fakemodel.Reply{
		"an overload":          fakemodel.Refuse(529, "Overloaded"),
		"a rate limit":         fakemodel.Refuse(429, "Slow down"),
		"a broken connection":  {Cut: true},
		"a silent CLI":         {Failure: &turn.Failure{Code: turn.FailCLIHung, Message: "Nothing was heard."}},
		"a reset that is past": fakemodel.Exhausted(time.Now().Add(-time.Hour)),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var over atomic.Bool
			b, _ := serveScript(t, func(*fakemodel.Request) fakemodel.Reply {
				if over.Load() {
					return fakemodel.Say("ok")
				}
				return trouble
			})
			id := b.startAgent(api.JobRequest{Prompt: "Port it."})
			var wait time.Duration
			for tries := 2; tries <= 9; tries++ {
				b.Clock.Advance(wait + 6*time.Second)
				job := b.heldAfter(id, tries-1)
				require.NotEmpty(t, job.Waiting.Message)
				wait = max(0, b.Clock.Until(job.Waiting.Until))
				require.LessOrEqual(t, wait, 10*time.Minute)
			}
			assert.Greater(t, wait, time.Minute, "the waits grow")

			over.Store(true)
			b.Clock.Advance(11 * time.Minute)
			b.ended(id, api.JobStatusSucceeded)
		})
	}
}

func TestAWholeQueueOutlastsAnOverload(t *testing.T) {
	t.Parallel()
	var over atomic.Bool
	b, _ := serveScript(t, func(*fakemodel.Request) fakemodel.Reply {
		if over.Load() {
			return fakemodel.Say("ok")
		}
		return fakemodel.Refuse(529, "Overloaded")
	})
	var ids []string
	for range 30 {
		ids = append(ids, b.submit(ask("Hi", inBackground)))
	}
	for _, id := range ids {
		assert.Equal(t, api.HoldProvider, b.paused(id).Hold)
	}
	b.post(completions, ask("Hi")).Refused(t, 502, "provider_error")

	over.Store(true)
	b.Clock.Advance(11 * time.Minute)
	for _, id := range ids {
		b.ended(id, api.JobStatusSucceeded)
	}
}

func TestAGuessedResetIsCalledAGuess(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t,
		fakemodel.Always(fakemodel.Reply{Failure: &turn.Failure{Code: turn.FailQuota, Message: "Used up."}}))
	assert.Contains(t, b.paused(b.submit(ask("Hi", inBackground))).Waiting.Message, "is a guess")
	assert.Contains(t, b.post(completions, ask("Hi")).Refused(t, 429, "quota_exhausted").Message, "is a guess")
}

func TestAJobThatWillNotGoOnByItselfPromisesNoTime(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Sequence(
		fakemodel.Refuse(429, "Slow down"), fakemodel.Exhausted(time.Now().Add(time.Hour)), fakemodel.Say("ok")))
	background := b.submit(ask("Hi", inBackground))
	require.NotZero(t, b.paused(background).RetryAt)
	b.control(background, "pause", 200)
	refused := b.post(completions, ask("Hi"))
	call := refused.Refused(t, 429, "quota_exhausted").JobID
	assert.NotEmpty(t, refused.Header.Get("Retry-After"), "the caller may still try again then")

	b.Clock.Advance(2 * time.Hour)
	b.say(ask("Hi"))
	for _, id := range []string{background, call} {
		job := b.job(id)
		assert.Equal(t, api.JobStatusPaused, job.Status)
		assert.Zero(t, job.RetryAt)
		assert.Zero(t, job.Waiting.Until)
		assert.Equal(t, api.WaitingReasonResume, job.Waiting.Reason)
	}
	assert.Len(t, model.Requests(), 3)
}

func TestPaidUsageIsHeldOnlyOnProfilesThatDoNotAllowIt(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t,
		fakemodel.Always(fakemodel.Reply{Text: []string{"ok"}, Quota: &fakemodel.Quota{Overage: true}}))
	cli := model.CLI(scripted)
	thrifty := harness.Profile(cli)
	b := serveHere(t, harness.Config{
		"default": thrifty, "paying": harness.Profile(cli, harness.Config{"allow_overage": true}),
	})

	b.say(ask("Hi", object{"model": "bridge/paying"}))
	assert.Contains(t, b.post(completions, ask("Hi")).Refused(t, 429, "quota_exhausted").Message, "allow_overage")
	id := b.submit(ask("Hi", inBackground))
	b.Clock.Advance(30 * 24 * time.Hour)
	b.say(ask("Hi", object{"model": "bridge/paying"}))
	assert.Equal(t, api.WaitingReasonQuota, b.job(id).Waiting.Reason, "with no reset in sight, no paid try is made")
	assert.Equal(t, []string{"default"}, b.status().Scheduler.Gates[0].Profiles)
	assert.Len(t, model.Requests(), 2)

	thrifty["allow_overage"] = true
	b.Restart()
	b.ended(id, api.JobStatusSucceeded)
}

func TestEveryQueuedJobSaysWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(holding))
	profile := harness.Profile(model.CLI(scripted), harness.Config{
		"workspace": harness.Workspace(t), "agent_access": "principals",
	})
	b := serveHere(t, harness.Config{"default": profile}, harness.Config{"concurrency": 1})
	writer := b.startAgent(api.JobRequest{Prompt: "Write."})
	assert.Zero(t, b.job(writer).Waiting)

	second := b.startAgent(api.JobRequest{Prompt: "Write too."})
	waiting := harness.Decode[api.JobResult](t, b.get(jobs+"/"+second+"/result"), 202).Waiting
	assert.Equal(t, api.WaitingReasonFolder, waiting.Reason)
	assert.Equal(t, writer, waiting.JobID)
	others := b.Do(b.Token("other", api.ScopeRead, api.ScopeSubmit), "POST", jobs, `{"prompt":"x"}`)
	assert.Equal(t, api.WaitingReasonFolder, harness.Decode[api.Job](t, others, 202).Waiting.Reason)
	assert.NotContains(t, others.Body, writer)

	assert.Equal(t, api.WaitingReasonSlot, b.job(b.submit(ask("Hi", inBackground))).Waiting.Reason)
	assert.Equal(t, api.WaitingReasonHost, b.job(b.submit(ask("Hi", forHost))).Waiting.Reason)
	b.post("/v1/bridge/admin/pause", "")
	assert.Equal(t, api.WaitingReasonScheduler, b.job(second).Waiting.Reason)
}

func TestACallThatAStopCanceledRunsWhenRepeatedWithItsKey(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Sequence(holding, fakemodel.Say("ok")))
	b := serveHere(t, harness.Config{"default": harness.Profile(model.CLI(scripted))}, harness.Config{"concurrency": 1})
	b.submit(ask("Take the slot.", inBackground))
	model.Await(0)
	body := ask("Deploy.", asAgent(object{"background": false}))
	refused := make(chan harness.Reply)
	go func() { refused <- b.post(completions, body, "Idempotency-Key", "k") }()
	harness.Eventually(t, "the call is queued", func() bool { return b.status().QueuedJobs == 1 })
	b.post("/v1/bridge/admin/stop", "")
	id := (<-refused).Refused(t, 503, "server_stopping").JobID

	b.Restart()
	again := b.post(completions, body, "Idempotency-Key", "k")
	assert.Equal(t, 200, again.Status, again.Body)
	assert.Equal(t, id, again.Header.Get(jobHeader))
	assert.Len(t, b.attempts(id), 1)
}

func TestAKeyRepeatsAFailedCallOnlyWhereThatIsSafe(t *testing.T) {
	t.Parallel()
	overloaded := fakemodel.Refuse(529, "Overloaded")
	b, model := serveScript(t, fakemodel.Sequence(overloaded, fakemodel.Say("ok"), overloaded))
	b.post(completions, ask("Hi"), "Idempotency-Key", "call").Refused(t, 502, "provider_error")
	assert.Equal(t, 200, b.post(completions, ask("Hi"), "Idempotency-Key", "call").Status)
	for range 2 {
		b.post(completions, ask("Deploy.", asAgent(object{"background": false})), "Idempotency-Key", "agent").
			Refused(t, 502, "provider_error")
	}
	assert.Len(t, model.Requests(), 3, "an agent that has begun is not run again")
}

func TestARepeatedRequestGetsItsFirstAnswerThoughItsFolderHasGone(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, fakemodel.Always(fakemodel.Say("ok")))
	b.putTemplate(nil, api.TemplateStep{ID: "a", Prompt: "x"})
	for route, fields := range map[string]object{jobs: {"prompt": "x"}, runs: {"templateId": "t"}} {
		folder := filepath.Join(harness.Workspace(t), "gone")
		require.NoError(t, os.Mkdir(folder, 0o700))
		fields["folder"] = folder
		id := func(key string) string {
			reply := b.post(route, harness.JSON(fields), "Idempotency-Key", key)
			return harness.Decode[struct{ ID string }](t, reply, 202).ID
		}
		first := id("k")
		require.NoError(t, os.Remove(folder))
		assert.Equal(t, first, id("k"))
		b.post(route, harness.JSON(fields), "Idempotency-Key", "new").Refused(t, 400, "invalid_folder")
	}
}

func TestEveryViewOfAResultShowsWhatWasDenied(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, func(request *fakemodel.Request) fakemodel.Reply {
		if len(request.Last().Results) == 0 {
			return fakemodel.ShellOutsideSandbox("make deploy")
		}
		return fakemodel.Say("Done.")
	})
	waited := asAgent(object{"background": false})
	whole := b.post(completions, ask("Deploy.", waited))
	assert.Equal(t, "1", whole.Header.Get("X-Bridge-Denials"))
	id := whole.Header.Get(jobHeader)
	assert.Equal(t, "make deploy", b.job(id).Denials[0].Summary)
	assert.Equal(t, "make deploy", b.ended(id, api.JobStatusSucceeded).Denials[0].Summary)
	assert.Contains(t, b.post(completions, ask("Deploy.", waited, streamed)).Body, `"summary":"make deploy"`)

	b.putTemplate(nil, api.TemplateStep{ID: "a", Prompt: "Deploy."})
	assert.Len(t, b.runEnded(b.startRun(nil).ID, api.JobStatusSucceeded).Steps[0].Outcome.Denials, 1)

	for _, args := range [][]string{
		{"jobs", "show", id}, {"jobs", "result", id}, {"workflows", "run", "t"}, {"jobs", "list"},
	} {
		output, err := b.Command(append(args, "--data-dir", b.DataDir)...).CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Regexp(t, `Bash make deploy|\(1 denied\)`, string(output), args)
	}
}
