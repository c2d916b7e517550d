//go:build integration

package bridge_test

import (
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// slowRenewal makes the vendor take longer over a renewal than either CLI waits by itself when it is asked to stop.
// The channel is closed once a refresh token has been spent.
func slowRenewal(model *fakemodel.Model) <-chan struct{} {
	spent := make(chan struct{})
	signal := sync.OnceFunc(func() { close(spent) })
	model.OnRenewal = func() {
		signal()
		time.Sleep(4 * time.Second)
	}
	return spent
}

func TestTheSignInSurvivesEveryWayInWhichACLIIsEnded(t *testing.T) {
	t.Parallel()
	ways := map[string]func(b bridge, job string){
		"cancel":  func(b bridge, job string) { b.post(jobs+"/"+job+"/cancel", "{}") },
		"stop":    func(b bridge, _ string) { b.Stop() },
		"kill -9": func(b bridge, _ string) { b.Kill() },
	}
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		for name, end := range ways {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				model := fakemodel.New(t, fakemodel.Always(holding))
				spent := slowRenewal(model)
				cli := model.FirstParty(worker)
				b := serve(t, harness.Config{"default": harness.Profile(cli)}, harness.Config{"shutdown_grace": "100ms"})
				harness.Eventually(t, "the banner is whole", func() bool { return b.pasted() != "" })
				model.SignIn(cli, time.Now().Add(-time.Minute))

				job := b.submit(ask("Hi", asAgent()))
				awaitClosed(t, "the refresh token is spent", spent)
				started := harness.Descendants(t, b.PID())
				end(b, job)
				harness.Eventually(t, "the new token is saved", cli.HasSavedRenewal)
				b.Stop()
				for _, pid := range started {
					awaitGone(t, pid)
				}
			})
		}
	})
}

func TestListingModelsLetsARenewalFinish(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("ok")))
		slowRenewal(model)
		cli := model.FirstParty(worker)
		// Codex then runs in a home of links, through which it must save.
		plant(t, filepath.Join(cli.Env["HOME"], ".codex/AGENTS.md"), "PRIVATE")
		b := serve(t, harness.Config{"default": harness.Profile(cli)})
		harness.Eventually(t, "the banner is whole", func() bool { return b.pasted() != "" })
		model.SignIn(cli, time.Now().Add(-time.Minute))
		require.Equal(t, 200, b.get("/v1/models").Status)
		harness.Eventually(t, "the new token is saved", cli.HasSavedRenewal)
	})
}

func TestCancellingACallLetsAWarmCodexFinishItsRenewal(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(holding))
	spent := slowRenewal(model)
	cli := model.FirstParty("codex")
	// Codex renews a token in its last five minutes.
	due := time.Now().Add(5 * time.Second)
	model.SignIn(cli, due.Add(5*time.Minute))
	b := serve(t, harness.Config{"default": harness.Profile(cli, harness.Config{"spares": 1})})
	time.Sleep(time.Until(due))

	job := b.submit(ask("Hi", inBackground))
	awaitClosed(t, "the refresh token is spent", spent)
	b.post(jobs+"/"+job+"/cancel", "{}")
	b.Stop()
	assert.True(t, cli.HasSavedRenewal())
}

func TestCallsGoWhereTheUsersClaudeCodeGoes(t *testing.T) {
	t.Parallel()
	vendor := fakemodel.New(t, fakemodel.Always(fakemodel.Say("vendor")))
	company := fakemodel.New(t, fakemodel.Always(fakemodel.Say("gateway")))
	cli, team := vendor.FirstParty("claude"), vendor.FirstParty("claude")
	team.Env["ANTHROPIC_API_KEY"], team.Env["CLAUDE_CONFIG_DIR"] = "team-key", cli.Env["CLAUDE_CONFIG_DIR"]
	b := serve(t, harness.Config{
		"default": harness.Profile(cli, harness.Config{"spares": 1}), "team": harness.Profile(team),
	})
	settings := filepath.Join(cli.Env["CLAUDE_CONFIG_DIR"], "settings.json")
	agentSays := func(more ...object) string {
		return *b.ended(b.submit(ask("Hi", more...)), api.JobStatusSucceeded).Result
	}
	assert.Equal(t, "vendor", b.say(ask("Hi")))

	plant(t, settings, "\ufeff"+harness.JSON(object{"env": object{
		"ANTHROPIC_BASE_URL": company.URL, "ANTHROPIC_AUTH_TOKEN": "company-token", "API_TIMEOUT_MS": 600000,
	}}))
	assert.Equal(t, "gateway", b.say(ask("Hi")))
	assert.Equal(t, "Bearer company-token", company.Last().Header.Get("Authorization"))
	assert.Equal(t, "gateway", agentSays(asAgent(object{"readOnly": true})))

	// A profile with a key of its own is not sent to the user's provider.
	assert.Equal(t, "vendor", b.say(ask("Hi", object{"model": "team"})))
	assert.Equal(t, "vendor", agentSays(asAgent(), object{"model": "team"}))
	assert.Equal(t, "team-key", vendor.Last().Header.Get("X-Api-Key"))
	assert.Empty(t, vendor.Last().Header.Get("Authorization"))

	plant(t, settings, harness.JSON(object{"env": object{"ANTHROPIC_BASE_URL": b.URL, "ANTHROPIC_API_KEY": b.OwnerToken}}))
	assert.Equal(t, "vendor", b.say(ask("A CLI that is Switchboard's client is not followed.")))
}

func TestAKeyHelperAloneIsEnough(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Say("ok")))
	cli := model.FirstParty("claude").SignedOut()
	plant(t, filepath.Join(cli.Env["CLAUDE_CONFIG_DIR"], "settings.json"), `{"apiKeyHelper": "echo helpers-key"}`)
	b := serve(t, harness.Config{"default": harness.Profile(cli)})
	assert.True(t, b.status().Readiness.Ready)
	assert.Equal(t, "ok", b.say(ask("Hi", onModel("haiku"), object{"max_tokens": 50})))
	assert.Equal(t, "helpers-key", model.Last().Header.Get("X-Api-Key"))
}
