package bridge_test

import (
	"net/http"
	"net/http/httptest"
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
	"github.com/switchboard/switchboard/impl/sdk"
)

func (b bridge) usage(token, query string) api.UsageReport {
	b.t.Helper()
	return harness.Decode[api.UsageReport](b.t, b.Do(token, "GET", "/v1/bridge/usage?"+query, ""), 200)
}

func (b bridge) budgeted(name string, budget api.Budget) string {
	b.t.Helper()
	return b.tokenFor(api.TokenRequest{ID: name, Profiles: []string{"default"}, Budget: budget})
}

// toNoon moves the clock to a time at which no day ends during a test.
func (b bridge) toNoon() {
	b.Clock.Advance(b.Clock.Until(b.Clock.Now().Truncate(24 * time.Hour).Add(36 * time.Hour)))
}

var greeting = fakemodel.Always(fakemodel.Say("Hello."))

func TestUsageIsSummedEachWayAndOutlivesItsJobs(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, greeting)
	b.toNoon()
	editor, today := b.Token("editor", "read", "submit"), b.Clock.Now().UTC().Format(time.DateOnly)
	id := b.post(completions, ask("Hi")).Header.Get(jobHeader)
	b.Clock.Advance(24 * time.Hour)
	for range 2 {
		b.Do(editor, "POST", completions, ask("Hi", object{"model": "bridge/default/small"}))
	}
	require.Equal(t, 204, b.Do(b.OwnerToken, "DELETE", jobs+"/"+id, "").Status)

	row := func(key string, calls int64) api.UsageRow {
		return api.UsageRow{Key: key, Calls: calls, InputTokens: 14 * calls, CachedTokens: 3 * calls, OutputTokens: 6 * calls}
	}
	for query, want := range map[string][]api.UsageRow{
		"":                            {row("editor", 2), row("owner", 1)},
		"by=profile":                  {row("default", 3)},
		"by=model":                    {row("small", 2), row("bridge/default", 1)},
		"by=day&until=" + today:       {row(today, 1)},
		"by=profile&principal=editor": {row("default", 2)},
		"since=2999-01-01":            {},
		"profile=other":               {},
	} {
		assert.Equal(t, want, b.usage(b.OwnerToken, query).Rows, query)
	}
	assert.Equal(t, row("total", 3), b.usage(b.OwnerToken, "").Total)
	assert.Equal(t, []api.UsageRow{row("editor", 2)}, b.usage(editor, "").Rows)
	assert.Empty(t, b.usage(editor, "principal=owner").Rows)
}

// burst makes calls all at once, on each server in turn, and counts their statuses.
func burst(token string, calls int, servers ...*harness.Server) map[int]int {
	var mu sync.Mutex
	var all sync.WaitGroup
	statuses := map[int]int{}
	for i := range calls {
		all.Go(func() {
			status := servers[i%len(servers)].Do(token, "POST", completions, ask("Hi")).Status
			mu.Lock()
			defer mu.Unlock()
			statuses[status]++
		})
	}
	all.Wait()
	return statuses
}

func TestABudgetOfCallsIsExactUnderABurstAndBeginsAnew(t *testing.T) {
	t.Parallel()
	notices, secret := make(chan api.Notification, 10), "whsec_"+inBase64(make([]byte, 32))
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		notice, err := sdk.VerifyNotification(r, secret)
		assert.NoError(t, err)
		notices <- notice
	}))
	t.Cleanup(receiver.Close)
	model := fakemodel.New(t, greeting)
	b := serveHere(t, harness.Config{"default": harness.Profile(model.CLI(scripted))}, harness.Config{
		"notify": harness.Config{"url": receiver.URL, "secret": secret},
	})
	b.toNoon()
	token := b.budgeted("loop", api.Budget{Calls: 10, Per: "day"})
	first := b.Do(token, "POST", completions, ask("Once"), "Idempotency-Key", "k")
	assert.Equal(t, map[int]int{200: 9, 429: 31}, burst(token, 40, b.Server))
	assert.Len(t, model.Requests(), 10)

	refused, midnight := b.Do(token, "POST", completions, ask("Hi")), b.Clock.Now().UTC().Truncate(24*time.Hour).Add(24*time.Hour)
	assert.Regexp(t, "10 of its 10 calls a day.*"+midnight.Format(time.RFC3339), refused.Refused(t, 429, "budget_exhausted").Message)
	wait, _ := strconv.Atoi(refused.Header.Get("Retry-After"))
	assert.InDelta(t, 12*3600, wait, 600)
	assert.Equal(t, "false", refused.Header.Get("X-Should-Retry"))
	assert.Equal(t, first.Body, b.Do(token, "POST", completions, ask("Once"), "Idempotency-Key", "k").Body, "a repeat is free")
	assert.Equal(t, api.Spent{Calls: 10, Tokens: 200, ResetsAt: midnight}, b.usage(token, "").Spent)
	harness.Eventually(t, "the owner is told", func() bool { return len(notices) > 0 })
	notice := <-notices
	assert.Equal(t, "budget_spent loop", string(notice.Event)+" "+notice.About)

	b.Restart()
	b.Do(token, "POST", completions, ask("Hi")).Refused(t, 429, "budget_exhausted")
	assert.Empty(t, notices)
	b.Clock.Advance(12 * time.Hour)
	assert.Equal(t, 200, b.Do(token, "POST", completions, ask("Hi")).Status)
}

func TestABudgetOfTokensHoldsWhatIsQueuedUntilItIsRaised(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, greeting)
	b := serveHere(t, harness.Config{"default": harness.Profile(model.CLI(scripted))}, harness.Config{"concurrency": 1})
	b.toNoon()
	token := b.budgeted("batch", api.Budget{})
	b.post("/v1/bridge/admin/pause", "")
	var id string
	for range 3 {
		id = harness.Decode[api.Job](t, b.Do(token, "POST", completions, ask("Hi", inBackground)), 202).ID
	}
	b.post("/v1/bridge/admin/tokens/budget", `{"id": "batch", "budget": {"tokens": 30, "per": "month"}}`)
	b.post("/v1/bridge/admin/resume", "")
	assert.Equal(t, api.HoldBudget, b.paused(id).Hold)
	assert.Len(t, model.Requests(), 2)
	assert.Contains(t, b.Do(token, "POST", completions, ask("Hi")).Refused(t, 429, "budget_exhausted").Message, "40 of its 30 tokens")

	raised := b.post("/v1/bridge/admin/tokens/budget", `{"id": "batch", "budget": {"tokens": 100, "per": "month"}}`)
	assert.EqualValues(t, 40, harness.Decode[api.TokenList](t, raised, 200).Tokens[0].Spent.Tokens)
	b.ended(id, api.JobStatusSucceeded)

	b.post("/v1/bridge/admin/tokens/budget", `{"id": "batch"}`)
	b.post("/v1/bridge/admin/tokens/budget", `{"id": "batch", "budget": {"tokens": 100, "per": "month"}}`)
	assert.Zero(t, b.usage(token, "").Spent.Tokens, "counting begins when a budget is set")
}

func TestTheRetriesOfACheckAreHeldToABudget(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, greeting, harness.Config{"workspace": harness.Workspace(t), "agent_access": "principals"})
	b.toNoon()
	harness.Decode[api.Template](t, b.saveTemplate(`steps: [{id: a, prompt: Go., check: {run: "exit 3", retries: 4}}]`), 200)
	token := b.budgeted("helper", api.Budget{Tokens: 30, Per: "day"})
	run := harness.Decode[api.WorkflowRun](t, b.Do(token, "POST", runs, `{"templateId": "t"}`), 202)
	id := run.JobIds[0]
	assert.Equal(t, api.HoldBudget, b.paused(id).Hold)
	assert.Len(t, model.Requests(), 2)
	assert.EqualValues(t, 40, b.usage(token, "").Spent.Tokens)

	b.post("/v1/bridge/admin/tokens/budget", `{"id": "helper", "budget": {"tokens": 1000, "per": "day"}}`)
	b.runEnded(run.ID, api.JobStatusFailed)
	assert.Equal(t, "check_failed", b.job(id).ErrorCode)
	assert.Len(t, model.Requests(), 5, "the retries go on from where they were")
}

func TestARunThatNeedsNoModelIsNotHeldToABudget(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, greeting, harness.Config{"workspace": harness.Workspace(t), "agent_access": "principals"})
	b.toNoon()
	b.putTemplate(nil, api.TemplateStep{ID: "a", Run: "true"})
	token := b.budgeted("helper", api.Budget{Tokens: 1, Per: "day"})
	require.Equal(t, 200, b.Do(token, "POST", completions, ask("Hi")).Status)
	b.Do(token, "POST", completions, ask("Hi")).Refused(t, 429, "budget_exhausted")
	b.runEnded(harness.Decode[api.WorkflowRun](t, b.Do(token, "POST", runs, `{"templateId": "t"}`), 202).ID, api.JobStatusSucceeded)
}

func TestACallThatIsCutOffBeforeItReportsItsTokensIsNotFree(t *testing.T) {
	t.Parallel()
	b, _ := serveKind(t, fakemodel.Endpoint, fakemodel.Always(holding))
	b.toNoon()
	token, request := b.budgeted("thrifty", api.Budget{Tokens: 50, Per: "day"}), ask(strings.Repeat("word ", 100), object{"stop": "king"})
	require.Equal(t, 200, b.Do(token, "POST", completions, request).Status)
	b.Do(token, "POST", completions, request).Refused(t, 429, "budget_exhausted")
}

func TestEveryWayToStartAModelDrawsOnTheBudget(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, fakemodel.Sequence(fakemodel.Refuse(400, "no"), fakemodel.Say("Done.")),
		harness.Config{"workspace": harness.Workspace(t), "agent_access": "principals"})
	b.toNoon()
	b.putTemplate(nil, api.TemplateStep{ID: "a", Prompt: "x"}, api.TemplateStep{ID: "b", Prompt: "y"})
	token := b.budgeted("helper", api.Budget{Calls: 6, Per: "week"})
	post := func(path, body string) harness.Reply { return b.Do(token, "POST", path, body) }

	id := harness.Decode[api.Job](t, post(jobs, `{"prompt": "x"}`), 202).ID
	b.ended(id, api.JobStatusFailed)
	post(jobs+"/"+id+"/resume", "").Refused(t, 409, "invalid_resume")
	post(jobs+"/"+id+"/retry", "")
	b.ended(id, api.JobStatusSucceeded)
	post(jobs+"/"+id+"/messages", `{"text": "More."}`)
	b.ended(id, api.JobStatusSucceeded)
	b.runEnded(harness.Decode[api.WorkflowRun](t, post(runs, `{"templateId": "t"}`), 202).ID, api.JobStatusSucceeded)
	assert.Contains(t, post(runs, `{"templateId": "t"}`).Refused(t, 429, "budget_exhausted").Message, "this needs 2")

	spent := b.usage(token, "").Spent
	assert.Equal(t, []int64{5, 80}, []int64{spent.Calls, spent.Tokens})
	assert.Equal(t, time.Monday, spent.ResetsAt.Weekday())
}

func TestATokenExpiresWithItsOpenRequests(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Always(holding))
	token := b.tokenFor(api.TokenRequest{ID: "guest", Profiles: []string{"default"}, ExpiresAt: time.Now().Add(time.Minute)})
	waiting := make(chan harness.Reply)
	go func() { waiting <- b.Do(token, "POST", completions, ask("Hi")) }()
	model.Await(0)
	b.Clock.Advance(time.Minute)
	assert.Contains(t, (<-waiting).Refused(t, 401, "invalid_token").Message, "expired")
	assert.Contains(t, b.Do(token, "GET", jobs, "").Refused(t, 401, "invalid_token").Message, "expired")

	for _, limits := range []string{
		`"expiresAt": "2020-01-01T00:00:00Z"`, `"budget": {"per": "day"}`, `"budget": {"calls": 0, "per": "day"}`,
	} {
		b.post("/v1/bridge/admin/tokens", `{"id": "x", "scopes": ["read"], `+limits+`}`).Refused(t, 400, "invalid_request")
	}
	b.post("/v1/bridge/admin/tokens/budget", `{"id": "x"}`).Refused(t, 404, "not_found")
}
