package ops_test

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// promises are what servers have acknowledged, each by its id and with its unique text.
type promises struct {
	queued, answered, messages map[string]string
	// responses give the message's id.
	responses map[string]string
	// notes give the id of their message, which has a file.
	notes map[string]string
}

func (p promises) least() int {
	return min(len(p.queued), len(p.answered), len(p.messages), len(p.responses), len(p.notes))
}

// load is callers of every kind, who go on through any failure, and the world in which their work has effects.
type load struct {
	*world
	t      *testing.T
	model  *fakemodel.Model
	serial atomic.Int64
	// busyURL is a model's server that is always overloaded.
	busyURL string

	mu   sync.Mutex
	made promises
}

func newLoad(t *testing.T) *load {
	type texts = map[string]string
	made := promises{texts{}, texts{}, texts{}, texts{}, texts{}}
	busy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(busy.Close)
	return &load{t: t, world: newWorld(t), model: fakemodel.New(t, echo), busyURL: busy.URL, made: made}
}

func (l *load) config() config {
	settings := l.world.config()
	settings["profiles"] = config{
		"default": harness.Profile(l.model.CLI(fakemodel.ScriptedWorker)),
		"busy":    config{"worker": "openai", "base_url": l.busyURL, "model": "m", "fallback": []string{"default"}},
	}
	return settings
}

// soFar is what has been acknowledged by now.
func (l *load) soFar() promises {
	l.mu.Lock()
	defer l.mu.Unlock()
	return promises{
		maps.Clone(l.made.queued), maps.Clone(l.made.answered), maps.Clone(l.made.messages), maps.Clone(l.made.responses),
		maps.Clone(l.made.notes),
	}
}

func (l *load) note(kind map[string]string, id, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	kind[id] = text
}

// awaitMore returns once there are so many more promises of every kind.
func (l *load) awaitMore(count int) {
	l.t.Helper()
	before := l.soFar()
	harness.Eventually(l.t, "the load has got further", func() bool {
		now := l.soFar()
		return min(len(now.queued)-len(before.queued), len(now.answered)-len(before.answered),
			len(now.responses)-len(before.responses), len(now.notes)-len(before.notes)) >= count
	})
}

const hookSecret = "the secret of the load's hook"

// caller sends each request to any node.
type caller struct {
	ctx                     context.Context
	client                  *http.Client
	urls                    []string
	owner, sender, budgeted string
}

// run goes on until stop. The nodes may end and start meanwhile.
func (l *load) run(nodes ...node) (stop func()) {
	ctx, cancel := context.WithCancel(l.t.Context())
	c := caller{
		ctx: ctx, client: nodes[0].HTTP(), owner: nodes[0].OwnerToken, sender: nodes[0].Token("shop", api.ScopeInboxSend),
	}
	c.budgeted = harness.Decode[api.IssuedToken](l.t, nodes[0].do("POST", "/v1/bridge/admin/tokens", `{"id":"budgeted",`+
		`"scopes":["read","submit"],"profiles":["busy","default"],"budget":{"calls":1000000,"per":"month"}}`), 200).Token
	c.client.Timeout = 5 * time.Second // after which a stalled node's caller tries another
	for _, n := range nodes {
		c.urls = append(c.urls, n.URL)
	}
	nodes[0].must("PUT", "/v1/inbox/hooks/load", `{"action":"general","signature":"github","secret":"`+hookSecret+`"}`)
	var running sync.WaitGroup
	// After a kill, a repeated message waits 20 seconds for its mail to be taken over. The load goes on beside it.
	briefly := func(step func(caller, string)) func(caller, string) {
		return func(c caller, text string) {
			waiting, done := context.WithTimeout(ctx, time.Second)
			running.Go(func() {
				defer done()
				step(c, text)
			})
			<-waiting.Done()
		}
	}
	for _, step := range []func(caller, string){l.complete, l.submit, briefly(l.correspond), briefly(l.workTheQueue)} {
		running.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
				step(c, fmt.Sprintf("work-%d-unique", l.serial.Add(1)))
			}
		})
	}
	stop = func() {
		cancel()
		running.Wait()
	}
	l.t.Cleanup(stop)
	return stop
}

// post repeats a request under its key until some node answers, and returns the id of what it made, if it did.
func (c caller) post(token, path, body, key string) (id string) {
	for ; c.ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		request, _ := http.NewRequestWithContext(c.ctx, http.MethodPost, c.urls[rand.N(len(c.urls))]+path,
			strings.NewReader(body))
		request.Header = http.Header{
			"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Idempotency-Key": {key},
		}
		if token == "" { // a hook's delivery
			mac := hmac.New(sha256.New, []byte(hookSecret))
			mac.Write([]byte(body))
			request.Header = http.Header{
				"X-Github-Event": {"issues"}, "X-Github-Delivery": {key},
				"X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", mac.Sum(nil))},
			}
		}
		response, err := c.client.Do(request)
		if err != nil {
			continue
		}
		text, _ := io.ReadAll(response.Body) // the contract's check has read it whole
		response.Body.Close()
		var made struct{ ID string }
		if response.StatusCode >= 300 || json.Unmarshal(text, &made) != nil {
			return ""
		}
		return strings.TrimPrefix(made.ID, "chatcmpl-")
	}
	return ""
}

func (l *load) complete(c caller, text string) {
	if id := c.post(c.owner, completions, ask(text, waiting), text); id != "" {
		l.note(l.made.answered, id, text)
	}
}

// submit queues a job, and one that falls back and draws on a budget. It then makes a waiting call, so that the
// queue grows no faster than it is served.
func (l *load) submit(c caller, text string) {
	if id := c.post(c.owner, completions, ask(text, inBackground), text); id != "" {
		l.note(l.made.queued, id, text)
	}
	request := strings.Replace(ask("fallback-"+text, inBackground), `"default"`, `"bridge/busy"`, 1)
	if id := c.post(c.budgeted, completions, request, text); id != "" {
		l.note(l.made.queued, id, "fallback-"+text)
	}
	l.complete(c, "after-"+text)
}

func (l *load) correspond(c caller, text string) {
	message := c.post(c.sender, "/.agent/inbox", l.letter(text), text)
	if message == "" {
		return
	}
	l.note(l.made.messages, message, text)
	if id := c.post(c.owner, "/.agent/inbox/"+message+"/respond", `{"body":"Done."}`, text); id != "" {
		l.note(l.made.responses, id, message)
	}
}

// fileFor is stored in two writes, between which a server may die.
func fileFor(text string) []byte { return bytes.Repeat([]byte(text), 300_000/len(text)) }

// workTheQueue has a hook deliver a message, sends one with a file, and adds a note to that.
func (l *load) workTheQueue(c caller, text string) {
	subject := fmt.Sprintf("work-%d-unique", l.serial.Add(1))
	if id := c.post("", "/.agent/hooks/load", `{"issue":{"title":"`+subject+`"}}`, subject); id != "" {
		l.note(l.made.messages, id, subject)
	}
	message := c.post(c.sender, "/.agent/inbox", harness.JSON(api.InboxSendRequest{
		From: api.InboxFrom{Agent: "test"}, Subject: text, Attachments: []api.InboxFile{{Name: "a", Data: fileFor(text)}},
	}), text)
	if message == "" {
		return
	}
	l.note(l.made.messages, message, text)
	if id := c.post(c.owner, messages+message+"/notes", `{"text":"Seen."}`, text); id != "" {
		l.note(l.made.notes, id, message)
	}
}

// requireKept checks that a node has everything that was promised. A background job may have been interrupted.
func (p promises) requireKept(n node) {
	n.t.Helper()
	require.Positive(n.t, p.least(), "the load did too little to prove anything")
	for id, text := range p.answered {
		require.Equal(n.t, new("Echo: "+text), n.job(id).Result, id)
	}
	for id, text := range p.queued {
		if result := n.ended(id); result.Status != api.JobStatusInterrupted {
			require.Equal(n.t, new("Echo: "+text), result.Result, "%+v", result)
		}
	}
	p.requireMessagesKept(n)
}

func (p promises) requireMessagesKept(n node) {
	n.t.Helper()
	subjects, responses, notes := map[string]string{}, map[string]string{}, map[string]string{}
	files := map[string][sha256.Size]byte{}
	for _, line := range n.export(n.OwnerToken, "/v1/inbox/export/messages") {
		if file := line.Attachment; file != nil {
			require.NotContains(n.t, files, file.MessageID, "a repeated request attached a second file")
			files[file.MessageID] = sha256.Sum256(file.Data)
			continue
		}
		m := line.Message.Message
		require.NotContains(n.t, subjects, m.Subject, "a repeated request made a second message")
		require.LessOrEqual(n.t, len(line.Message.Responses), 1, "a repeated request made a second response")
		subjects[m.Subject] = m.ID
		for _, r := range line.Message.Responses {
			responses[r.ID] = m.ID
		}
		require.LessOrEqual(n.t, len(line.Message.Notes), 1, "a repeated request made a second note")
		for _, note := range line.Message.Notes {
			notes[note.ID] = m.ID
		}
	}
	for id, text := range p.messages {
		require.Equal(n.t, id, subjects[text])
	}
	require.Subset(n.t, responses, p.responses)
	require.Subset(n.t, notes, p.notes)
	for _, id := range p.notes {
		require.Equal(n.t, sha256.Sum256(fileFor(p.messages[id])), files[id], "the file of %s", id)
	}
}

// requireDone checks, once the load has stopped, that all was kept and delivered, and that no job ran twice.
func (l *load) requireDone(n node) {
	l.t.Helper()
	made := l.soFar()
	made.requireKept(n)
	harness.Eventually(l.t, "no job or delivery is left", func() bool {
		status := n.status()
		return status.ActiveJobs+status.QueuedJobs == 0 &&
			!strings.Contains(n.get("/v1/inbox/deliveries?status=pending").Body, "dlv_")
	})
	for _, text := range made.messages {
		require.True(l.t, l.arrived(text), "the mail of %s", text)
	}
	for id := range made.responses {
		require.True(l.t, l.arrived(id), "the callback of %s", id)
	}
	asked := map[string]int{}
	for _, request := range l.model.Requests() {
		asked[request.Last().Text()]++
		assert.Equal(l.t, 1, asked[request.Last().Text()], "the model was asked %s", request.Last().Text())
	}
	started, budgeted, interrupted := map[[2]string]int{}, int64(0), 0
	for _, line := range n.export(n.OwnerToken, "/v1/bridge/export/jobs") {
		switch job := line.Job; {
		case job == nil && line.Audit.Type == "job.running":
			where := [2]string{line.Audit.JobID, line.Audit.Data.Profile}
			started[where]++
			assert.Equal(l.t, 1, started[where], "starts of %s", where)
		case job != nil && job.Status == api.JobStatusInterrupted:
			interrupted++
		}
		if line.Job != nil && line.Job.Principal == "budgeted" {
			budgeted++
		}
	}
	require.Positive(l.t, budgeted)
	assert.Equal(l.t, int64(len(started)), harness.Decode[api.UsageReport](l.t, n.get("/v1/bridge/usage"), 200).Total.Calls)
	tokens := n.get("/v1/bridge/admin/tokens").Body
	assert.Equal(l.t, budgeted, gjson.Get(tokens, `tokens.#(id=="budgeted").spent.calls`).Int(), tokens)
	require.GreaterOrEqual(l.t, len(started), len(made.answered)+len(made.queued))
	l.t.Logf("acknowledged: %d answers, %d background jobs, %d messages, %d responses; %d jobs were interrupted",
		len(made.answered), len(made.queued), len(made.messages), len(made.responses), interrupted)
}
