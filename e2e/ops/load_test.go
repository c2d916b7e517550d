package ops_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// promises are what servers have acknowledged, each by its id and with its unique text.
type promises struct {
	queued, answered, messages map[string]string
	// responses give the message's id.
	responses map[string]string
}

func (p promises) least() int {
	return min(len(p.queued), len(p.answered), len(p.messages), len(p.responses))
}

// load is callers of every kind, who go on through any failure, and the world in which their work has effects.
type load struct {
	*world
	t      *testing.T
	model  *fakemodel.Model
	serial atomic.Int64

	mu   sync.Mutex
	made promises
}

func newLoad(t *testing.T) *load {
	type texts = map[string]string
	return &load{t: t, world: newWorld(t), model: fakemodel.New(t, echo), made: promises{texts{}, texts{}, texts{}, texts{}}}
}

// soFar is what has been acknowledged by now.
func (l *load) soFar() promises {
	l.mu.Lock()
	defer l.mu.Unlock()
	return promises{
		maps.Clone(l.made.queued), maps.Clone(l.made.answered), maps.Clone(l.made.messages), maps.Clone(l.made.responses),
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
			len(now.responses)-len(before.responses)) >= count
	})
}

// caller sends each request to any node.
type caller struct {
	ctx           context.Context
	client        *http.Client
	urls          []string
	owner, sender string
}

// run goes on until stop. The nodes may end and start meanwhile.
func (l *load) run(nodes ...node) (stop func()) {
	ctx, cancel := context.WithCancel(l.t.Context())
	c := caller{
		ctx: ctx, client: nodes[0].HTTP(), owner: nodes[0].OwnerToken, sender: nodes[0].Token("shop", api.ScopeInboxSend),
	}
	c.client.Timeout = 5 * time.Second // after which a stalled node's caller tries another
	for _, n := range nodes {
		c.urls = append(c.urls, n.URL)
	}
	var running sync.WaitGroup
	for _, step := range []func(caller, string){l.complete, l.submit, l.correspond, l.correspond} {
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

// submit then makes a waiting call, so that the queue grows no faster than it is served.
func (l *load) submit(c caller, text string) {
	if id := c.post(c.owner, completions, ask(text, inBackground), text); id != "" {
		l.note(l.made.queued, id, text)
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
	subjects, responses := map[string]string{}, map[string]string{}
	for _, line := range n.export(n.OwnerToken, "/v1/inbox/export/messages") {
		m := line.Message.Message
		require.NotContains(n.t, subjects, m.Subject, "a repeated request made a second message")
		require.LessOrEqual(n.t, len(line.Message.Responses), 1, "a repeated request made a second response")
		subjects[m.Subject] = m.ID
		for _, r := range line.Message.Responses {
			responses[r.ID] = m.ID
		}
	}
	for id, text := range p.messages {
		require.Equal(n.t, id, subjects[text])
	}
	require.Subset(n.t, responses, p.responses)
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
	asked, started, interrupted := map[string]int{}, map[string]int{}, 0
	for _, request := range l.model.Requests() {
		asked[request.Last().Text()]++
		assert.Equal(l.t, 1, asked[request.Last().Text()], "the model was asked %s", request.Last().Text())
	}
	for _, line := range n.export(n.OwnerToken, "/v1/bridge/export/jobs") {
		switch {
		case line.Job != nil && line.Job.Status == api.JobStatusInterrupted:
			interrupted++
		case line.Job == nil && line.Audit.Type == "job.running":
			started[line.Audit.JobID]++
			assert.Equal(l.t, 1, started[line.Audit.JobID], "starts of %s", line.Audit.JobID)
		}
	}
	require.GreaterOrEqual(l.t, len(started), len(made.answered)+len(made.queued))
	l.t.Logf("acknowledged: %d answers, %d background jobs, %d messages, %d responses; %d jobs were interrupted",
		len(made.answered), len(made.queued), len(made.messages), len(made.responses), interrupted)
}
