package bridge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

const templates = "/v1/bridge/admin/templates"

func (b bridge) putTemplate(inputs []string, steps ...api.TemplateStep) {
	b.t.Helper()
	put, err := b.Owner().PutTemplateWithResponse(b.t.Context(), "t", api.Template{ID: "t", Inputs: inputs, Steps: steps})
	require.NoError(b.t, err)
	require.NotNil(b.t, put.JSON200, "%s", put.Body)
}

func (b bridge) startRun(inputs map[string]string) api.WorkflowRun {
	b.t.Helper()
	started, err := b.Owner().StartWorkflowRunWithResponse(b.t.Context(), nil, api.WorkflowRunRequest{
		TemplateID: "t", Inputs: inputs,
	})
	require.NoError(b.t, err)
	require.NotNil(b.t, started.JSON202, "%s", started.Body)
	return *started.JSON202
}

func (b bridge) runEnded(id string, status api.JobStatus) api.WorkflowRun {
	b.t.Helper()
	reply := b.get(fmt.Sprint(runs, "/", id, "?wait=", harness.Patience.Seconds()))
	run := harness.Decode[api.WorkflowRun](b.t, reply, 200)
	require.Equal(b.t, status, run.Status, reply.Body)
	return run
}

func prompt(request *fakemodel.Request) string {
	texts := request.Last().Texts
	return texts[len(texts)-1]
}

func TestOneProfileWritesAndAnotherReviewsSideBySide(t *testing.T) {
	t.Parallel()
	testWriteAndReview(t, scripted, scripted)
}

// testWriteAndReview takes the kinds of worker that write and review.
func testWriteAndReview(t *testing.T, writer, reviewer string) {
	var bothReviewing sync.WaitGroup
	bothReviewing.Add(2)
	model := fakemodel.New(t, func(request *fakemodel.Request) fakemodel.Reply {
		if strings.HasPrefix(prompt(request), "check") {
			bothReviewing.Done()
			bothReviewing.Wait()
		}
		return fakemodel.Say("(" + prompt(request) + ")")
	})
	shared := harness.Config{"workspace": harness.Workspace(t)}
	b := serveOn(t, writer, harness.Config{
		"default": harness.Profile(model.CLI(writer), shared), "codex": harness.Profile(model.CLI(reviewer), shared),
	})
	b.putTemplate([]string{"task"},
		api.TemplateStep{ID: "write", Prompt: "do {{input.task}} {{.Name}}"},
		api.TemplateStep{ID: "a", Profile: "codex", ReadOnly: true, Prompt: "check {{ steps.write }}"},
		api.TemplateStep{ID: "b", Profile: "codex", ReadOnly: true, Prompt: "check style", Needs: []string{"write"}},
		api.TemplateStep{ID: "sum", Prompt: "{{steps.a}} + {{steps.b}}", Needs: []string{"a", "b"}},
	)
	started := b.startRun(map[string]string{"task": "{{steps.write}}"})
	assert.Equal(t, 200, b.Do(b.OwnerToken, "DELETE", templates+"/t", "").Status, "a run keeps its own copy")

	run := b.runEnded(started.ID, api.JobStatusSucceeded)
	require.Len(t, run.JobIds, 4)
	assert.Equal(t, "((check (do {{steps.write}} {{.Name}})) + (check style))",
		*b.job(run.Steps[3].JobID).Result)
	b.post(jobs+"/"+run.JobIds[0]+"/messages", `{"text":"More"}`).Refused(t, 409, "workflow_message")
}

func TestKillingTheServerDuringAWorkflow(t *testing.T) {
	t.Parallel()
	b, model := serveModel(t, scripted,
		fakemodel.Sequence(fakemodel.Say("one"), holding, fakemodel.Say("two"), fakemodel.Say("three")))
	b.putTemplate(nil, api.TemplateStep{ID: "a", Prompt: "first"}, api.TemplateStep{ID: "b", Prompt: "second"},
		api.TemplateStep{ID: "c", Prompt: "{{steps.a}} {{steps.b}}"})
	id := b.startRun(nil).ID
	model.Await(1)
	b.Kill()
	b.Restart()

	run := b.runEnded(id, api.JobStatusInterrupted)
	assert.True(t, run.Blocked)
	require.Len(t, run.JobIds, 2)
	assert.Len(t, model.Requests(), 2)
	b.post(runs+"/"+id+"/resume", "").Refused(t, 409, "invalid_resume")

	b.control(run.JobIds[1], "retry", 202)
	assert.False(t, b.runEnded(id, api.JobStatusSucceeded).Blocked)
	assert.Equal(t, "one two", prompt(model.Last()))
	assert.Len(t, model.Requests(), 4)

	var types []string
	for events := b.Open(b.OwnerToken, "GET", "/v1/bridge/events", ""); len(types) == 0 ||
		types[len(types)-1] != "workflow.succeeded"; {
		if event := harness.DecodeAs[api.Event](t, "Event", events.Event().Data); strings.HasPrefix(event.Type,
			"workflow.") {
			types = append(types, event.Type)
		}
	}
	assert.Equal(t, []string{
		"workflow.queued", "workflow.running", "workflow.failed", "workflow.running", "workflow.succeeded",
	}, types)
}

func TestPausingAndCancelingARun(t *testing.T) {
	t.Parallel()
	var hold atomic.Bool
	hold.Store(true)
	b, model := serveScript(t, func(request *fakemodel.Request) fakemodel.Reply {
		if hold.Load() || prompt(request) == "second" {
			return holding
		}
		return fakemodel.Say("ok")
	})
	b.putTemplate(nil, api.TemplateStep{ID: "a", Prompt: "first"}, api.TemplateStep{ID: "b", Prompt: "second"},
		api.TemplateStep{ID: "c", Prompt: "third"})
	run := b.startRun(nil)
	control := func(verb string) api.WorkflowRun {
		return harness.Decode[api.WorkflowRun](t, b.post(runs+"/"+run.ID+"/"+verb, ""), 200)
	}
	model.Await(0)

	assert.True(t, control("pause").PauseRequested)
	b.paused(run.JobIds[0])
	b.post(jobs+"/"+run.JobIds[0]+"/resume", "").Refused(t, 409, "workflow_paused")
	hold.Store(false)
	control("resume")

	model.Await(2)
	assert.True(t, control("cancel").CancelRequested)
	run = b.runEnded(run.ID, api.JobStatusCanceled)
	require.Len(t, run.JobIds, 2)
	b.post(jobs+"/"+run.JobIds[1]+"/retry", "").Refused(t, 409, "invalid_retry")
}

func TestAStepThatCannotStartBlocksItsRunUntilResumed(t *testing.T) {
	t.Parallel()
	dir := harness.Workspace(t)
	later := filepath.Join(dir, "later")
	require.NoError(t, os.Mkdir(later, 0o700))
	b, _ := serveScript(t, fakemodel.Always(fakemodel.Say("ok")), harness.Config{"workspace": dir})
	b.putTemplate(nil, api.TemplateStep{ID: "a", Prompt: "first"}, api.TemplateStep{
		ID: "b", Prompt: "second", Folder: "later",
	})
	b.post("/v1/bridge/admin/pause", "")
	id := b.startRun(nil).ID
	require.NoError(t, os.Remove(later))
	b.post("/v1/bridge/admin/resume", "")
	assert.Contains(t, b.runEnded(id, api.JobStatusFailed).Error, "Step b could not start")

	require.NoError(t, os.Mkdir(later, 0o700))
	b.post(runs+"/"+id+"/resume", "")
	assert.Equal(t, later, b.job(b.runEnded(id, api.JobStatusSucceeded).JobIds[1]).Folder)
}

func TestTemplatesAndRunsThatAreRefused(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	for steps, says := range map[string]string{
		`{"id":"a","prompt":"x"},{"id":"a","prompt":"x"}`:                      "Two steps",
		`{"id":"a","prompt":"x","profile":"absent"}`:                           "The profiles are: default",
		`{"id":"a","prompt":"{{input.other}}"}`:                                "not among the template's inputs",
		`{"id":"a","prompt":"{{Inputs.task}}"}`:                                "Write {{input.name}}",
		`{"id":"a","prompt":"{{steps.a}}"}`:                                    "not a step that it comes after",
		`{"id":"a","prompt":"x"},{"id":"b","prompt":"{{steps.a}}","needs":[]}`: "not a step that it comes after",
		`{"id":"a","prompt":"x","needs":["b"]},{"id":"b","prompt":"x"}`:        "listed before it",
	} {
		reply := b.Do(b.OwnerToken, "PUT", templates+"/t", `{"id":"t","inputs":["task"],"steps":[`+steps+`]}`)
		assert.Contains(t, reply.Refused(t, 400, "invalid_template").Message, says)
	}
	b.Do(b.OwnerToken, "PUT", templates+"/t", `{"id":"u","steps":[{"id":"a","prompt":"x"}]}`).
		Refused(t, 400, "invalid_template")
	b.post(runs, `{"templateId":"t","inputs":{}}`).Refused(t, 404, "not_found")

	b.putTemplate([]string{"task"}, api.TemplateStep{ID: "a", Prompt: strings.Repeat("{{input.task}}", 7000)})
	b.post(runs, `{"templateId":"t","inputs":{}}`).Refused(t, 400, "invalid_inputs")
	b.post(runs, `{"templateId":"t","inputs":{"task":"x","more":"y"}}`).Refused(t, 400, "invalid_inputs")
	b.post(runs, harness.JSON(object{"templateId": "t", "inputs": object{"task": strings.Repeat("x", 1_000_000)}})).
		Refused(t, 413, "prompt_too_large")
	b.putTemplate([]string{"task"}, api.TemplateStep{ID: "a", Prompt: "{{input.task}}"})
	assert.Contains(t, b.post(runs, `{"templateId":"t","inputs":{"task":" \n"}}`).Refused(t, 400, "invalid_request").Message,
		"Step a could not start. The prompt is empty")
	b.Do(b.Token("staff", api.ScopeWorkflows), "POST", runs, `{"templateId":"t","inputs":{"task":"x"}}`).
		Refused(t, 403, "profile_forbidden")
	assert.Empty(t, harness.Decode[api.WorkflowRunList](t, b.get(runs), 200).Runs)
}

func TestAStepWhosePromptComesOutEmptyIsNotStarted(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Always(fakemodel.Say()))
	b.putTemplate(nil, api.TemplateStep{ID: "a", Prompt: "first"}, api.TemplateStep{ID: "b", Prompt: "{{steps.a}}"})
	assert.Contains(t, b.runEnded(b.startRun(nil).ID, api.JobStatusFailed).Error,
		"Step b could not start. The prompt is empty")
	assert.Len(t, model.Requests(), 1)
}
