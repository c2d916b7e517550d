//go:build integration

package install_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/gittest"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/mailtest"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/models/modelstest"
)

// lastRelease is the commit from which users upgrade.
const lastRelease = "327e8bb"

func checkOutLastRelease(t *testing.T) string {
	shared.OnlyLong(t)
	dir := t.TempDir()
	run(t, dir, nil, "git", "clone", "--quiet", "file://"+filepath.Clean(shared.Root()), ".")
	run(t, dir, nil, "git", "checkout", "--quiet", lastRelease)
	return dir
}

func TestTheCommandsInTheLastReleasesDocsRun(t *testing.T) {
	t.Parallel()
	old := checkOutLastRelease(t)
	model := fakemodel.New(t, func(request *fakemodel.Request) fakemodel.Reply {
		if strings.HasSuffix(request.Last().Text(), "List the files here.") {
			return fakemodel.Shell("ls")
		}
		return fakemodel.Say(answer)
	})
	claude, codex := harness.Profile(model.CLI("claude")), harness.Profile(model.CLI("codex"))
	s := harness.Start(t, harness.Config{"profiles": harness.Config{"default": codex, "claude": claude, "codex": codex}})
	dir := t.TempDir()
	programs := filepath.Join(dir, "bin")
	require.NoError(t, os.Mkdir(programs, 0o700))
	require.NoError(t, os.Symlink(filepath.Join(shared.Root(), "tools", "bin", "jq"), filepath.Join(programs, "jq")))
	require.NoError(t, os.Symlink(s.Binary, filepath.Join(programs, "switchboard")))
	commands := func(page string) []string { return harness.BlocksIn(t, old, page, "sh") }

	for _, page := range []struct{ name, shows string }{
		{"README.md", answer},
		{"docs/completions.md", "data: [DONE]"},
		{"docs/jobs.md", "paused\nqueued\ncanceled\nqueued\nrunning\nsucceeded\n"},
		{"docs/workflows.md", answer},
		{"docs/audit.md", `"status": "succeeded"`},
		{"docs/access.md", `{"revoked":true}`},
		{"docs/inbox.md", "It left today.\n"},
		{"docs/inbox-classifier.md", `"action": "billing"`},
		{"docs/senders.md", `"status": "routed"`},
	} {
		if page.name == "docs/senders.md" {
			call(t, s, "PUT", "/v1/inbox/settings", `{"registration":{"enabled":true}}`)
		}
		shell := exec.Command("bash", "-euo", "pipefail", "-c",
			commands("docs/completions.md")[0]+strings.Join(commands(page.name), ""))
		shell.Dir, shell.Env = dir, []string{
			"PATH=" + programs + ":/usr/bin:/bin", "TMPDIR=" + t.TempDir(), "SITE=" + s.URL, "SWITCHBOARD_URL=" + s.URL,
			"SWITCHBOARD_TOKEN=" + s.OwnerToken,
		}
		output, err := shell.CombinedOutput()
		require.NoError(t, err, "%s: %s", page.name, output)
		assert.Contains(t, string(output), page.shows, page.name)
	}
}

// call does not hold the answer to today's contract, since it may come from the last release.
func call(t *testing.T, s *harness.Server, method, path, body string, headers ...string) gjson.Result {
	t.Helper()
	response, err := http.DefaultClient.Do(s.Request(t.Context(), s.OwnerToken, method, path, body, headers...))
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Less(t, response.StatusCode, 300, "%s %s: %s", method, path, text)
	return gjson.ParseBytes(text)
}

// busySite is a server whose model, mail server and callback endpoint all have trouble until it is upgraded.
type busySite struct {
	*harness.Server
	t                                  *testing.T
	upgraded, quotaIsReset, calledBack atomic.Bool
	slowCalls                          atomic.Int32
	model                              *fakemodel.Model
	mail                               *mailtest.SMTP
	callbackURL                        string
	repository                         string
}

func newBusySite(t *testing.T, binary, database string) *busySite {
	s := &busySite{t: t, mail: mailtest.StartSMTP(t), repository: gittest.New(t)}
	s.model = fakemodel.New(t, s.reply)
	s.mail.SetHooks(mailtest.Hooks{Content: func(raw string) error {
		if !s.upgraded.Load() && strings.Contains(raw, "Unmailed") {
			return mailtest.Refusal(451, "Try again later.")
		}
		return nil
	}})
	callbacks := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if s.calledBack.Store(s.upgraded.Load()); !s.calledBack.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(callbacks.Close)
	s.callbackURL = callbacks.URL

	inRepository := harness.Config{"workspace": s.repository, "allow": []string{"Bash(echo:*)"}}
	s.Server = harness.New(t, harness.Config{
		"database": database, "node": "first", "secret_key": strings.Repeat("k", 32),
		"profiles": harness.Config{
			"default": harness.Profile(s.model.CLI("claude"), inRepository), "codex": harness.Profile(s.model.CLI("codex")),
		},
		"inbox": harness.Config{
			"callbacks": harness.Config{"allow_networks": []string{"127.0.0.0/8"}},
			"smtp":      harness.Config{"url": "smtp://" + s.mail.Address, "from": "inbox@example.com"},
		},
	})
	s.Binary = binary
	s.Restart()
	return s
}

func (s *busySite) reply(request *fakemodel.Request) fakemodel.Reply {
	switch last := request.Last().Text(); {
	case strings.HasSuffix(last, "Spend the quota.") && !s.quotaIsReset.Load():
		return fakemodel.Exhausted(time.Now().Add(time.Hour))
	case s.upgraded.Load():
		return fakemodel.Say("Done.")
	case strings.HasSuffix(last, "Write a file."):
		return fakemodel.Shell("echo kept > new.txt")
	case strings.HasSuffix(last, "Take your time."), len(request.Last().Results) > 0:
		s.slowCalls.Add(1)
		return fakemodel.Reply{Hold: fakemodel.Forever}
	default:
		return fakemodel.Say(answer)
	}
}

func (s *busySite) call(method, path, body string, headers ...string) gjson.Result {
	s.t.Helper()
	return call(s.t, s.Server, method, path, body, headers...)
}

func (s *busySite) await(path, field, value string) {
	s.t.Helper()
	harness.Eventually(s.t, fmt.Sprint(field, " of ", path, " is ", value), func() bool {
		return s.call("GET", path, "").Get(field).String() == value
	})
}

func (s *busySite) awaitSlowCalls(count int32) {
	harness.Eventually(s.t, "the model is at work", func() bool { return s.slowCalls.Load() >= count })
}

// submit returns the path of a new background job.
func (s *busySite) submit(profile, options, prompt string) string {
	return "/v1/bridge/jobs/" + s.call("POST", "/v1/chat/completions", fmt.Sprintf(
		`{"model":"bridge/%s","bridge":{"background":true%s},"messages":[{"role":"user","content":%q}]}`,
		profile, options, prompt), "Idempotency-Key", strings.ReplaceAll(prompt, " ", "-")).Get("id").Str
}

// send returns the path of a new message, which is stored even if it could not be mailed.
func (s *busySite) send(action, subject string) string {
	response, err := http.DefaultClient.Do(s.Request(s.t.Context(), s.OwnerToken, "POST", "/.agent/inbox", fmt.Sprintf(
		`{"from":{"agent":"a","callback_url":%q},"action":%q,"subject":%q}`, s.callbackURL, action, subject)))
	require.NoError(s.t, err)
	require.NoError(s.t, response.Body.Close())
	newest := s.call("GET", "/v1/inbox/messages", "").Get("messages.0")
	require.Equal(s.t, subject, newest.Get("subject").Str)
	return "/.agent/inbox/" + newest.Get("id").Str
}

func TestWorkUnderWayCarriesOnAfterAnUpgrade(t *testing.T) {
	t.Parallel()
	old := checkOutLastRelease(t)
	run(t, old, nil, "go", "build", "-o", "switchboard", "./cmd/switchboard")
	for _, name := range []string{"sqlite", "postgres"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database := ""
			if name == "postgres" {
				database = modelstest.PostgresURL(t)
			}
			upgrade(t, newBusySite(t, filepath.Join(old, "switchboard"), database))
		})
	}
}

func upgrade(t *testing.T, s *busySite) {
	checkout := gittest.State(t, s.repository)
	paused := s.submit("default", `,"execution":"agent","worktree":true`, "Write a file.")
	s.awaitSlowCalls(1)
	s.call("POST", paused+"/pause", "")
	s.await(paused, "status", "paused")
	held := s.submit("codex", "", "Spend the quota.")
	s.await(held, "status", "paused")
	s.call("PUT", "/v1/bridge/admin/templates/t", `{"id":"t","inputs":[],"steps":[{"id":"a","prompt":"Begin."},`+
		`{"id":"b","prompt":"Take your time."},{"id":"c","prompt":"After {{steps.a}} and {{steps.b}}"}]}`)
	workflow := "/v1/bridge/workflow-runs/" + s.call("POST", "/v1/bridge/workflow-runs", `{"templateId":"t","inputs":{}}`).Get("id").Str
	s.awaitSlowCalls(2)

	s.call("PUT", "/v1/inbox/actions/billing", `{"description":"Invoices","email":"billing@example.com"}`)
	s.call("PUT", "/v1/inbox/actions/hours", `{"description":"Hours","email":"desk@example.com","handler":{"profile":"default"}}`)
	drafted := s.send("hours", "When are you open?")
	s.await("/v1/inbox/drafts?status=waiting", "drafts.#", "1")
	mailed := s.send("billing", "Charged twice")
	replyTo := s.mail.AwaitReplyAddress(t, "Charged twice")
	s.call("POST", s.send("billing", "Answered")+"/respond", `{"body":"Refunded."}`)
	s.send("billing", "Unmailed")
	s.await("/v1/inbox/deliveries?status=pending", "deliveries.#", "2")
	s.call("POST", "/v1/bridge/admin/pause", "")
	queued := s.submit("default", "", "Wait your turn.")
	token := s.call("POST", "/v1/bridge/admin/tokens", `{"id":"editor","profiles":["default"],"scopes":["read"]}`).Get("token").Str

	s.Stop()
	s.upgraded.Store(true)
	var err error
	s.Binary, err = os.Executable()
	require.NoError(t, err)
	s.Restart()

	assert.Equal(t, 200, s.Do(token, "GET", "/v1/models", "").Status)
	assert.Equal(t, queued, s.submit("default", "", "Wait your turn."), "its key still finds it")
	s.await("/v1/inbox/deliveries?status=pending", "deliveries.#", "0")
	assert.True(t, s.calledBack.Load())
	s.mail.AwaitReplyAddress(t, "Unmailed")
	s.call("POST", "/v1/inbox/mail", "From: billing@example.com\r\nTo: "+replyTo+"\r\nSubject: Re\r\n\r\nSorry.\r\n",
		"Content-Type", "message/rfc822")
	s.await(mailed, "response.body", "Sorry.")
	s.call("POST", "/v1/inbox/drafts/"+s.call("GET", "/v1/inbox/drafts?status=waiting", "").Get("drafts.0.id").Str+"/approve", "{}")
	s.await(drafted, "response.body", answer)

	s.call("POST", "/v1/bridge/admin/resume", "")
	s.await(held, "waiting.reason", "quota")
	assert.Len(t, s.call("GET", "/v1/bridge/status", "").Get("scheduler.gates").Array(), 1)
	s.quotaIsReset.Store(true)
	s.call("POST", "/v1/bridge/admin/resume", `{"openGates":true}`)
	s.call("POST", paused+"/resume", "")
	for _, path := range []string{paused, held, queued, workflow} {
		s.await(path, "status", "succeeded")
	}
	assert.True(t, slices.ContainsFunc(s.model.Requests(), func(r *fakemodel.Request) bool {
		return strings.HasSuffix(r.Last().Text(), "After "+answer+" and Done.")
	}), "the last step has the results from before and after")
	assert.Equal(t, "kept", gittest.Shell(t, s.repository, "git show "+s.call("GET", paused, "").Get("branch").Str+":new.txt"))
	assert.Equal(t, checkout, gittest.State(t, s.repository))
	assert.Positive(t, s.call("GET", "/v1/bridge/usage?principal=inbox", "").Get("total.outputTokens").Int(),
		"the old draft is in the usage")
}
