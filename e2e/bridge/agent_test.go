package bridge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// sleeper is a command that leaves a process behind in a session of its own, with that process's id in a file.
const sleeper = `setsid sh -c 'echo $$ > pid.tmp; cat pid.tmp > pid; exec sleep 600' & sleep 600`

func awaitSleeper(t *testing.T, dir string) (pid int) {
	harness.Eventually(t, "the agent's command runs", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return pid
}

func awaitGone(t *testing.T, pid int) {
	harness.Eventually(t, fmt.Sprint("process ", pid, " has ended"), func() bool {
		state, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/stat"))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(state), ") Z ")
	})
}

func TestAGracefulStopPausesBackgroundWorkUntilTheNextStart(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Sequence(holding, holding, fakemodel.Say("Done.")))
	b.Config["shutdown_grace"] = "500ms"
	b.Restart()
	id := b.submit(ask("Long task.", asAgent()))
	model.Await(0)
	call := b.Open(b.OwnerToken, "POST", completions, ask("Hi", streamed))
	events := b.Open(b.OwnerToken, "GET", "/v1/bridge/events", "")

	assert.JSONEq(t, `{"stopping":true}`, b.post("/v1/bridge/admin/stop", "{}").Body)
	events.Rest()
	rest := call.Rest()
	assert.Contains(t, rest[len(rest)-2].Data, "server_stopping")
	require.NoError(t, b.Wait())

	b.Restart()
	assert.Equal(t, "Done.", *b.ended(id, api.JobStatusSucceeded).Result)
	assert.Equal(t, []api.JobStatus{api.JobStatusPaused, api.JobStatusSucceeded}, b.attempts(id))
	b.ended(call.Header.Get(jobHeader), api.JobStatusCanceled)
}

func TestWhoMayRunAnAgentAndWhere(t *testing.T) {
	t.Parallel()
	dir := harness.Workspace(t)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "inside"), 0o700))
	require.NoError(t, os.Symlink(t.TempDir(), filepath.Join(dir, "link")))
	b := serveHere(t, harness.Config{
		"default": harness.Config{}, "team": harness.Config{"workspace": dir, "agent_access": "principals"},
	})
	b.post("/v1/bridge/admin/pause", "")
	token := b.Token("staff", api.ScopeRead, api.ScopeSubmit)
	in := func(folder string) harness.Reply {
		return b.Do(token, "POST", completions, ask("Hi", object{"model": "bridge/team"}, asAgent(object{"folder": folder})))
	}

	b.Do(token, "POST", completions, ask("Hi", asAgent())).Refused(t, 403, "profile_forbidden")
	b.Do(token, "POST", completions, ask("Hi", forHost)).Refused(t, 403, "profile_forbidden")
	assert.Equal(t, filepath.Join(dir, "inside"), harness.Decode[api.Job](t, in("inside/"), 202).Folder)
	for _, folder := range []string{"..", "/", "link", "inside/../..", "absent"} {
		in(folder).Refused(t, 400, "invalid_folder")
	}

	narrow := harness.Decode[api.IssuedToken](t,
		b.post("/v1/bridge/admin/tokens", `{"id":"n","profiles":["team"],"scopes":["read","submit"]}`), 200).Token
	b.Do(narrow, "POST", completions, ask("Hi", inBackground)).Refused(t, 403, "profile_forbidden")
	listed := b.Do(narrow, "GET", "/v1/models", "").Body
	assert.Contains(t, listed, "bridge/team")
	assert.NotContains(t, listed, "bridge/default")
	assert.Zero(t, harness.Decode[api.Status](t, b.Do(narrow, "GET", "/v1/bridge/status", ""), 200).Configuration)
}

func TestCancellingDropsTheFollowUpsThatWereWaiting(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	b.post("/v1/bridge/admin/pause", "")
	id := b.submit(ask("Hi", asAgent()))
	b.post(jobs+"/"+id+"/messages", `{"text":"Then delete it all."}`)
	require.Contains(t, harness.JSON(b.job(id)), "delete it all")
	b.control(id, "cancel", 200)
	b.post(jobs+"/"+id+"/messages", `{"text":"Only look."}`)
	assert.NotContains(t, harness.JSON(b.job(id)), "delete it all")
}

func TestAConversationHasALimit(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	b.post("/v1/bridge/admin/pause", "")
	followUp := func(id, text string) harness.Reply {
		return b.post(jobs+"/"+id+"/messages", harness.JSON(object{"text": text}))
	}

	many := b.submit(ask("Hi", asAgent()))
	for range 63 {
		require.Equal(t, 202, followUp(many, "More").Status)
	}
	followUp(many, "More").Refused(t, 413, "conversation_limit")

	long := b.submit(ask(strings.Repeat("雪", 100_000), asAgent()))
	require.Equal(t, 202, followUp(long, strings.Repeat("雪", 100_000)).Status)
	followUp(long, "x").Refused(t, 413, "conversation_limit")
}
