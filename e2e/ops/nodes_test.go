//go:build integration

package ops_test

import (
	"fmt"
	"os"
	"path/filepath"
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
	"github.com/switchboard/switchboard/models/modelstest"
)

// startNodes starts one node for each config, all at once on an empty database. They are named a, b, c.
func startNodes(t *testing.T, model *fakemodel.Model, each ...config) (nodes []node) {
	t.Helper()
	url := modelstest.PostgresURL(t)
	for i, own := range each {
		n := newNode(t, model, config{"database": url, "node": string(rune('a' + i))}, own)
		n.Clock = nil // each is a process, which a test may kill or stall
		nodes = append(nodes, n)
	}
	var starting sync.WaitGroup
	for _, n := range nodes {
		starting.Go(n.Restart)
	}
	if starting.Wait(); t.Failed() {
		t.FailNow()
	}
	return nodes
}

// hold starts a job that never ends by itself, and returns it with its request to the model. A free node takes its own jobs.
func (n node) hold(model *fakemodel.Model, name string) (job string, request *fakemodel.Request) {
	n.t.Helper()
	job = n.run(ask("hold "+name, inBackground))
	harness.Eventually(n.t, "the model is asked", func() bool {
		for _, request = range model.Requests() {
			if request.Last().Text() == "hold "+name {
				return true
			}
		}
		return false
	})
	require.Equal(n.t, n.Config["node"], n.job(job).Node)
	return job, request
}

func requireAborted(t *testing.T, request *fakemodel.Request) {
	t.Helper()
	select {
	case <-request.Aborted():
	case <-time.After(harness.Patience):
		require.FailNow(t, "the worker is still at work")
	}
}

// eventReader reads the events of one database through any of its nodes.
type eventReader struct{ read []string }

// catchUp reads from where it left off to the newest event that the node has now.
func (r *eventReader) catchUp(n node) {
	n.t.Helper()
	stream := n.Open(n.OwnerToken, "GET", eventsPath, "", "Last-Event-ID", strconv.Itoa(len(r.read)))
	defer stream.Close()
	for newest := int(n.status().EventCursor); len(r.read) < newest; {
		event := stream.Event()
		r.read = append(r.read, event.Data)
		require.Equal(n.t, strconv.Itoa(len(r.read)), event.ID)
	}
}

func TestThreeNodesLoseNothingWhenOneDiesAndAnotherStalls(t *testing.T) {
	t.Parallel()
	l := newLoad(t)
	nodes := startNodes(t, l.model, l.config(), l.config(), l.config())
	dying, stalling, sound := nodes[0], nodes[1], nodes[2]
	killedJob, killedRequest := dying.hold(l.model, "until the kill")
	stalledJob, stalledRequest := stalling.hold(l.model, "until the stall")
	var reader eventReader
	stop := l.run(nodes...)
	for _, n := range nodes {
		l.awaitMore(3)
		reader.catchUp(n)
	}

	dying.Kill()
	wake := stalling.Stall()
	requireAborted(t, killedRequest)
	for job, name := range map[string]string{killedJob: "node a", stalledJob: "node b"} {
		result := sound.ended(job)
		require.Equal(t, api.JobStatusInterrupted, result.Status)
		assert.Contains(t, *result.Error, name)
		reader.catchUp(sound)
	}
	l.awaitMore(1)

	wake()
	requireAborted(t, stalledRequest)
	reader.catchUp(stalling)
	dying.Restart()
	l.awaitMore(3)
	stop()
	for _, n := range nodes {
		assert.Equal(t, n.Config["node"], n.job(n.run(ask(fmt.Sprint("Is ", n.Config["node"], " back?"), waiting))).Node)
	}
	l.requireDone(sound)
	assert.Equal(t, api.JobStatusInterrupted, stalling.job(stalledJob).Status, "the node that woke may not write its result")

	var afterwards eventReader
	reader.catchUp(dying)
	afterwards.catchUp(sound)
	assert.Equal(t, afterwards.read, reader.read)
	for job := range l.soFar().answered {
		assert.Contains(t, strings.Join(reader.read, ""), job)
	}
}

func TestWhatIsDoneOnOneNodeTakesEffectOnAnother(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, echo)
	nodes := startNodes(t, model, nil, nil)
	a, b := nodes[0], nodes[1]
	assert.Equal(t, 200, b.Do(a.OwnerToken, "GET", "/v1/me", "").Status, "an owner's token works on every node")

	inboxEvents := b.Open(b.OwnerToken, "GET", "/v1/inbox/events", "")
	withFile := a.send(letterWith([]byte("\x00\xff")))
	assert.Contains(t, inboxEvents.Event().Data, withFile)
	assert.Equal(t, "\x00\xff", b.fileOf(withFile))

	events := b.Open(b.OwnerToken, "GET", eventsPath, "")
	job, request := a.hold(model, "until the cancel")
	assert.Contains(t, events.Event().Data, job)
	b.must("POST", jobs+job+"/cancel", "")
	assert.Equal(t, api.JobStatusCanceled, b.ended(job).Status)
	requireAborted(t, request)

	token := a.Token("reader", api.ScopeRead)
	stream := b.Open(token, "GET", eventsPath, "")
	a.must("POST", "/v1/bridge/admin/tokens/revoke", `{"id":"reader"}`)
	stream.Rest()
	b.Do(token, "GET", "/v1/me", "").Refused(t, 401, "invalid_token")

	message := b.send(letter("Hello"))
	a.must("PUT", "/v1/inbox/actions/hours", `{"description":"Opening hours","email":"a@example.com"}`)
	harness.Eventually(t, "b has the action", func() bool {
		return strings.Contains(b.get("/.well-known/agent.json").Body, "Opening hours")
	})
	polled := make(chan harness.Reply, 1)
	go func() {
		defer close(polled)
		polled <- b.get("/.agent/inbox/" + message + "?wait=90")
	}()
	b.get("/.agent/inbox/" + message + "?wait=1") // by its end the other is waiting too
	response := a.respond(message, "Hello to you.")
	assert.Contains(t, (<-polled).Body, response)

	host, task := a.Token("laptop", api.ScopeHost), a.run(ask("Tidy up", `{"background":true,"execution":"channel"}`))
	require.Equal(t, 200, a.Do(host, "POST", "/v1/bridge/hosts/heartbeat", `{"id":"laptop"}`).Status)
	attempt := harness.Decode[api.Claim](t,
		b.Do(host, "POST", "/v1/bridge/channel/claim", `{"hostId":"laptop","jobId":"`+task+`"}`), 200).Attempt
	a.Do(host, "POST", "/v1/bridge/channel/complete",
		fmt.Sprintf(`{"hostId":"laptop","attemptId":%q,"fence":%q,"result":"Tidy."}`, attempt.ID, attempt.Fence))
	assert.Equal(t, new("Tidy."), b.ended(task).Result)
}

func TestADepartedNodesOwnerTokenIsRevokedForGood(t *testing.T) {
	t.Parallel()
	nodes := startNodes(t, nil, nil, nil, nil)
	a, b, departed := nodes[0], nodes[1], nodes[2]
	const revoke = "/v1/bridge/admin/tokens/revoke"
	old := departed.OwnerToken
	departed.Stop()
	streams := []*harness.Stream{a.Open(old, "GET", eventsPath, ""), b.Open(old, "GET", eventsPath, "")}
	assert.Contains(t, a.succeed("tokens", "list"), "owner on c")

	a.do("POST", revoke, `{"id":"owner","node":"a"}`).Refused(t, 400, "invalid_request")
	a.do("POST", revoke, `{"id":"editor","node":"c"}`).Refused(t, 400, "invalid_request")
	a.do("POST", revoke, `{"id":"owner","node":"d"}`).Refused(t, 404, "not_found")
	a.succeed("tokens", "revoke", "owner", "--node", "c")
	for _, stream := range streams {
		stream.Rest()
	}
	departed.Restart()
	for _, n := range nodes {
		n.Do(old, "GET", "/v1/me", "").Refused(t, 401, "invalid_token")
		assert.Equal(t, 200, a.Do(n.OwnerToken, "GET", "/v1/me", "").Status)
	}
}

func TestAnOwnerTokenThatIsReplacedUnderANewNameEndsUnlessItIsAnotherNodes(t *testing.T) {
	t.Parallel()
	a := startNodes(t, nil, nil)[0]
	old := a.OwnerToken
	a.Stop()
	require.NoError(t, os.Remove(filepath.Join(a.DataDir, "owner.token")))
	a.Config["node"] = "renamed"
	a.Restart()
	a.Do(old, "GET", "/v1/me", "").Refused(t, 401, "invalid_token")

	copied := newNode(t, nil, config{"database": a.Config["database"], "node": "copy"})
	require.NoError(t, os.Mkdir(copied.DataDir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(copied.DataDir, "node"), []byte(harness.FileText(t, a.DataDir, "node")), 0o600))
	copied.Restart()
	assert.Equal(t, 200, copied.Do(a.OwnerToken, "GET", "/v1/me", "").Status)
}

func TestANodeWhoseNameIsTakenIsNotReady(t *testing.T) {
	t.Parallel()
	first := startNodes(t, nil, nil)[0]
	second := start(t, nil, config{"database": first.Config["database"], "node": "a"})
	harness.Eventually(t, "the first is not ready", func() bool { return strings.Contains(first.get("/readyz").Body, "same name") })
	second.must("GET", "/readyz", "")
}

func TestAQuotaThatOneNodeMeetsHoldsOnTheOthers(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Exhausted(time.Now().Add(time.Hour))))
	oneAccount := config{"profiles": config{"default": harness.Profile(model.CLI(fakemodel.ScriptedWorker))}}
	nodes := startNodes(t, nil, oneAccount, oneAccount)
	nodes[0].do("POST", completions, ask("Hi", waiting)).Refused(t, 429, "quota_exhausted")
	asked := len(model.Requests())
	nodes[1].do("POST", completions, ask("Hi", waiting)).Refused(t, 429, "quota_exhausted")
	assert.Len(t, model.Requests(), asked)
}

func TestAJobGoesToANodeWithRoomAndAFollowUpToItsSession(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, echo)
	nodes := startNodes(t, model, config{"concurrency": 1}, nil)
	a, b := nodes[0], nodes[1]
	held, _ := a.hold(model, "the only slot")
	job := a.run(ask("Remember seven", asAgent))
	require.Equal(t, api.JobStatusSucceeded, a.ended(job).Status)
	assert.Equal(t, "b", a.job(job).Node)

	a.must("POST", jobs+held+"/cancel", "")
	a.ended(held)
	a.must("POST", jobs+job+"/messages", `{"text":"Which number?"}`)
	assert.Equal(t, new("Echo: Which number?"), a.ended(job).Result)
	assert.Equal(t, "b", a.job(job).Node)
	assert.True(t, model.Last().Contains("Remember seven"))

	b.Stop()
	assert.Contains(t, a.do("POST", jobs+job+"/messages", `{"text":"Again?"}`).
		Refused(t, 409, "node_gone").Message, "node b")
}

func TestARunIsNotResumedWhileTheNodeOfItsStepIsGone(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, echo)
	nodes := startNodes(t, model, nil, nil)
	a, b := nodes[0], nodes[1]
	b.must("PUT", "/v1/bridge/admin/templates/t", `{"id":"t","steps":[{"id":"a","prompt":"hold on"}]}`)
	const runs = "/v1/bridge/workflow-runs"
	run := harness.Decode[api.WorkflowRun](t, b.do("POST", runs, `{"templateId":"t","inputs":{}}`), 202)
	path := runs + "/" + run.ID
	model.Await(0)
	b.must("POST", path+"/pause", "")
	harness.Eventually(t, "the run is paused", func() bool {
		run = harness.Decode[api.WorkflowRun](t, b.get(path), 200)
		return run.Status == api.JobStatusPaused
	})
	if b.job(run.JobIds[0]).Node == "a" {
		a, b = b, a
	}

	b.Stop()
	a.do("POST", path+"/resume", "").Refused(t, 409, "node_gone")
	assert.True(t, harness.Decode[api.WorkflowRun](t, a.get(path), 200).PauseRequested, "the refusal changes nothing")
	b.Restart()
	a.must("POST", path+"/resume", "")
	model.Await(1)
}

func TestAnOutageOfTheDatabaseGives503sAndThenPasses(t *testing.T) {
	t.Parallel()
	database, l := modelstest.StartPostgres(t), newLoad(t)
	n := start(t, l.model, l.config(), config{"database": database.NewDatabase(t)})
	stop := l.run(n)
	l.awaitMore(3)

	database.Stop()
	n.requireUnavailable()
	n.get("/v1/bridge/jobs").Refused(t, 503, "database_unavailable")
	assert.Equal(t, 503, n.get("/readyz").Status)
	assert.Equal(t, 200, n.get("/healthz").Status)
	assert.Contains(t, n.get("/metrics").Body, "switchboard_database_up 0\n")

	database.Start(t)
	l.awaitMore(3)
	stop()
	l.requireDone(n)
}
