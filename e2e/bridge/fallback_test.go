package bridge_test

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/turn"
)

const profileHeader = "X-Bridge-Profile"

func spentQuota() fakemodel.Reply { return fakemodel.Exhausted(time.Now().Add(time.Hour)) }

func fallingBackTo(profiles ...string) harness.Config { return harness.Config{"fallback": profiles} }

// scriptedAccount is a profile on the scripted worker whose account is its own.
func scriptedAccount(model *fakemodel.Model, more ...harness.Config) harness.Config {
	cli := model.CLI(scripted)
	cli.Env["ANTHROPIC_API_KEY"] = fakemodel.Key + rand.Text()
	return harness.Profile(cli, more...)
}

// servePair starts a server whose default profile falls back to the profile "second".
func servePair(t *testing.T, first, second fakemodel.Script) (b bridge, one, two *fakemodel.Model) {
	one, two = fakemodel.New(t, first), fakemodel.New(t, second)
	return serveHere(t, harness.Config{
		"default": scriptedAccount(one, fallingBackTo("second")), "second": scriptedAccount(two),
	}), one, two
}

func (b bridge) attemptList(id string) []api.Attempt {
	b.t.Helper()
	return harness.Decode[api.AttemptList](b.t, b.get(jobs+"/"+id+"/attempts"), 200).Attempts
}

func (b bridge) tried(id string) (profiles []string) {
	b.t.Helper()
	for _, attempt := range b.attemptList(id) {
		profiles = append(profiles, strings.TrimSpace(attempt.Profile+" "+attempt.ErrorCode))
	}
	return profiles
}

func (b bridge) tokenFor(request api.TokenRequest) string {
	b.t.Helper()
	if request.Scopes == nil {
		request.Scopes = []api.Scope{"read", "submit", "control", "workflows"}
	}
	return harness.Decode[api.IssuedToken](b.t, b.post("/v1/bridge/admin/tokens", harness.JSON(request)), 200).Token
}

func TestACallFallsBackFromEachKindOfTroubleAndNamesWhoServed(t *testing.T) {
	t.Parallel()
	for code, trouble := range map[string]fakemodel.Reply{
		"quota_exhausted":       spentQuota(),
		"cli_signed_out":        fakemodel.Refuse(401, "signed out"),
		"provider_error":        fakemodel.Refuse(529, "overloaded"),
		"provider_rate_limited": fakemodel.Refuse(429, "slow down"),
		"cli_not_found":         {Failure: &turn.Failure{Code: turn.FailCLIMissing, Message: "missing"}},
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			b, first, second := servePair(t, fakemodel.Always(trouble), fakemodel.Always(fakemodel.Say("Hello.")))
			reply := b.post(completions, ask("Hi", object{"model": "bridge/default/small"}))
			require.Equal(t, 200, reply.Status, reply.Body)
			assert.Equal(t, "second", reply.Header.Get(profileHeader))
			assert.Equal(t, "small", first.Last().Model)
			assert.Empty(t, second.Last().Model, "a fallback runs its own model")
			id := reply.Header.Get(jobHeader)
			assert.Equal(t, []string{"default " + code, "second"}, b.tried(id))
			job, moved := b.job(id), entriesOfType(b.audit(id, ""), "job.moved")[0].Data
			assert.Equal(t, []string{"default", "second", "default", "second"},
				[]string{job.AskedProfile, job.Profile, moved.FromProfile, moved.Profile})

			for route := range dialects {
				reply := b.post(route, harness.JSON(question(route, "Hi", streamed)))
				assert.Contains(t, reply.Body, "Hello.", route)
				assert.Equal(t, "second", reply.Header.Get(profileHeader), route)
			}
			if code == "quota_exhausted" || code == "cli_signed_out" {
				assert.Len(t, first.Requests(), 1, "a held profile is not tried again")
			}
		})
	}
}

func TestNothingFallsBackOnceOutputHasGoneOrWhenTheRequestIsAtFault(t *testing.T) {
	t.Parallel()
	b, _, second := servePair(t, fakemodel.Sequence(
		fakemodel.Reply{Text: []string{"Half", " a word"}, Cut: true}, fakemodel.Overflow(), fakemodel.Refuse(400, "no"),
	), fakemodel.Always(fakemodel.Say("Hello.")))
	cut := b.post(completions, ask("Hi", streamed))
	assert.Contains(t, cut.Body, "provider_error")
	assert.Equal(t, "default", cut.Header.Get(profileHeader))
	b.post(completions, ask("Hi")).Refused(t, 400, "context_length_exceeded")
	b.post(completions, ask("Hi")).Refused(t, 400, "provider_rejected")
	assert.Empty(t, second.Requests())
}

func TestCallsReturnToTheFirstProfileOnceItsQuotaIsReset(t *testing.T) {
	t.Parallel()
	b, _, _ := servePair(t, fakemodel.Sequence(spentQuota(), fakemodel.Say("first")), fakemodel.Always(fakemodel.Say("second")))
	assert.Equal(t, "second", b.say(ask("Hi")))
	b.Clock.Advance(61 * time.Minute)
	assert.Equal(t, "first", b.say(ask("Hi")))
}

func TestWhenAllAreHeldAJobTakesTheFirstToOpen(t *testing.T) {
	t.Parallel()
	b, _, _ := servePair(t, fakemodel.Sequence(spentQuota(), fakemodel.Say("first")),
		fakemodel.Always(fakemodel.Exhausted(time.Now().Add(100*time.Hour))))
	id := b.submit(ask("Later", inBackground))
	held := b.paused(id)
	assert.Contains(t, held.Error, "On second, the fallback of default")
	assert.WithinDuration(t, time.Now().Add(time.Hour), time.UnixMilli(held.RetryAt), 5*time.Minute)
	refused := b.post(completions, ask("Now"))
	assert.Empty(t, refused.Refused(t, 429, "quota_exhausted").JobID)
	wait, _ := strconv.Atoi(refused.Header.Get("Retry-After"))
	assert.InDelta(t, 3600, wait, 300)

	b.Clock.Advance(61 * time.Minute)
	assert.Equal(t, "first", *b.ended(id, api.JobStatusSucceeded).Result)
}

func TestAFallbackThatCannotServeLeavesAJobNoWorseOff(t *testing.T) {
	t.Parallel()
	failing := func(code turn.FailureCode, retryIn time.Duration) fakemodel.Reply {
		return fakemodel.Reply{Failure: &turn.Failure{Code: code, Message: "No.", RetryAt: time.Now().Add(retryIn)}}
	}
	for _, first := range []turn.FailureCode{turn.FailQuota, turn.FailRateLimited} {
		for _, second := range []turn.FailureCode{
			turn.FailContextLength, turn.FailCLIError, turn.FailInvalidOutput, turn.FailRateLimited, turn.FailQuota,
		} {
			t.Run(string(first+" then "+second), func(t *testing.T) {
				t.Parallel()
				b, _, _ := servePair(t, fakemodel.Sequence(failing(first, time.Hour), fakemodel.Say("first")),
					fakemodel.Always(failing(second, 100*time.Hour)))
				id := b.submit(ask("Later", inBackground))
				assert.Equal(t, string(first), b.paused(id).ErrorCode)
				b.Clock.Advance(61 * time.Minute)
				b.ended(id, api.JobStatusSucceeded)
				assert.Equal(t, []string{"default " + string(first), "second " + string(second), "default"}, b.tried(id))
			})
		}
	}
}

func TestJobsThatWaitForAFallbackGoBackWhenItIsHeld(t *testing.T) {
	t.Parallel()
	overloaded, release := fakemodel.Refuse(529, "overloaded"), make(chan struct{})
	first := fakemodel.New(t, fakemodel.Sequence(overloaded, overloaded, fakemodel.Say("first")))
	second := fakemodel.New(t, func(*fakemodel.Request) fakemodel.Reply {
		<-release
		return spentQuota()
	})
	b := serveHere(t, harness.Config{
		"default": scriptedAccount(first, fallingBackTo("local")),
		"local":   harness.Profile(second.CLI(fakemodel.Endpoint), harness.Config{"concurrency": 1}),
	})
	b.submit(ask("One", inBackground))
	second.Await(0)
	id := b.submit(ask("Two", inBackground))
	harness.Eventually(t, "it has fallen back", func() bool { return slices.Contains(b.attempts(id), api.JobStatusFailed) })
	close(release)
	assert.Equal(t, "first", *b.ended(id, api.JobStatusSucceeded).Result)
}

// serveToTwoTokens gives one principal two tokens that may run agents, of which only the wide one may use the fallback.
func serveToTwoTokens(t *testing.T, first, second *fakemodel.Model) (b bridge, wide, narrow string) {
	shared := harness.Config{"workspace": harness.Workspace(t), "agent_access": "principals"}
	b = serveHere(t, harness.Config{
		"default": scriptedAccount(first, shared, fallingBackTo("second")), "second": scriptedAccount(second, shared),
	})
	wide = b.tokenFor(api.TokenRequest{ID: "helper", Profiles: []string{"default", "second"}})
	narrow = b.tokenFor(api.TokenRequest{ID: "helper", Profiles: []string{"default"}})
	return b, wide, narrow
}

func TestAJobThatIsLeftWithOnlyABrokenProfileDoesNotStayQueued(t *testing.T) {
	t.Parallel()
	paused := make(chan struct{})
	first := fakemodel.New(t, func(*fakemodel.Request) fakemodel.Reply {
		<-paused
		return fakemodel.Reply{Failure: &turn.Failure{Code: turn.FailCLIMissing, Message: "missing"}}
	})
	b, wide, narrow := serveToTwoTokens(t, first, fakemodel.New(t, greeting))
	id := harness.Decode[api.Job](t, b.Do(wide, "POST", jobs, `{"prompt": "x", "fallback": true}`), 202).ID
	b.post("/v1/bridge/admin/pause", "")
	close(paused)
	harness.Eventually(t, "it has fallen back", func() bool { return slices.Contains(b.attempts(id), api.JobStatusFailed) })

	require.Less(t, b.Do(narrow, "POST", jobs+"/"+id+"/messages", `{"text": "More."}`).Status, 300)
	b.post("/v1/bridge/admin/resume", "")
	b.ended(id, api.JobStatusFailed)
	assert.Equal(t, []string{"default cli_not_found", "default cli_not_found"}, b.tried(id))
}

func TestAFallbackThatWasTakenOutOfTheConfigGetsNoQueuedJob(t *testing.T) {
	t.Parallel()
	b, _, second := servePair(t, fakemodel.Always(spentQuota()), greeting)
	b.post("/v1/bridge/admin/pause", "")
	id := b.submit(ask("Later", inBackground))
	delete(b.Config["profiles"].(harness.Config)["default"].(harness.Config), "fallback")
	b.Restart()
	b.post("/v1/bridge/admin/resume", "")
	harness.Eventually(t, "it waits for the quota", func() bool { return b.job(id).Waiting.Reason == api.WaitingReasonQuota })
	assert.Empty(t, second.Requests())
}

func TestAFallbackIsLeftOutIfItIsNotTheTokensOrCannotDoTheJob(t *testing.T) {
	t.Parallel()
	model, dir := fakemodel.New(t, fakemodel.Always(fakemodel.Say("Hello."))), harness.Workspace(t)
	b := serveHere(t, harness.Config{
		"default":   scriptedAccount(model, fallingBackTo("Second", "local", "wild", "elsewhere", "looking")),
		"second":    scriptedAccount(model, fallingBackTo("third")),
		"third":     scriptedAccount(model),
		"local":     harness.Profile(model.CLI(fakemodel.Endpoint)),
		"wild":      scriptedAccount(model, harness.Config{"permissions": "bypass"}),
		"elsewhere": scriptedAccount(model, harness.Config{"workspace": harness.Workspace(t)}),
		"looking":   scriptedAccount(model, harness.Config{"permissions": "read-only"}),
	})
	b.post("/v1/bridge/admin/pause", "")
	fallbacks := func(token, route, body string) string {
		reply := b.Do(token, "POST", route, body)
		require.Less(t, reply.Status, 300, reply.Body)
		id := cmp.Or(reply.Header.Get(jobHeader), gjson.Get(reply.Body, "id").Str)
		return strings.Join(b.job(id).Fallbacks, " ")
	}
	owner, limited := b.OwnerToken, b.tokenFor(api.TokenRequest{ID: "editor", Profiles: []string{"default", "third"}})
	searching := object{"background": true, "tools": []object{{"type": "web_search"}}, "tool_choice": object{"type": "web_search"}}
	agent := func(more string) string { return fmt.Sprintf(`{"prompt": "x", "folder": %q%s}`, dir, more) }

	assert.Equal(t, "second third local wild elsewhere looking", fallbacks(owner, completions, ask("Hi", inBackground)))
	assert.Equal(t, "third", fallbacks(limited, completions, ask("Hi", inBackground)))
	assert.NotContains(t, fallbacks(owner, responses, harness.JSON(question(responses, "Hi", searching))), "local")
	assert.Empty(t, fallbacks(owner, jobs, agent("")))
	assert.Equal(t, "second third", fallbacks(owner, jobs, agent(`, "fallback": true`)))
	assert.Equal(t, "second third wild looking", fallbacks(owner, jobs, agent(`, "fallback": true, "readOnly": true`)))
}

func TestAnInboxMessageFallsBackOnlyToAProfileThatKnowsNothingOfItsUser(t *testing.T) {
	t.Parallel()
	down, model := fakemodel.New(t, fakemodel.Always(spentQuota())), fakemodel.New(t, fakemodel.Always(fakemodel.Say("Sorry.")))
	b := serveHere(t, harness.Config{
		"default":  harness.Profile(down.CLI(fakemodel.Endpoint), fallingBackTo("personal", "local")),
		"personal": harness.Profile(model.CLI(scripted)), "local": harness.Profile(model.CLI(fakemodel.Endpoint)),
	})
	action := `{"description": "Help", "email": "help@example.com", "handler": {"profile": "default", "instructions": "Be kind."}}`
	require.Less(t, b.Do(b.OwnerToken, "PUT", "/v1/inbox/actions/help", action).Status, 300)
	sent := b.Do(b.Token("shop", "inbox:send"), "POST", "/.agent/inbox",
		`{"from": {"agent": "shop"}, "action": "help", "subject": "Late", "body": "It is late."}`)
	require.Equal(t, 200, sent.Status, sent.Body)
	id := b.list(api.ListJobsParams{}).Jobs[0].ID
	b.ended(id, api.JobStatusSucceeded)
	assert.Equal(t, []string{"default quota_exhausted", "local"}, b.tried(id))
}

func TestAMovedAgentIsToldWhatWasDoneAndKeepsToItsNewProfile(t *testing.T) {
	t.Parallel()
	dir := harness.Workspace(t)
	b, first, second := servePair(t,
		fakemodel.Sequence(fakemodel.Shell("touch half"), holding, spentQuota()), fakemodel.Always(fakemodel.Say("Done.")))
	id := b.startAgent(api.JobRequest{Prompt: "Build the shed.", Folder: dir})
	move := func(to string) harness.Reply { return b.post(jobs+"/"+id+"/move", `{"profile": "`+to+`"}`) }
	first.Await(1)
	move("second").Refused(t, 409, "invalid_move")
	b.control(id, "pause", 200)
	b.paused(id)
	b.control(id, "resume", 200)
	assert.Equal(t, api.HoldQuota, b.heldAfter(id, 2).Hold, "an agent changes its CLI only if it was asked to")

	move("none").Refused(t, 404, "model_not_found")
	assert.Equal(t, "second", harness.Decode[api.Job](t, move("second"), 200).Profile)
	b.ended(id, api.JobStatusSucceeded)
	assert.Regexp(t, `(?s)taking over.*Bash \(succeeded\): touch half.*Build the shed\.$`, second.Last().Last().Text())

	b.post(jobs+"/"+id+"/messages", `{"text": "Paint it."}`)
	b.ended(id, api.JobStatusSucceeded)
	assert.Equal(t, "Paint it.", second.Last().Last().Text())
	assert.Len(t, second.Last().Turns, 3)
}

func TestAStepFallsBackIfItAsksTo(t *testing.T) {
	t.Parallel()
	b, _, _ := servePair(t, fakemodel.Always(spentQuota()), fakemodel.Always(fakemodel.Say("Done.")))
	b.putTemplate(nil, api.TemplateStep{ID: "a", Prompt: "x", Fallback: true}, api.TemplateStep{ID: "b", Prompt: "y"})
	run := b.startRun(nil)
	assert.Equal(t, "Done.", *b.ended(b.stepJob(run.ID, "a"), api.JobStatusSucceeded).Result)
	assert.Equal(t, api.WaitingReasonQuota, b.job(b.stepJob(run.ID, "b")).Waiting.Reason)
}

func TestAResumedRunKeepsOnlyTheFallbacksOfTheTokenThatResumesIt(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, greeting)
	b, wide, narrow := serveToTwoTokens(t, model, model)
	b.putTemplate(nil, api.TemplateStep{ID: "a", Prompt: "x", Fallback: true})
	b.post("/v1/bridge/admin/pause", "")
	start := func(token string) (run, job string) {
		run = harness.Decode[api.WorkflowRun](t, b.Do(token, "POST", runs, `{"templateId": "t"}`), 202).ID
		return run, b.stepJob(run, "a")
	}
	_, job := start(narrow)
	assert.Empty(t, b.job(job).Fallbacks)
	run, job := start(wide)
	require.Equal(t, []string{"second"}, b.job(job).Fallbacks)

	b.post(runs+"/"+run+"/pause", "")
	require.Equal(t, 200, b.Do(narrow, "POST", runs+"/"+run+"/resume", "").Status)
	assert.Empty(t, b.job(job).Fallbacks)
}

func TestAHundredCallsAndAnAgentOutliveAQuota(t *testing.T) {
	t.Parallel()
	testOutlivingAQuota(t, scripted, scripted)
}

// testOutlivingAQuota spends the first CLI's quota after its agent's first command and a few calls.
func testOutlivingAQuota(t *testing.T, firstWorker, secondWorker string) {
	const calls, before = 100, 5
	var mu sync.Mutex
	answered := map[string]int{}
	answer := func(request *fakemodel.Request, limit int) fakemodel.Reply {
		mu.Lock()
		defer mu.Unlock()
		if len(answered) >= limit {
			return spentQuota()
		}
		answered[request.Last().Text()]++
		return fakemodel.Say("echo ", request.Last().Text())
	}
	halfway, spent := make(chan struct{}), make(chan struct{})
	reached, spend := sync.OnceFunc(func() { close(halfway) }), sync.OnceFunc(func() { close(spent) })
	defer spend()
	first := fakemodel.New(t, func(request *fakemodel.Request) fakemodel.Reply {
		switch {
		case !request.Contains("Build the shed."):
			reply := answer(request, before)
			if reply.Error != nil {
				spend()
			}
			return reply
		case len(request.Last().Results) == 0:
			return fakemodel.Shell("echo walls >> shed")
		}
		reached()
		<-spent
		return spentQuota()
	})
	second := fakemodel.New(t, func(request *fakemodel.Request) fakemodel.Reply {
		switch {
		case !request.Contains("Build the shed."):
			return answer(request, calls+1)
		case len(request.Last().Results) == 0:
			assert.Contains(t, request.Last().Text(), "echo walls >> shed")
			return fakemodel.Shell("echo roof >> shed")
		}
		return fakemodel.Say("Built.")
	})
	dir, free := harness.Workspace(t), harness.Config{"permissions": "bypass"}
	profiles := harness.Config{
		"default": harness.Profile(first.CLI(firstWorker), free, fallingBackTo("second")),
		"second":  harness.Profile(second.CLI(secondWorker), free),
	}
	if secondWorker == scripted {
		profiles["second"] = scriptedAccount(second, free)
	}
	b := serveOn(t, firstWorker, profiles)

	ids := []string{b.startAgent(api.JobRequest{Prompt: "Build the shed.", Folder: dir, Fallback: true})}
	awaitClosed(t, "the agent has run its command", halfway)
	for i := range calls {
		ids = append(ids, b.submit(ask(fmt.Sprint("call ", i), inBackground)))
	}
	assert.Equal(t, "Built.", *b.ended(ids[0], api.JobStatusSucceeded).Result)
	assert.Equal(t, "walls\nroof\n", harness.FileText(t, dir, "shed"))
	for i, id := range ids[1:] {
		assert.Equal(t, fmt.Sprint("echo call ", i), *b.ended(id, api.JobStatusSucceeded).Result)
	}
	assert.Equal(t, slices.Repeat([]int{1}, calls), slices.Collect(maps.Values(answered)))

	sums := map[string]api.UsageRow{}
	for _, id := range ids {
		for _, attempt := range b.attemptList(id) {
			sum := sums[attempt.Profile]
			sum.Key = attempt.Profile
			sum.Calls++
			if attempt.Status != api.JobStatusSucceeded {
				sum.Failed++
			}
			sum.InputTokens += int64(attempt.InputTokens)
			sum.CachedTokens += int64(attempt.CachedTokens)
			sum.OutputTokens += int64(attempt.OutputTokens)
			sums[attempt.Profile] = sum
		}
	}
	assert.Equal(t, []api.UsageRow{sums["second"], sums["default"]}, b.usage(b.OwnerToken, "by=profile").Rows)
	assert.EqualValues(t, before, sums["default"].Calls-sums["default"].Failed)
	assert.EqualValues(t, (calls+3)*fakemodel.DefaultUsage.Output, sums["default"].OutputTokens+sums["second"].OutputTokens)
}
