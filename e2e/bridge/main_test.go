// Package bridge_test drives the bridge as its users do: the real server, the real CLIs, and a fake model behind them.
package bridge_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	completions = "/v1/chat/completions"
	responses   = "/v1/responses"
	messages    = "/v1/messages"
	jobs        = "/v1/bridge/jobs"
	runs        = "/v1/bridge/workflow-runs"
)

const scripted = fakemodel.ScriptedWorker

type object = map[string]any

// bridge is a server and the calls that tests make on it as the owner.
type bridge struct {
	*harness.Server
	t *testing.T
}

// serve starts a server with the given profiles and further keys.
func serve(t *testing.T, profiles harness.Config, more ...harness.Config) bridge {
	t.Helper()
	return bridge{harness.Start(t, configOf(profiles, more)), t}
}

// serveHere is serve in the test's own process, where every profile has the scripted worker.
func serveHere(t *testing.T, profiles harness.Config, more ...harness.Config) bridge {
	t.Helper()
	return bridge{harness.Serve(t, configOf(profiles, more)), t}
}

func configOf(profiles harness.Config, more []harness.Config) harness.Config {
	// A long keep-alive holds a stream's headers however slowly a busy machine starts the CLI.
	config := harness.Config{"profiles": profiles, "keep_alive": "60s", "requests_per_minute": 1_000_000}
	for _, keys := range more {
		maps.Copy(config, keys)
	}
	return config
}

// serveModel starts a server whose default profile runs one CLI on a script, with any further keys for that profile.
func serveModel(t *testing.T, worker string, script fakemodel.Script, more ...harness.Config) (bridge, *fakemodel.Model) {
	t.Helper()
	model := fakemodel.New(t, script)
	return serve(t, harness.Config{"default": harness.Profile(model.CLI(worker), more...)}), model
}

// serveScript is serveModel on the scripted worker, in the test's own process.
func serveScript(t *testing.T, script fakemodel.Script, more ...harness.Config) (bridge, *fakemodel.Model) {
	t.Helper()
	model := fakemodel.New(t, script)
	return serveHere(t, harness.Config{"default": harness.Profile(model.CLI(scripted), more...)}), model
}

// serveIdle starts a server whose default profile has no CLI, for what never reaches one.
func serveIdle(t *testing.T) bridge {
	t.Helper()
	return serveHere(t, harness.Config{"default": harness.Config{}})
}

// question is a route's request with one user message, and any further fields.
func question(route, text string, more ...object) object {
	request := object{"model": "bridge/default", "messages": []object{{"role": "user", "content": text}}}
	if route == responses {
		request = object{"model": "bridge/default", "input": text}
	}
	for _, fields := range more {
		maps.Copy(request, fields)
	}
	return request
}

// ask is a question for Chat Completions, which Messages takes too.
func ask(text string, more ...object) string {
	return harness.JSON(question(completions, text, more...))
}

var (
	inBackground = object{"bridge": object{"background": true}}
	streamed     = object{"stream": true}
	forHost      = object{"bridge": object{"execution": "channel", "background": true}}
)

// asAgent makes a request a background agent job, with any further bridge options.
func asAgent(more ...object) object {
	options := object{"execution": "agent", "background": true}
	for _, fields := range more {
		maps.Copy(options, fields)
	}
	return object{"bridge": options}
}

func (b bridge) get(path string) harness.Reply {
	b.t.Helper()
	return b.Do(b.OwnerToken, "GET", path, "")
}

func (b bridge) post(path, body string, headers ...string) harness.Reply {
	b.t.Helper()
	return b.Do(b.OwnerToken, "POST", path, body, headers...)
}

func (b bridge) complete(body string, headers ...string) api.ChatCompletion {
	b.t.Helper()
	return harness.Decode[api.ChatCompletion](b.t, b.post(completions, body, headers...), 200)
}

func (b bridge) say(body string) string {
	b.t.Helper()
	return *b.complete(body).Choices[0].Message.Content
}

func (b bridge) submit(body string) string {
	b.t.Helper()
	return harness.Decode[api.Job](b.t, b.post(completions, body), 202).ID
}

func (b bridge) job(id string) api.Job {
	b.t.Helper()
	got, err := b.Owner().GetJobWithResponse(b.t.Context(), id)
	require.NoError(b.t, err)
	require.NotNil(b.t, got.JSON200, "%s", got.Body)
	return *got.JSON200
}

func (b bridge) list(params api.ListJobsParams) api.JobList {
	b.t.Helper()
	got, err := b.Owner().ListJobsWithResponse(b.t.Context(), &params)
	require.NoError(b.t, err)
	require.NotNil(b.t, got.JSON200, "%s", got.Body)
	return *got.JSON200
}

// ended waits for a job's end, and requires its status.
func (b bridge) ended(id string, status api.JobStatus) api.JobResult {
	b.t.Helper()
	got, err := b.Owner().GetJobResultWithResponse(b.t.Context(), id, &api.GetJobResultParams{
		Wait: new(int(harness.Patience.Seconds())),
	})
	require.NoError(b.t, err)
	require.NotNil(b.t, got.JSON200, "%s", got.Body)
	require.Equal(b.t, status, got.JSON200.Status, "%s", got.Body)
	return *got.JSON200
}

// paused waits until a job is.
func (b bridge) paused(id string) (job api.Job) {
	b.t.Helper()
	harness.Eventually(b.t, "the job is paused", func() bool {
		job = b.job(id)
		require.NotEqual(b.t, api.JobStatusFailed, job.Status, job.Error)
		return job.Status == api.JobStatusPaused
	})
	return job
}

func (b bridge) control(id, verb string, status int) api.Job {
	b.t.Helper()
	return harness.Decode[api.Job](b.t, b.post(jobs+"/"+id+"/"+verb, "{}"), status)
}

func (b bridge) attempts(id string) (statuses []api.JobStatus) {
	b.t.Helper()
	for _, attempt := range harness.Decode[api.AttemptList](b.t, b.get(jobs+"/"+id+"/attempts"), 200).Attempts {
		statuses = append(statuses, attempt.Status)
	}
	return statuses
}

func (b bridge) status() api.Status {
	b.t.Helper()
	return harness.Decode[api.Status](b.t, b.get("/v1/bridge/status"), 200)
}

func (b bridge) audit(id, query string) api.AuditPage {
	b.t.Helper()
	return harness.Decode[api.AuditPage](b.t, b.get(jobs+"/"+id+"/audit"+query), 200)
}

func entriesOfType(page api.AuditPage, entryType string) (entries []api.AuditEntry) {
	for _, entry := range page.Entries {
		if entry.Type == entryType {
			entries = append(entries, entry)
		}
	}
	return entries
}

// holding is a reply that stops after its first piece until the CLI hangs up.
var holding = fakemodel.Reply{Text: []string{"Working", " on it"}, Hold: fakemodel.Forever}

func awaitClosed(t *testing.T, what string, signal <-chan struct{}) {
	t.Helper()
	harness.Eventually(t, what, func() bool {
		select {
		case <-signal:
			return true
		default:
			return false
		}
	})
}

// logged returns the lines of the server's log that hold a text.
func (b bridge) logged(text string) []string {
	return slices.DeleteFunc(strings.Split(b.Log(), "\n"), func(line string) bool { return !strings.Contains(line, text) })
}

// pasted returns the command that the banner offers, once it has been printed.
func (b bridge) pasted() string { return regexp.MustCompile(`curl .*\n`).FindString(b.Banner()) }
