package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/models"
)

// yearOfRows is in SQLite's words. It spreads @rows messages and as many jobs, from 100 callers, over the last year.
// Every message says "order"; one in 1,000 is urgent and says "rare"; one in 1,000 of either kind has failed.
const yearOfRows = `
CREATE TEMP TABLE n AS WITH RECURSIVE counted (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM counted WHERE i < @rows)
SELECT i, ms, datetime(ms / 1000, 'unixepoch') || '+00:00' AS at, printf('%08x-%04x-7000-8000-%012x', ms >> 16, ms & 65535, i) AS uuid
FROM (SELECT i, unixepoch() * 1000 - (@rows - i) * 31536000000 / @rows AS ms FROM counted);

INSERT INTO inbox_messages (seq, id, principal, token_id, status, action, method, confidence, job_id, routed_to,
	priority, thread_id, received_at, agent, on_behalf_of, callback_url, subject, auto_reply, body, parameters, metadata)
SELECT i, 'msg_' || i, 'caller' || (i % 100), 1, iif(i % 1000 = 1, 'failed', 'routed'), 'action' || (i / 7 % 20),
	'sender', 1, '', 'a@example.com', iif(i % 1000 = 0, 'urgent', 'normal'), 'thread' || (i / 300), at, 'agent', '', '',
	'Order ' || i, '', 'Please look into order ' || i || iif(i % 1000 = 0, ', a rare case.', '.'), '{}', '{}' FROM n;
INSERT INTO inbox_days (day, action, received, responded, response_ms)
SELECT date(received_at), action, count(*), 0, 0 FROM inbox_messages GROUP BY 1, 2;

INSERT INTO jobs (id, principal, profile, execution, background, status, node, attempt_id, session_id, continues, hold,
	auto_resumes, run_id, step_id, model, request, folder, read_only, branch, writes_in, input_tokens, cached_tokens,
	output_tokens, compactions, error_code, error, created_at, updated_at, prompt, answer)
SELECT uuid, 'caller' || (i % 100), 'profile' || (i % 3), iif(i % 10 = 0, 'agent', 'inference'), false,
	iif(i % 1000 = 1, 'failed', 'succeeded'), '', uuid, '', false, '', 0, '', '', 'model', '', '', false, '', '', 100, 0,
	20, 0, '', '', at, at, 'Question ' || i, CAST('{"text":"Answer"}' AS BLOB) FROM n;
INSERT INTO attempts (id, job_id, fence, host_id, status, created_at, updated_at)
SELECT uuid, uuid, '', '', 'succeeded', at, at FROM n;
INSERT INTO audit_entries (job_id, attempt_id, session_id, type, source, input, output, created_at, data)
SELECT uuid, uuid, '', 'job.succeeded', 'bridge', '', '', at, CAST('{}' AS BLOB) FROM n;
DROP TABLE n`

// startWithRows also reports what the data commands take at that size.
func startWithRows(b *testing.B, rows int) *harness.Server {
	s := harness.New(b, unlimited())
	s.Config["database"] = ""
	s.Restart()
	s.Stop()
	db, err := models.Open(b.Context(), filepath.Join(s.DataDir, "switchboard.db"))
	require.NoError(b, err)
	require.NoError(b, db.Write(b.Context(), func(tx *models.Tx) error {
		return tx.Exec(strings.ReplaceAll(yearOfRows, "@rows", fmt.Sprint(rows))).Error
	}))
	require.NoError(b, db.IndexMessages(b.Context()))
	size, err := db.Size(b.Context())
	require.NoError(b, err)
	require.NoError(b, db.Close())

	timed := func(args ...string) {
		started := time.Now()
		output, err := s.Command(args...).CombinedOutput()
		require.NoError(b, err, "%s", output)
		fmt.Printf("%s of %d MiB: %.1f s\n", args[0], size>>20, time.Since(started).Seconds())
	}
	if s.Database == "" {
		timed("backup", "backup.tar.gz", "--config", "config.yaml", "--data-dir", s.DataDir)
		timed("restore", "backup.tar.gz", "--data-dir", b.TempDir())
	} else {
		timed("migrate", "--to", s.Database, "--config", "config.yaml", "--data-dir", s.DataDir)
		s.Config["database"] = s.Database
	}
	s.Restart()
	return s
}

// staffQueries give a page of the same length at either size.
func staffQueries(b *testing.B, s *harness.Server) []string {
	ago := func(days int) string {
		return time.Now().UTC().Truncate(time.Hour).AddDate(0, 0, -days).Format(time.RFC3339)
	}
	job := harness.Decode[api.JobList](b, s.Do(s.OwnerToken, "GET", "/v1/bridge/jobs?limit=10", ""), 200).Jobs[9].ID
	return strings.Fields(strings.NewReplacer("HALF", ago(180), "MONTH", ago(30), "DAY", ago(1), "JOB", job).Replace(`
		inbox/messages inbox/messages?cursor=5000 inbox/messages?status=failed inbox/messages?priority=urgent
		inbox/messages?action=action3&status=routed
		inbox/messages?sender=caller7&thread_id=thread9 inbox/messages?until=HALF inbox/messages/msg_5000 inbox/stats
		inbox/messages?q=order inbox/messages?q=rare inbox/messages?q=4321 inbox/messages?q=ord* inbox/messages?q=order+rare
		inbox/messages?q=order&status=routed inbox/messages?q=order&cursor=5000
		bridge/jobs?order=desc bridge/jobs?order=desc&status=failed bridge/jobs?order=desc&status=failed,succeeded
		bridge/jobs?principal=caller7&profile=profile1
		bridge/jobs?since=HALF bridge/jobs/JOB bridge/jobs/JOB/audit bridge/status
		bridge/stats?since=DAY&step=3600&count=24 bridge/stats?since=MONTH&step=86400&count=30`))
}

func BenchmarkTenTimesTheRows(b *testing.B) {
	servers := []*harness.Server{startWithRows(b, 100_000), startWithRows(b, 1_000_000)}
	queries := [][]string{staffQueries(b, servers[0]), staffQueries(b, servers[1])}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nmedian ms\t100,000\t1,000,000\tratio\tthe first time\t1,000,000\tratio")
	worst := 0.0
	for q, query := range queries[0] {
		var took [2]timings
		var calls [2]line
		for i, s := range servers {
			calls[i] = dialLine(b, s, s.OwnerToken, "GET", "/v1/"+queries[i][q], "")
		}
		for round := range 2 * pairedRounds {
			started := time.Now()
			require.NoError(b, calls[round%2].call(), query)
			took[round%2] = append(took[round%2], time.Since(started))
		}
		worst = max(worst, took[1].at(0.5)/took[0].at(0.5))
		fmt.Fprint(table, query)
		// The server remembers some answers, so the first time is shown apart.
		for _, ms := range [][2]float64{{took[0].at(0.5), took[1].at(0.5)}, {took[0][:1].at(0), took[1][:1].at(0)}} {
			fmt.Fprintf(table, "\t%.2f\t%.2f\t%.2f", ms[0], ms[1], ms[1]/ms[0])
		}
		fmt.Fprintln(table)
	}
	require.NoError(b, table.Flush())
	b.ReportMetric(worst, "x-worst")
}
