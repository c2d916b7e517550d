// Package ops_test covers running Switchboard for years and on several machines.
package ops_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/clock"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	completions = "/v1/chat/completions"
	jobs        = "/v1/bridge/jobs/"
	messages    = "/v1/inbox/messages/"
	eventsPath  = "/v1/bridge/events"
)

type config = harness.Config

// node is a server and the calls that tests make on it as the owner.
type node struct {
	*harness.Server
	t testing.TB
}

// newNode has not been started, and will run in the test's process. With a model, its profile has the scripted worker.
func newNode(tb testing.TB, model *fakemodel.Model, more ...config) node {
	tb.Helper()
	settings := config{
		"secret_key": strings.Repeat("k", 32), "keep_alive": "60s", "requests_per_minute": 1 << 30,
		"profiles": config{"default": config{}},
		"inbox":    config{"requests_per_minute": 1 << 30, "callbacks": config{"allow_networks": []string{"127.0.0.0/8"}}},
	}
	if model != nil {
		settings["profiles"] = config{"default": harness.Profile(model.CLI(fakemodel.ScriptedWorker))}
	}
	for _, keys := range more {
		maps.Copy(settings, keys)
	}
	server := harness.New(tb, settings)
	server.Clock = new(clock.Clock)
	return node{server, tb}
}

// startProcess is start for a server that the test kills or limits.
func startProcess(tb testing.TB, model *fakemodel.Model, more ...config) node {
	tb.Helper()
	n := newNode(tb, model, more...)
	n.Clock = nil
	n.Restart()
	return n
}

func start(tb testing.TB, model *fakemodel.Model, more ...config) node {
	tb.Helper()
	n := newNode(tb, model, more...)
	n.Restart()
	return n
}

var (
	onSQLite = config{"database": ""}
	holding  = fakemodel.Reply{Text: []string{"Working", " on it"}, Hold: fakemodel.Forever}
)

// echo repeats the prompt's last line, but never finishes its answer to one that starts with "hold".
func echo(request *fakemodel.Request) fakemodel.Reply {
	prompt := request.Last().Text()
	switch prompt = prompt[strings.LastIndexByte(prompt, '\n')+1:]; {
	case strings.HasPrefix(prompt, "hold"):
		return holding
	case prompt == "run a command":
		return fakemodel.Shell("true")
	case prompt == "use a tool":
		return fakemodel.Use("weigh", `{"box":"seven"}`)
	default:
		return fakemodel.Say("Echo: " + prompt)
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

// The bridge options of a request.
const (
	waiting      = `{}`
	inBackground = `{"background":true}`
	asAgent      = `{"background":true,"execution":"agent"}`
)

func ask(prompt, bridge string) string {
	return fmt.Sprintf(`{"model":"default","bridge":%s,"messages":[{"role":"user","content":%s}]}`, bridge, quote(prompt))
}

const askForTool = `{"model":"default","tools":[{"type":"function","function":{"name":"weigh"}}],` +
	`"messages":[{"role":"user","content":"use a tool"}]}`

func letter(subject string) string {
	return fmt.Sprintf(`{"from":{"agent":"test"},"subject":%s}`, quote(subject))
}

func (n node) do(method, path, body string, headers ...string) harness.Reply {
	n.t.Helper()
	return n.Do(n.OwnerToken, method, path, body, headers...)
}

func (n node) get(path string) harness.Reply {
	n.t.Helper()
	return n.do("GET", path, "")
}

// must requires a 2xx.
func (n node) must(method, path, body string, headers ...string) harness.Reply {
	n.t.Helper()
	reply := n.do(method, path, body, headers...)
	require.Less(n.t, reply.Status, 300, "%s %s: %s", method, path, reply.Body)
	return reply
}

// run makes a job, waiting or not, and returns its id.
func (n node) run(request string, headers ...string) string {
	n.t.Helper()
	return n.must("POST", completions, request, headers...).Header.Get("X-Bridge-Job-Id")
}

func (n node) job(id string) api.Job {
	n.t.Helper()
	return harness.Decode[api.Job](n.t, n.get(jobs+id), 200)
}

// ended waits for a job's end.
func (n node) ended(id string) api.JobResult {
	n.t.Helper()
	return harness.Decode[api.JobResult](n.t, n.get(fmt.Sprint(jobs, id, "/result?wait=", harness.Patience.Seconds())), 200)
}

func (n node) send(message string) string {
	n.t.Helper()
	return harness.Decode[api.InboxReceipt](n.t, n.do("POST", "/.agent/inbox", message), 200).ID
}

// respond returns the response's id.
func (n node) respond(id, body string) string {
	n.t.Helper()
	return harness.Decode[api.InboxResponseRecord](n.t,
		n.do("POST", "/.agent/inbox/"+id+"/respond", `{"body":`+quote(body)+`}`), 201).ID
}

func (n node) status() api.Status {
	n.t.Helper()
	return harness.Decode[api.Status](n.t, n.get("/v1/bridge/status"), 200)
}

// command runs the switchboard command on the node's data folder.
func (n node) command(args ...string) (output string, err error) {
	printed, err := n.Command(append(args, "--data-dir", n.DataDir)...).CombinedOutput()
	return string(printed), err
}

// succeed requires that a command does, and returns all that it printed.
func (n node) succeed(args ...string) string {
	n.t.Helper()
	output, err := n.command(args...)
	require.NoError(n.t, err, output)
	return output
}

// fail requires that a command does, with some words in what it says.
func (n node) fail(words string, args ...string) {
	n.t.Helper()
	output, err := n.command(args...)
	require.Error(n.t, err, output)
	require.Contains(n.t, output, words)
}

// requireUnavailable checks that each half refuses new work, and says when to try again.
func (n node) requireUnavailable() {
	n.t.Helper()
	for path, body := range map[string]string{
		completions: ask("Refused", inBackground), "/.agent/inbox": letter("Refused"),
	} {
		reply := n.do("POST", path, body)
		reply.Refused(n.t, 503, "database_unavailable")
		assert.NotEmpty(n.t, reply.Header.Get("Retry-After"))
	}
}
