//go:build integration

package ops_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/models/modelstest"
)

func TestAMigratedDatabaseGivesTheSameAnswersAndGoesOn(t *testing.T) {
	t.Parallel()
	w, model, url := newWorld(t), fakemodel.New(t, echo), modelstest.PostgresURL(t)
	n := start(t, model, onSQLite, w.config(), config{"node": "first"})
	paths := append(n.fillWithSample(w), "/v1/inbox/stats")
	want := n.answers(paths)
	n.fail("already using", "migrate", "--to", url, "--config", "config.yaml")
	n.Stop()
	output := n.succeed("migrate", "--to", url, "--config", "config.yaml")
	assert.Regexp(t, `(?s)100%.*inbox_messages +5\n`, output)
	assert.NotContains(t, output, modelstest.Password)
	n.fail("already has rows", "migrate", "--to", url, "--config", "config.yaml")

	n.fail("has moved to the PostgreSQL database", "migrate", "--to", modelstest.PostgresURL(t), "--config", "config.yaml")
	n.requireSQLiteRefused()

	// A folder that an earlier release migrated has no mark, and gets it at its next start.
	require.NoError(t, os.Remove(filepath.Join(n.DataDir, "moved-to-postgres")))
	n.Config["database"] = url
	n.Restart()
	for path, got := range n.answers(paths) {
		// An agent's job now names the node that has its session.
		assert.Equal(t, string(want[path]), strings.ReplaceAll(string(got), `"node":"first",`, ""), path)
	}

	n.must("POST", "/v1/bridge/admin/resume", "")
	for _, job := range harness.Decode[api.JobList](t, n.get("/v1/bridge/jobs"), 200).Jobs {
		require.Equal(t, api.JobStatusSucceeded, n.ended(job.ID).Status)
		if job.Prompt == "run a command" {
			n.must("POST", jobs+job.ID+"/messages", `{"text":"And then?"}`)
			assert.Equal(t, new("Echo: And then?"), n.ended(job.ID).Result)
			assert.True(t, model.Last().Contains("run a command"), "the session goes on")
		}
	}
	assert.Contains(t, string(want["/v1/bridge/jobs"]), n.run(ask(awkward, waiting), "Idempotency-Key", "sample"))
	n.Token("new", api.ScopeRead)
	message := n.send(letter("Fresh"))
	assert.Contains(t, n.get("/v1/inbox/messages?q=fresh").Body, message)
	stranger := newNode(t, nil)
	stranger.Env = append(stranger.Env, "SWITCHBOARD_DATABASE="+url)
	stranger.fail("secret key", "serve", "--listen", "127.0.0.1:0")
	stranger.fail("secret key", "doctor")
	n.Stop()
	n.requireSQLiteRefused()
}

// requireSQLiteRefused runs commands without the config file that names PostgreSQL.
func (n node) requireSQLiteRefused() {
	n.t.Helper()
	for _, command := range [][]string{{"serve", "--listen", "127.0.0.1:0"}, {"backup", "backup.tar.gz"}} {
		output, err := n.command(command...)
		require.Error(n.t, err)
		assert.Contains(n.t, output, "has moved to the PostgreSQL database")
		assert.NotContains(n.t, output, modelstest.Password)
	}
}

func TestAMoveThatWasCutShortGivesNoEmptyServerAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	n, url := start(t, nil, onSQLite), modelstest.PostgresURL(t)
	message := n.send(letter("Kept"))
	n.Stop()
	migrate := []string{"migrate", "--to", url, "--config", "config.yaml"}
	n.succeed(migrate...)
	// A move that is killed leaves its mark in the folder, and no rows.
	execute(t, url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")

	n.Env = append(n.Env, "SWITCHBOARD_DATABASE="+url)
	n.fail("run `switchboard migrate` again", "serve", "--listen", "127.0.0.1:0", "--config", "config.yaml")
	n.fail("run `switchboard migrate` again", "doctor", "--config", "config.yaml")
	n.succeed(migrate...)
	n.Restart()
	n.must("GET", messages+message, "")
}

func TestWhatWasUnderWayIsTakenUpAfterAMigration(t *testing.T) {
	t.Parallel()
	w, model, url := newWorld(t), fakemodel.New(t, echo), modelstest.PostgresURL(t)
	n := startProcess(t, model, onSQLite, w.config())
	job := n.run(ask("hold", inBackground))
	model.Await(0)
	w.callbackStatus.Store(http.StatusServiceUnavailable)
	message := n.send(w.letter("Call me"))
	response := n.respond(message, "Calling.")
	harness.Eventually(t, "a try has failed", func() bool {
		return strings.Contains(n.get(messages+message).Body, `"http_status":503`)
	})
	n.Kill()
	w.callbackStatus.Store(http.StatusOK)

	n.fail("postgres://", "migrate", "--to", "other.db")
	n.succeed("migrate", "--to", url, "--config", "config.yaml")
	n.Config["database"] = url
	n.Restart()
	assert.Equal(t, api.JobStatusInterrupted, n.job(job).Status)
	harness.Eventually(t, "the callback arrives", func() bool { return w.arrived(response) })
}

func init() { databases = append(databases, "postgres") }
