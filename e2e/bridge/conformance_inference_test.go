package bridge_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestRequestShapes(t *testing.T) {
	t.Parallel()
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		b, model := serveKind(t, worker, fakemodel.Always(fakemodel.Say("left#", "#right")))
		parts := func(first, second string) []object {
			return []object{{"type": "text", "text": first}, {"type": "text", "text": second}}
		}
		reply := b.post(completions,
			ask("", object{"tools": nil, "stop": nil, "n": nil, "store": false, "seed": 7, "temperature": 0,
				"messages": []object{
					{"role": "system", "content": parts("be", "brief")},
					{"role": "user", "content": parts("red", "kite")},
					{"role": "assistant", "content": parts("blue", "tit"), "tool_calls": nil},
					{"role": "user", "content": "Go on."},
				}}))
		assert.Equal(t, "left##right", *harness.Decode[api.ChatCompletion](t, reply, 200).Choices[0].Message.Content)
		assert.Equal(t, "seed, store", strings.TrimSuffix(reply.Header.Get("X-Bridge-Ignored"), ", temperature"))
		sent := model.Last()
		assert.Contains(t, sent.System, "be\nbrief")
		require.Len(t, sent.Turns, 3)
		assert.Regexp(t, `^red\s+kite$`, sent.Turns[0].Text())
		assert.Regexp(t, `^blue\s+tit$`, sent.Turns[1].Text())

		assert.Equal(t, "left", b.say(ask("Hi", object{"stop": "##"})))
		cut := b.stream(ask("Hi", streamed, object{"stop": []string{"##"}}))
		assert.Equal(t, "left", cut.text())
		assert.Equal(t, "stop", cut.finish())

		long, longer := strings.Repeat("s", 200_000), strings.Repeat("u", 300_000)
		b.complete(ask("", object{
			"messages": []object{{"role": "system", "content": long}, {"role": "user", "content": longer}},
		}))
		// A failure should not print them.
		assert.True(t, strings.Contains(model.Last().System, long) && model.Last().Last().Text() == longer)
	})
}

func TestStreamedAndWholeAnswersAreEqualInEveryDialect(t *testing.T) {
	t.Parallel()
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		b, _ := serveKind(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			seed, _ := strconv.ParseUint(regexp.MustCompile(`Case (\d+)`).FindStringSubmatch(request.Last().Text())[1],
				10, 64)
			return randomReply(seed)
		})
		for seed := range uint64(4) {
			var first *heard
			for route, dialect := range dialects {
				request := question(route, fmt.Sprint("Case ", seed), dialect.equipped)
				whole := dialect.whole(b, harness.JSON(request))
				request["stream"] = true
				assert.Equal(t, whole, dialect.pieces(b, harness.JSON(request)), "%s, seed %d", route, seed)

				assert.Len(t, whole.Calls, len(randomReply(seed).Calls))
				whole.Finish = "" // each dialect has its own word for it
				if first == nil {
					first = &whole
				}
				assert.Equal(t, *first, whole, "%s against another dialect, seed %d", route, seed)
			}
		}
	})
}

func TestAliasesAndTheCLIsOwnModelsWorkInEveryDialect(t *testing.T) {
	t.Parallel()
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		b, model := serveKind(t, worker, fakemodel.Always(fakemodel.Say("Hello.")), aliased)
		listed := harness.Decode[api.Models](t, b.get("/v1/models"), 200).Data
		native := listed[len(listed)-1]
		for _, name := range []string{"bridge/default", "gpt-4o", native.ID, *native.NativeModel} {
			assert.Equal(t, name, harness.Decode[api.Model](t, b.get("/v1/models/"+name), 200).ID)
		}
		b.get("/v1/models/none").Refused(t, 404, "model_not_found")

		for route, dialect := range dialects {
			assert.Equal(t, "Hello.", dialect.whole(b, harness.JSON(question(route, "Hi", object{"model": "gpt-4o"}))).Text)
		}
		usual := model.Last().Model
		for _, name := range []string{native.ID, *native.NativeModel} {
			b.say(ask("Hi", object{"model": name}))
			assert.NotEqual(t, usual, model.Last().Model)
			assert.Contains(t, model.Last().Model, *native.NativeModel)
		}
	})
}

func TestCallsAtOnceAreNotMixed(t *testing.T) {
	t.Parallel()
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		b, _ := serveKind(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			return fakemodel.Say("echo ", request.Last().Text())
		}, harness.Config{"spares": 2})
		var calls sync.WaitGroup
		for i := range 8 {
			calls.Go(func() { assert.Equal(t, "echo "+strconv.Itoa(i), b.stream(ask(strconv.Itoa(i), streamed)).text()) })
		}
		calls.Wait()
	})
}

func TestAQuotaLimitClosesAGateOnItsAccountAlone(t *testing.T) {
	t.Parallel()
	harness.OnEachKind(t, func(t *testing.T, worker string) {
		reset := time.Now().Add(time.Hour).Truncate(time.Second)
		nearly := fakemodel.Reply{Text: []string{"fine"}, Quota: &fakemodel.Quota{Used: 0.95, ResetsAt: reset}}
		model := fakemodel.New(t, fakemodel.Sequence(nearly, fakemodel.Exhausted(reset), fakemodel.Say("ok")))
		cli := model.CLI(worker)
		b := serveOn(t, worker, harness.Config{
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
		b.paused(id)
		assert.Equal(t, reset.UnixMilli(), b.status().Scheduler.Gates[0].RetryAt)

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
