//go:build integration

package bridge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

// onEachPath runs a test on each CLI twice: with a base URL, and on the path that it takes to its own vendor.
func onEachPath(t *testing.T, test func(t *testing.T, newCLI func(*fakemodel.Model) fakemodel.CLI)) {
	t.Helper()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		t.Run("base URL", func(t *testing.T) {
			t.Parallel()
			test(t, func(model *fakemodel.Model) fakemodel.CLI { return model.CLI(worker) })
		})
		t.Run("first party", func(t *testing.T) {
			t.Parallel()
			test(t, func(model *fakemodel.Model) fakemodel.CLI { return model.FirstParty(worker) })
		})
	})
}

// serveFirstParty starts a server whose default profile has a CLI that believes that it talks to its vendor.
func serveFirstParty(t *testing.T, worker string, script fakemodel.Script) (bridge, *fakemodel.Model) {
	t.Helper()
	model := fakemodel.New(t, script)
	return serve(t, harness.Config{"default": harness.Profile(model.FirstParty(worker))}), model
}

func TestWithNoConfigTheCLIsOnPathAreFound(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("unused")))
	s := harness.New(t, nil)
	s.Env = append(s.Env, "PATH="+filepath.Dir(model.CLI("claude").Command))
	for _, name := range []string{"HTTPS_PROXY", "HTTP_PROXY"} { // the model refuses whatever else a CLI tries to reach
		s.Env = append(s.Env, name+"="+model.URL)
	}
	s.Restart()
	b := bridge{s, t}
	harness.Eventually(t, "the banner is whole", func() bool { return len(b.pasted()) > 0 })
	pinned := gjson.Get(harness.FileText(t, shared.Root(), "tools", "package.json"), "devDependencies").Map()
	assert.Regexp(t, `bridge/default +claude `+pinned["@anthropic-ai/claude-code"].Str+" at", b.Banner())
	assert.Regexp(t, `bridge/codex +codex `+pinned["@openai/codex"].Str+" at", b.Banner())
	assert.Contains(t, b.Banner(), "owner.token")
	assert.Equal(t, []string{"claude", "codex", "default"}, b.status().Profiles)

	s.Env = append(s.Env, "CODEX_HOME="+model.CLI("codex").Env["CODEX_HOME"])
	s.Restart()
	assert.Equal(t, api.WorkerCodex, b.status().Worker, "the default is the CLI that is signed in")
}

func TestFailuresKeepTheirStatus(t *testing.T) {
	t.Parallel()
	onEachPath(t, func(t *testing.T, newCLI func(*fakemodel.Model) fakemodel.CLI) {
		var next atomic.Value
		model := fakemodel.New(t, func(*fakemodel.Request) fakemodel.Reply { return next.Load().(fakemodel.Reply) })
		crash := filepath.Join(t.TempDir(), "crash")
		require.NoError(t,
			os.WriteFile(crash, []byte("#!/bin/sh\n[ \"$1\" = --version ] && echo 99.0.0 && exit\nexit 3\n"), 0o700))
		old := filepath.Join(t.TempDir(), "old")
		require.NoError(t, os.WriteFile(old, []byte("#!/bin/sh\necho 0.1.0\n"), 0o700))
		b := serve(t, harness.Config{
			"default": harness.Profile(newCLI(model)),
			"out":     harness.Profile(newCLI(model).SignedOut()),
			"hung":    harness.Profile(newCLI(model), harness.Config{"stall_timeout": "1s"}),
			"crash":   harness.Profile(newCLI(model), harness.Config{"command": crash}),
			"old":     harness.Profile(newCLI(model), harness.Config{"command": old}),
		})
		invalidPrompt := fakemodel.Refuse(400, "Your prompt was flagged. Please try again with another.")
		invalidPrompt.Error.Code = "invalid_prompt"
		for _, c := range []struct {
			profile string
			reply   fakemodel.Reply
			status  int
			code    string
		}{
			{"default", fakemodel.Overflow(), 400, "context_length_exceeded"},
			{"default", fakemodel.Refuse(500, "down"), 502, "provider_error"},
			{"default", fakemodel.Refuse(429, "slow down"), 429, "provider_rate_limited"},
			{"default", fakemodel.Refuse(400, "odd request"), 400, "provider_rejected"},
			{
				"default", fakemodel.Refuse(400, "Third-party apps now draw from your extra usage"), 400,
				"subscription_refused",
			},
			{"default", fakemodel.Refuse(404, "no such model"), 404, "native_model_not_found"},
			{"default", fakemodel.Reply{Stop: fakemodel.StopRefusal}, 400, "provider_rejected"},
			{"default", fakemodel.Refuse(529, "overloaded"), 502, "provider_error"},
			{"default", invalidPrompt, 400, "provider_rejected"},
			{"bridge/default/claude-opus-typo", fakemodel.Refuse(404, "no such model"), 404, "native_model_not_found"},
			{"out", fakemodel.Say("unused"), 503, "cli_signed_out"},
			{"hung", fakemodel.Reply{Hold: fakemodel.Forever}, 504, "cli_unresponsive"},
			{"crash", fakemodel.Say("unused"), 502, "cli_crashed"},
			{"old", fakemodel.Say("unused"), 503, "cli_too_old"},
		} {
			next.Store(c.reply)
			refusal := b.post(completions, ask("Hi", streamed, object{"model": c.profile})).Refused(t, c.status, c.code)
			assert.Nil(t, b.ended(refusal.JobID, api.JobStatusFailed).Result)
		}

		cut := make(chan struct{})
		next.Store(fakemodel.Reply{Text: []string{"half", " an answer"}, Hold: cut, Cut: true})
		stream := b.Open(b.OwnerToken, "POST", completions, ask("Hi", streamed))
		close(cut)
		events := stream.Rest()
		assert.Equal(t, "provider_error", harness.DecodeAs[api.Error](t, "Error", events[len(events)-2].Data).Error.Code)
		assert.Equal(t, "[DONE]", events[len(events)-1].Data)
		assert.NotContains(t, b.Log(), fakemodel.Key)
	})
}

func TestAnAPIKeyInPlaceOfASubscription(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		model := fakemodel.New(t, fakemodel.Sequence(fakemodel.Say("Hello."), fakemodel.Refuse(429, "slow down")))
		model.NoSocket = true
		cli := model.CLI(worker).SignedOut()
		cli.Env["ANTHROPIC_API_KEY"] = fakemodel.Key
		plant(t, filepath.Join(cli.Env["HOME"], "auth.json"), harness.JSON(object{"OPENAI_API_KEY": fakemodel.Key}))
		b := serve(t, harness.Config{"default": harness.Profile(cli)})
		assert.Equal(t, "Hello.", b.say(ask("Hi")))
		assert.Empty(t, model.Last().ToolNames())
		b.post(completions, ask("Again")).Refused(t, 429, "provider_rate_limited")
	})
}

func TestAnUntrustedCertificateIsNotWaitedOut(t *testing.T) {
	t.Parallel()
	cli := fakemodel.New(t, fakemodel.Always(fakemodel.Say("unused"))).FirstParty("claude")
	delete(cli.Env, "NODE_EXTRA_CA_CERTS")
	b := serve(t, harness.Config{"default": harness.Profile(cli)})
	assert.Contains(t, b.post(completions, ask("Hi")).Refused(t, 502, "cli_error").Message, "certificate")
}

func TestOnlyTheLogQuotesACrashOfTheSharedCodex(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Reply{Hold: fakemodel.Forever}))
	cli, dir := model.CLI("codex"), t.TempDir()
	wrapper := filepath.Join(dir, "codex")
	script := fmt.Sprintf("#!/bin/sh\necho OTHER CALLER >&2\necho $$ > %s/pid\nexec %s \"$@\"\n", dir, cli.Command)
	require.NoError(t, os.WriteFile(wrapper, []byte(script), 0o700))
	b := serve(t, harness.Config{"default": harness.Profile(cli, harness.Config{"command": wrapper})})

	id := b.submit(ask("Hi", inBackground))
	model.Await(0)
	require.NoError(t, syscall.Kill(awaitSleeper(t, dir), syscall.SIGKILL))
	result := b.ended(id, api.JobStatusFailed)
	assert.Equal(t, "cli_crashed", result.ErrorCode)
	assert.NotContains(t, *result.Error, "OTHER CALLER")
	assert.Contains(t, b.Log(), "OTHER CALLER")
}
