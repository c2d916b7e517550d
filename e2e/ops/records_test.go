package ops_test

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// export requires a whole export, and returns all but its last line.
func (n node) export(token, path string) (lines []api.ExportLine) {
	n.t.Helper()
	reply := n.Do(token, "GET", path, "")
	require.Equal(n.t, 200, reply.Status, reply.Body)
	for line := range strings.Lines(reply.Body) {
		lines = append(lines, harness.DecodeAs[api.ExportLine](n.t, "ExportLine", line))
	}
	require.Equal(n.t, api.ExportLine{Complete: true}, lines[len(lines)-1])
	return lines[:len(lines)-1]
}

func TestJobsAreExportedWithTheirAudit(t *testing.T) {
	t.Parallel()
	n := start(t, fakemodel.New(t, echo))
	ids := []string{n.run(askForTool)}
	n.must("POST", "/v1/bridge/admin/pause", "")
	for i := range 60 {
		ids = append(ids, n.run(ask(fmt.Sprint("line\n", i), inBackground)))
	}

	lines := n.export(n.OwnerToken, "/v1/bridge/export/jobs")
	var exported []string
	var audit []api.AuditEntry
	for _, line := range lines {
		if line.Job != nil {
			exported = append(exported, line.Job.ID)
		} else if line.Audit.JobID == ids[0] {
			audit = append(audit, *line.Audit)
		}
	}
	assert.Equal(t, ids, exported)
	assert.Equal(t, harness.Decode[api.AuditPage](t, n.get(jobs+ids[0]+"/audit?includePayloads=true"), 200).Entries, audit)
	assert.Contains(t, string(lines[0].Request), `"weigh"`)
	assert.Contains(t, string(lines[0].Answer), "seven")

	assert.Empty(t, n.export(n.Token("other", api.ScopeRead), "/v1/bridge/export/jobs"))
	assert.Empty(t, n.export(n.OwnerToken, "/v1/bridge/export/jobs?until=2020-01-01T00:00:00Z"))
}

func TestMessagesAreExportedWithTheirHistory(t *testing.T) {
	t.Parallel()
	n := start(t, nil)
	var ids []string
	for i := range 60 {
		ids = append(ids, n.send(letter(fmt.Sprint("Order ", i))))
	}
	n.respond(ids[59], "Done.")

	lines := n.export(n.OwnerToken, "/v1/inbox/export/messages")
	require.Len(t, lines, 60)
	for i, line := range lines {
		require.Equal(t, ids[i], line.Message.Message.ID)
	}
	assert.Equal(t, "Done.", *lines[59].Message.Responses[0].Body)
	at := func(i int) string {
		return url.QueryEscape(lines[i].Message.Message.ReceivedAt.In(time.FixedZone("east", 3600)).Format(time.RFC3339Nano))
	}
	assert.Equal(t, lines[3:58], n.export(n.OwnerToken, "/v1/inbox/export/messages?since="+at(3)+"&until="+at(58)))
}

func TestWhatIsDeletedIsGoneFromTheAPIAndTheFile(t *testing.T) {
	t.Parallel()
	n := start(t, fakemodel.New(t, echo))
	n.must("PUT", "/v1/inbox/actions/hours",
		`{"description":"Opening hours","email":"a@example.com","handler":{"profile":"default"}}`)
	n.must("PUT", "/v1/bridge/admin/templates/t",
		`{"id":"t","description":"One step","inputs":["x"],"steps":[{"id":"a","profile":"default","prompt":"{{input.x}}"}]}`)
	kept, job := n.run(ask("Kept Text", waiting)), n.run(ask("Private Prompt", waiting), "Idempotency-Key", "k")
	run := harness.Decode[api.WorkflowRun](t,
		n.do("POST", "/v1/bridge/workflow-runs", `{"templateId":"t","inputs":{"x":"Private Input"}}`), 202).ID
	n.must("GET", "/v1/bridge/workflow-runs/"+run+"?wait=90", "")
	message := n.send(`{"from":{"agent":"test"},"action":"hours","body":"Private Letter"}`)
	harness.Eventually(t, "the draft waits", func() bool {
		return strings.Contains(n.get("/v1/inbox/drafts?status=waiting").Body, message)
	})
	n.respond(message, "Private Response")
	require.Contains(t, n.get("/v1/inbox/messages?q=private").Body, message)
	held := n.run(ask("hold", inBackground))
	n.do("DELETE", jobs+held, "").Refused(t, 409, "not_ended")

	for _, path := range []string{jobs + job, "/v1/bridge/workflow-runs/" + run, messages + message} {
		n.must("DELETE", path, "")
		n.get(path).Refused(t, 404, "not_found")
		n.do("DELETE", path, "").Refused(t, 404, "not_found")
	}
	assert.NotContains(t, n.get("/v1/inbox/messages?q=private").Body, message)
	assert.NotContains(t, n.get("/v1/bridge/export/jobs").Body, "Private")
	assert.Equal(t, "Echo: Kept Text", *n.job(kept).Result)
	events := n.Open(n.OwnerToken, "GET", "/v1/bridge/events", "", "Last-Event-ID", "0")
	for event := ""; !strings.Contains(event, held); event = events.Event().Data {
		assert.NotContains(t, event, "Private")
	}
	n.run(ask("Another request", waiting), "Idempotency-Key", "k")

	n.Stop()
	if n.Database == "" {
		file, err := os.ReadFile(filepath.Join(n.DataDir, "switchboard.db"))
		require.NoError(t, err)
		assert.Positive(t, strings.Count(string(file), "Kept Text"))
		assert.Zero(t, strings.Count(strings.ToLower(string(file)), "private"))
	}
}

// filesHold reports whether any file of the node's database has a word in it.
func (n node) filesHold(word string) bool {
	for _, name := range []string{"switchboard.db", "switchboard.db-wal"} {
		content, _ := os.ReadFile(filepath.Join(n.DataDir, name)) // a server that has stopped leaves no log
		if bytes.Contains(content, []byte(word)) {
			return true
		}
	}
	return false
}

func TestADeletedWordLeavesTheIndexTheLogAndBackups(t *testing.T) {
	t.Parallel()
	// The index stores a word without the start that it shares with the one before it, so its end is looked for.
	const password, itsEnd = "zq7hunter2horsebattery", "hunter2horsebattery"
	n, backup := start(t, nil, onSQLite, keyInFolder), filepath.Join(t.TempDir(), "backup")
	private := n.send(letter("My password is " + password))
	for i := range 3 {
		n.send(letter(fmt.Sprint("Order ", i)))
		require.Contains(t, n.get("/v1/inbox/messages?q="+password).Body, private)
	}
	require.True(t, n.filesHold(itsEnd))
	n.must("DELETE", messages+private, "")
	n.succeed("backup", backup)

	restored := newNode(t, nil, onSQLite, keyInFolder)
	restored.succeed("restore", backup)
	assert.False(t, restored.filesHold(itsEnd))
	harness.Eventually(t, "the word has been erased", func() bool {
		n.Clock.Advance(time.Minute)
		return !n.filesHold(itsEnd)
	})
	assert.Len(t, harness.Decode[api.InboxMessageList](t, n.get("/v1/inbox/messages?q=order"), 200).Messages, 3)
}

func TestMetricsCountWhatHappened(t *testing.T) {
	t.Parallel()
	n := start(t, fakemodel.New(t, echo))
	n.run(ask("Hi", waiting))
	n.must("POST", "/v1/bridge/admin/pause", "")
	n.run(ask("Hi", inBackground))
	n.do("MADEUP", "/made-up", "")

	scraped := n.Do(n.Token("prometheus", api.ScopeMetrics), "GET", "/metrics", "").Body
	parser := expfmt.NewTextParser(model.LegacyValidation)
	_, err := parser.TextToMetricFamilies(strings.NewReader(scraped))
	require.NoError(t, err)
	for _, line := range []string{
		`switchboard_request_seconds_count{route="POST /v1/chat/completions",status="202"} 1`,
		`switchboard_request_seconds_count{route="",status="404"} 1`,
		`switchboard_job_seconds_count{execution="inference",profile="default",status="succeeded"} 1`,
		`switchboard_jobs{status="queued"} 1`, `switchboard_inbox_deliveries{status="failed"} 0`,
		`switchboard_database_up 1`,
	} {
		assert.Contains(t, scraped, line+"\n")
	}
	assert.Regexp(t, `(?m)^switchboard_database_commits_total [1-9]`, scraped)
	n.Do(n.Token("reader", api.ScopeRead), "GET", "/metrics", "").Refused(t, 403, "missing_scope")
}
