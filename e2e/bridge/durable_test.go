package bridge_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

const jobHeader = "X-Bridge-Job-Id"

func TestACompletionIsADurableJob(t *testing.T) {
	t.Parallel()
	b, model := serveModel(t, scripted, fakemodel.Always(fakemodel.Say("tea", "pot")))
	first := b.post(completions, ask("Hi"), "Idempotency-Key", "k")
	id := first.Header.Get(jobHeader)
	b.Kill()
	b.Restart()

	job := b.job(id)
	assert.Equal(t, api.JobStatusSucceeded, job.Status)
	assert.Equal(t, "teapot", *job.Result)
	assert.Equal(t, 20, job.Usage.TotalTokens)
	assert.JSONEq(t, ask("Hi"), harness.JSON(job.Completion))
	assert.Equal(t, []api.JobStatus{api.JobStatusSucceeded}, b.attempts(id))
	assert.JSONEq(t, `{"system":[],"messages":[{"role":"user","text":"Hi"}],"tools":[]}`, b.get(jobs+"/"+id+"/input").Body)
	assert.JSONEq(t, first.Body, harness.JSON(b.ended(id, api.JobStatusSucceeded).Response))

	reordered := ` {"messages":[{"content":"Hi","role":"user"}], "model":"bridge/default"}`
	assert.JSONEq(t, first.Body, b.post(completions, reordered, "Idempotency-Key", "k").Body)
	b.post(completions, ask("Ho"), "Idempotency-Key", "k").Refused(t, 409, "idempotency_conflict")
	assert.Len(t, model.Requests(), 1)

	other := b.Do(b.Token("other", api.ScopeRead, api.ScopeSubmit), "POST", completions, ask("Hi"), "Idempotency-Key", "k")
	assert.Equal(t, 200, other.Status)
	assert.NotEqual(t, id, other.Header.Get(jobHeader), "a key is its principal's own")
}

func TestAKeyJoinsARunningStream(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	b, model := serveScript(t, fakemodel.Always(fakemodel.Reply{Text: []string{"tea", "pot"}, Hold: release}))
	first := b.Open(b.OwnerToken, "POST", completions, ask("Hi", streamed), "Idempotency-Key", "k")
	second := b.Open(b.OwnerToken, "POST", completions, ask("Hi", streamed), "Idempotency-Key", "k")
	second.Event()
	assert.Contains(t, second.Event().Data, `"tea"`)

	first.Close()
	harness.Eventually(t, "the first caller has left", func() bool {
		return len(b.logged("route=/v1/chat/completions")) == 1
	})
	close(release)
	assert.Contains(t, second.Event().Data, `"pot"`)
	b.ended(first.Header.Get(jobHeader), api.JobStatusSucceeded)

	assert.Equal(t, "teapot", b.stream(ask("Hi", streamed), "Idempotency-Key", "k").text())
	assert.Len(t, model.Requests(), 1)
}

func TestAClientThatLeavesCancelsTheWork(t *testing.T) {
	t.Parallel()
	harness.OnEachKind(t, func(t *testing.T, worker string) {
		b, model := serveKind(t, worker, fakemodel.Always(holding))
		stream := b.Open(b.OwnerToken, "POST", completions, ask("Hi", streamed))
		stream.Close()
		awaitClosed(t, "the CLI hangs up", model.Await(0).Aborted())
		assert.Equal(t, "job_canceled", b.ended(stream.Header.Get(jobHeader), api.JobStatusCanceled).ErrorCode)
	})
}

func TestRevokingATokenEndsItsStreams(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t, fakemodel.Always(holding))
	token := b.Token("editor", api.ScopeRead, api.ScopeSubmit)
	events, stream := b.Open(token, "GET", "/v1/bridge/events", ""), b.Open(token, "POST", completions, ask("Hi", streamed))
	b.post("/v1/bridge/admin/tokens/revoke", `{"id":"editor"}`)

	rest := stream.Rest()
	assert.Equal(t, "invalid_token", harness.DecodeAs[api.Error](t, "Error", rest[len(rest)-2].Data).Error.Code)
	events.Rest()
	b.ended(stream.Header.Get(jobHeader), api.JobStatusCanceled)
}

func TestAStreamThatMakesProgressOutlastsTheWaitTimeout(t *testing.T) {
	t.Parallel()
	goOn := make(chan struct{})
	b, _ := serveScript(t, fakemodel.Sequence(fakemodel.Reply{Text: []string{"tea", "pot"}, Hold: goOn}, holding))
	open := func() *harness.Stream {
		stream := b.Open(b.OwnerToken, "POST", completions, ask("Hi", streamed))
		stream.Event() // the role
		stream.Event() // the first text
		b.Clock.Advance(5 * time.Minute)
		return stream
	}
	slow := open()
	close(goOn)
	slow.Rest()
	b.ended(slow.Header.Get(jobHeader), api.JobStatusSucceeded)

	stalled := open().Header.Get(jobHeader)
	harness.Eventually(t, "a stream with no more progress has ended", func() bool {
		b.Clock.Advance(5 * time.Minute)
		return b.job(stalled).ErrorCode != ""
	})
	assert.Equal(t, "wait_timeout", b.job(stalled).ErrorCode)
}

func TestDeadlines(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Always(holding))
	refused := make(chan harness.Reply)
	go func() { refused <- b.post(completions, ask("Hi")) }()
	model.Await(0)
	b.Clock.Advance(5 * time.Minute)
	refusal := (<-refused).Refused(t, 504, "wait_timeout")
	assert.Equal(t, "wait_timeout", b.ended(refusal.JobID, api.JobStatusCanceled).ErrorCode)

	id := b.submit(ask("Hi", inBackground))
	model.Await(1)
	b.Clock.Advance(4 * time.Hour)
	assert.Contains(t, *b.ended(id, api.JobStatusTimedOut).Error, "timeout of 4h")
}

func TestAPausedInferenceJobIsRunAgain(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Sequence(holding, fakemodel.Say("Red.")))
	stream := b.Open(b.OwnerToken, "POST", completions, ask("", streamed, conversationOf(showing(fakemodel.Picture))))
	id := stream.Header.Get(jobHeader)
	assert.Equal(t, api.JobStatusPauseRequested, b.control(id, "pause", 200).Status)
	rest := stream.Rest()
	assert.Contains(t, rest[len(rest)-2].Data, "execution_paused")
	assert.Equal(t, 202, b.get(jobs+"/"+id+"/result").Status)
	b.post(jobs+"/"+id+"/retry", "").Refused(t, 409, "invalid_retry")
	b.post(jobs+"/"+id+"/messages", `{"text":"More"}`).Refused(t, 409, "completion_history")

	b.Restart()
	b.control(id, "resume", 200)
	assert.Equal(t, "Red.", *b.ended(id, api.JobStatusSucceeded).Result)
	assert.Equal(t, []string{fakemodel.Picture}, model.Last().Last().Images)
	assert.Equal(t, []api.JobStatus{api.JobStatusPaused, api.JobStatusSucceeded}, b.attempts(id))
	b.post(jobs+"/"+id+"/resume", "").Refused(t, 409, "invalid_resume")
	assert.Equal(t, api.JobStatusSucceeded, b.control(id, "cancel", 200).Status)
}

func TestThePausedScheduler(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Always(fakemodel.Say("ok")))
	b.Config["queue_limit"] = 1
	assert.True(t, harness.Decode[api.Scheduler](t, b.post("/v1/bridge/admin/pause", "{}"), 200).Paused)
	b.Restart()

	b.post(completions, ask("Hi")).Refused(t, 503, "scheduler_paused")
	id := b.submit(ask("Hi", inBackground))
	b.post(completions, ask("Hi", inBackground)).Refused(t, 429, "queue_full")
	assert.Equal(t, 202,
		b.Do(b.Token("other", api.ScopeRead, api.ScopeSubmit), "POST", completions, ask("Hi", inBackground)).Status,
		"one's backlog is not another's")
	assert.Equal(t, 2, b.status().QueuedJobs)
	assert.Empty(t, model.Requests())

	b.post("/v1/bridge/admin/resume", "")
	b.ended(id, api.JobStatusSucceeded)
}

func TestListingJobs(t *testing.T) {
	t.Parallel()
	b := serveHere(t, harness.Config{"default": harness.Config{}, "second": harness.Config{}})
	other := b.Token("other", api.ScopeRead, api.ScopeSubmit)
	b.post("/v1/bridge/admin/pause", "")
	var made []api.Job
	for i, token := range []string{b.OwnerToken, other, b.OwnerToken, other, b.OwnerToken} {
		model := object{"model": []string{"bridge/default", "bridge/second"}[i/3]}
		made = append(made,
			harness.Decode[api.Job](t, b.Do(token, "POST", completions, ask(fmt.Sprint(i), inBackground, model)), 202))
		time.Sleep(2 * time.Millisecond) // times are compared to the millisecond
	}
	b.control(made[1].ID, "cancel", 200)
	b.control(made[2].ID, "pause", 200)

	pages := func(params api.ListJobsParams) (prompts string) {
		for params.Limit = new(2); ; {
			page := b.list(params)
			for _, job := range page.Jobs {
				prompts += job.Prompt
			}
			if params.After = page.NextCursor; params.After == nil {
				return prompts
			}
		}
	}
	assert.Equal(t, "01234", pages(api.ListJobsParams{}))
	assert.Equal(t, "43210", pages(api.ListJobsParams{Order: new(api.OrderDesc)}))
	assert.Equal(t, "12", pages(api.ListJobsParams{Status: &[]api.JobStatus{api.JobStatusPaused, api.JobStatusCanceled}}))
	assert.Equal(t, "34", pages(api.ListJobsParams{Profile: new("second")}))
	assert.Equal(t, "13", pages(api.ListJobsParams{Principal: new("other")}))
	assert.Equal(t, "123",
		pages(api.ListJobsParams{Since: new(made[1].CreatedAt.In(time.FixedZone("east", 3600))), Until: &made[4].CreatedAt}))

	own := harness.Decode[api.JobList](t, b.Do(other, "GET", jobs, ""), 200)
	require.Len(t, own.Jobs, 2)
	assert.Empty(t, harness.Decode[api.JobList](t, b.Do(other, "GET", jobs+"?principal=owner", ""), 200).Jobs)
	for _, query := range []string{"caller=other", "Profile=second", "status=paused&status=queued", "limit=1;order=desc"} {
		b.get(jobs+"?"+query).Refused(t, 400, "invalid_request")
	}
	b.get("/v1/bridge/stats?since=2026-01-01T00:00:00Z&step=60&count=1&principal=nobody").Refused(t, 400, "invalid_request")
	b.get("/v1/inbox/messages?sort=asc").Refused(t, 400, "invalid_request")
	assert.Equal(t, 200, b.get("/v1/models?client_version=1").Status, "other vendors' clients add their own")
	assert.Contains(t, b.get(jobs+"?limit=201").Refused(t, 400, "invalid_request").Message, "limit")
	assert.Contains(t, b.get(jobs+"?status=done").Refused(t, 400, "invalid_request").Message, "status")
}
