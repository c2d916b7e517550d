package contract_test

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/impl/platform/encoder/encodertest"
)

// world is a server, and the means to make the things that operations act on.
type world struct {
	*harness.Server
	t        *testing.T
	endpoint string
	// worked is the id of an agent job that has used a tool.
	worked string
}

func newWorld(t *testing.T) *world {
	endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		assert.Equal(t, http.MethodPost, r.Method,
			"only callbacks may go to a URL in a request, and nothing is fetched from one")
	}))
	t.Cleanup(endpoint.Close)
	hub := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(hub.Close)
	cli := fakemodel.New(t, func(request *fakemodel.Request) fakemodel.Reply {
		if strings.HasSuffix(request.Last().Text(), "Use a tool.") {
			return fakemodel.Shell("ls")
		}
		if strings.HasSuffix(request.Last().Text(), "Ask for something.") {
			return fakemodel.ShellOutsideSandbox("true")
		}
		return fakemodel.Say("{}")
	}).CLI(fakemodel.ScriptedWorker)
	cli.Command = filepath.Join(t.TempDir(), cli.Command) // attaching looks for the program, though nothing runs it
	require.NoError(t, os.WriteFile(cli.Command, nil, 0o700))
	profile, unlimited := harness.Profile(cli, harness.WorkingIn(t, cli, t.TempDir())), 1<<30
	return &world{t: t, endpoint: endpoint.URL, Server: harness.Serve(t, harness.Config{
		// The contract's examples name the first three.
		"profiles": harness.Config{
			"default": profile, "claude": profile, "codex": profile, "scratch": harness.Profile(cli),
		},
		"requests_per_minute": unlimited, "anonymous_requests_per_minute": unlimited, "queue_limit": unlimited,
		"encoder": harness.Config{"hub": hub.URL},
		"log":     harness.Config{"level": "warn"},
		"inbox": harness.Config{
			"requests_per_minute": unlimited, "callbacks": harness.Config{"allow_networks": []string{"127.0.0.1"}},
		},
	})}
}

// do makes a request as the owner, which must succeed.
func (w *world) do(method, path string, body any) gjson.Result {
	w.t.Helper()
	text, literal := body.(string)
	if !literal {
		text = encode(body)
	}
	reply := w.Do(w.OwnerToken, method, path, text)
	require.Less(w.t, reply.Status, http.StatusMultipleChoices, "%s %s: %s", method, path, reply.Body)
	return gjson.Parse(reply.Body)
}

func (w *world) get(path string) gjson.Result { return w.do(http.MethodGet, path, "") }

func (w *world) post(path string, body any) gjson.Result { return w.do(http.MethodPost, path, body) }

// after returns the id of a job or run, once each of some controls has been applied to it.
func (w *world) after(id, collection string, controls ...string) string {
	for _, control := range controls {
		w.post("/v1/bridge/"+collection+"/"+id+"/"+control, "")
	}
	return id
}

func (w *world) submit(execution, prompt string) string {
	return w.post("/v1/chat/completions", object{
		"model": "default", "messages": []object{{"role": "user", "content": prompt}},
		"bridge": object{"execution": execution, "background": true},
	}).Get("id").Str
}

// hold keeps jobs in the queue, where they cost nothing.
func (w *world) hold() { w.post("/v1/bridge/admin/pause", "") }

func (w *world) release() { w.post("/v1/bridge/admin/resume", "") }

func (w *world) job(controls ...string) string {
	w.hold()
	return w.after(w.submit("agent", "Wait."), "jobs", controls...)
}

func (w *world) workedJob() string {
	if w.worked == "" {
		w.release()
		w.worked = w.submit("agent", "Use a tool.")
		// The long run has hundreds of generated jobs ahead of it, which may take more than one wait.
		status := http.StatusAccepted
		for status == http.StatusAccepted {
			status = w.Do(w.OwnerToken, http.MethodGet, "/v1/bridge/jobs/"+w.worked+"/result?wait=60", "").Status
		}
		require.Equal(w.t, http.StatusOK, status)
	}
	return w.worked
}

// repository returns a clean one, and lets the queue run.
func (w *world) repository() string {
	w.release()
	dir := gittest.New(w.t)
	gittest.Shell(w.t, dir, "git commit -qam Ready")
	return dir
}

// branched returns an ended job that has a branch.
func (w *world) branched() string {
	dir := w.repository()
	id := w.post("/v1/bridge/jobs", object{"prompt": "Use a tool.", "profile": "scratch", "folder": dir, "worktree": true}).
		Get("id").Str
	w.get("/v1/bridge/jobs/" + id + "/result?wait=90")
	return id
}

// approval returns a request that waits.
func (w *world) approval() (id string) {
	if id = w.get("/v1/bridge/approvals?status=waiting").Get("approvals.0.id").Str; id != "" {
		return id
	}
	w.release()
	w.post("/v1/bridge/jobs", object{"prompt": "Ask for something.", "profile": "scratch", "approvals": "ask"})
	harness.Eventually(w.t, "an agent asks", func() bool {
		id = w.get("/v1/bridge/approvals?status=waiting").Get("approvals.0.id").Str
		return id != ""
	})
	return id
}

func (w *world) template() string {
	w.hold()
	w.do(http.MethodPut, "/v1/bridge/admin/templates/fix",
		`{"id": "fix", "inputs": ["task"], "steps": [{"id": "one", "prompt": "{{input.task}}"}]}`)
	return "fix"
}

func (w *world) run(controls ...string) string {
	id := w.post("/v1/bridge/workflow-runs", object{"templateId": w.template(), "inputs": object{"task": "Wait."}}).
		Get("id").Str
	return w.after(id, "workflow-runs", controls...)
}

func (w *world) response(background bool) string {
	return w.post("/v1/responses", object{"model": "default", "input": "Hello", "background": background}).Get("id").Str
}

// claimRequest is for a new channel job, by a new host.
func (w *world) claimRequest() object {
	w.post("/v1/bridge/hosts/heartbeat", object{"id": "first"})
	job := w.submit("channel", "Look.")
	w.post("/v1/bridge/hosts/heartbeat", object{"id": job})
	return object{"hostId": job, "jobId": job}
}

func (w *world) claimed(controls ...string) object {
	attempt := w.post("/v1/bridge/channel/claim", w.claimRequest()).Get("attempt")
	w.after(attempt.Get("jobId").Str, "jobs", controls...)
	return object{"hostId": attempt.Get("owner").Str, "attemptId": attempt.Get("id").Str, "fence": attempt.Get("fence").Str}
}

func (w *world) action(name string, handler object) string {
	w.do(http.MethodPut, "/v1/inbox/actions/"+name, object{
		"description": "Invoices", "email": "billing@example.com", "handler": handler,
	})
	return name
}

func (w *world) message(action string) string {
	from := object{"agent": "shop", "callback_url": w.endpoint}
	return w.post("/.agent/inbox", object{"from": from, "action": action, "subject": "Charged twice"}).Get("id").Str
}

func (w *world) plainMessage() string { return w.message(w.action("billing", object{})) }

// await returns the id of the first thing that a query finds in a message's detail.
func (w *world) await(message, query string) (id string) {
	harness.Eventually(w.t, query, func() bool {
		id = w.get("/v1/inbox/messages/" + message).Get(query + ".id").Str
		return id != ""
	})
	return id
}

func (w *world) answer() string {
	id := w.plainMessage()
	w.post("/.agent/inbox/"+id+"/respond", object{"body": "It is refunded.", "responded_by": "owner"})
	return w.get("/v1/inbox/messages/" + id).Get("responses.0.id").Str
}

// installEncoder first waits for any download to fail, since that holds the lock.
func (w *world) installEncoder() {
	harness.Eventually(w.t, "no download runs", func() bool { return !w.get("/v1/encoder").Get("download").Exists() })
	if w.get("/v1/encoder").Get("status").Str != "ready" {
		source, err := encoder.FindSource(encodertest.Write(w.t))
		require.NoError(w.t, err)
		require.NoError(w.t, encoder.Installer{DataDir: w.DataDir}.Pull(w.t.Context(), source, func(int64) {}))
	}
}

func (w *world) draft() string {
	return w.await(w.message(w.action("drafted", object{"profile": "default"})), `drafts.#(status=="waiting")`)
}

func (w *world) delivery() string {
	message := w.plainMessage()
	w.post("/.agent/inbox/"+message+"/respond", object{"body": "Done."})
	return w.await(message, `deliveries.#(status=="delivered")`)
}

// mail is a reply to a new message.
func (w *world) mail(from string) string {
	to := w.get("/v1/inbox/messages/" + w.plainMessage() + "/mail").Get("reply_to").Str
	return "From: " + from + "\r\nTo: " + to +
		"\r\nSubject: Re: Charged twice\r\nContent-Type: text/plain; charset=utf-8\r\n\r\nIt is refunded.\r\n"
}

func (w *world) sender() string {
	id := rand.Text()
	w.Token(id, "inbox:send")
	return id
}

// hook points a request at an incoming webhook, and returns its secret.
func (w *world) hook(r *request) string {
	r.parameters["name"] = "github"
	return w.do(http.MethodPut, "/v1/inbox/hooks/github", `{"action": "general", "signature": "github"}`).Get("secret").Str
}
