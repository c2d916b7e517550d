package console_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/models"
)

const month = 30 * 24 * time.Hour

// offline changes the database of a server while it is stopped.
func offline(tb testing.TB, s *harness.Server, change func(*models.Tx) error) {
	s.Stop()
	db, err := models.Open(tb.Context(), cmp.Or(s.Database, filepath.Join(s.DataDir, "switchboard.db")))
	require.NoError(tb, err)
	require.NoError(tb, errors.Join(db.Write(tb.Context(), change), db.IndexMessages(tb.Context()), db.Close()))
	s.Restart()
}

func pastJob(number int, made time.Time, took time.Duration) models.Job {
	return models.Job{
		ID: fmt.Sprintf("%s-7000-8000-%012x", models.IDAt(made), number), Principal: "editor", Profile: "default",
		Execution: models.ExecutionInference, Status: models.JobSucceeded, Prompt: "Explain this function.",
		InputTokens: 100, CachedTokens: 40, OutputTokens: 10, CreatedAt: models.Stored(made),
		UpdatedAt: models.Stored(made.Add(took)),
	}
}

// addHistory makes up a month of jobs and messages.
func addHistory(tb testing.TB, s *harness.Server, jobs, messages int) {
	random := rand.New(rand.NewPCG(1, 2))
	past := func() time.Time { return time.Now().Add(-time.Duration(random.Int64N(int64(month)))) }
	var madeJobs []models.Job
	for i := range jobs {
		job := pastJob(i, past(), 900*time.Millisecond+time.Duration(random.ExpFloat64()*float64(time.Second)))
		job.InputTokens, job.OutputTokens = random.IntN(9000), random.IntN(2000)
		job.CachedTokens = job.InputTokens / 2
		if i%25 == 0 {
			job.Status = models.JobFailed
		}
		madeJobs = append(madeJobs, job)
	}
	var sent []models.InboxMessage
	for i := range messages {
		sent = append(sent, models.InboxMessage{
			ID: fmt.Sprint("msg_", i), Principal: "shop", TokenID: 1, Status: models.MessageResponded,
			Action: "billing", Method: "sender", Priority: "normal",
			ReceivedAt: models.Stored(past()), Agent: "shop-assistant", Subject: fmt.Sprint("Invoice for order ", i),
			Body: "Please send a copy.", Parameters: "{}", Metadata: "{}",
		})
	}
	slices.SortFunc(sent, func(a, b models.InboxMessage) int { return a.ReceivedAt.Compare(b.ReceivedAt) })
	offline(tb, s, func(tx *models.Tx) error {
		return errors.Join(tx.CreateInBatches(madeJobs, 200).Error, tx.CreateInBatches(sent, 200).Error,
			tx.Exec("INSERT INTO inbox_days SELECT date(received_at), action, count(*), count(*) * 9 / 10, count(*) "+
				"* 900000 FROM inbox_messages GROUP BY 1, 2").Error)
	})
}

func TestStatisticsCountEachPeriodsOwnJobs(t *testing.T) {
	t.Parallel()
	s := harness.Start(t, harness.Config{})
	since := time.Now().UTC().Truncate(time.Hour).Add(-5 * time.Hour)
	var jobs []models.Job
	for i := range 20 {
		jobs = append(jobs, pastJob(i, since.Add(time.Duration(i)*time.Minute), time.Duration(i+1)*time.Second))
	}
	failed, agent, early := pastJob(20, since, time.Hour), pastJob(21, since.Add(2*time.Hour), time.Hour), pastJob(22,
		since.Add(-time.Millisecond), 0)
	failed.Status, agent.Execution, agent.Principal = models.JobTimedOut, models.ExecutionAgent, "other"
	offline(t, s, func(tx *models.Tx) error { return tx.Create(append(jobs, failed, agent, early)).Error })

	periods := func(token string) []api.JobPeriod {
		stats, err := s.Client(token).GetJobStatsWithResponse(t.Context(), &api.GetJobStatsParams{
			Since: since, Step: 3600, Count: 3,
		})
		require.NoError(t, err)
		return stats.JSON200.Periods
	}
	want := []api.JobPeriod{
		{
			Start: since, Jobs: 21, Failed: 1, InputTokens: 2100, CachedTokens: 840, OutputTokens: 210,
			MedianLatencyMs: 10_000, P95LatencyMs: 19_000,
		},
		{Start: since.Add(time.Hour)},
		{Start: since.Add(2 * time.Hour), Jobs: 1, InputTokens: 100, CachedTokens: 40, OutputTokens: 10},
	}
	assert.Equal(t, want, periods(s.OwnerToken))
	want[2] = api.JobPeriod{Start: want[2].Start}
	assert.Equal(t, want, periods(s.Token("editor", api.ScopeRead)), "another's job is not counted")

	for _, unwritable := range []string{"9999-12-31T23:00:00Z", "0000-01-01T00:00:00%2B01:00"} {
		s.Do(s.OwnerToken, "GET", "/v1/bridge/stats?step=3600&count=2&since="+unwritable, "").
			Refused(t, 400, "invalid_request")
	}
}

// BenchmarkLists times what the console's pages ask for, with 100,000 jobs and as many messages.
func BenchmarkLists(b *testing.B) {
	s := harness.Start(b, harness.Config{"requests_per_minute": 1 << 30, "log": harness.Config{"level": "warn"}})
	addHistory(b, s, 100_000, 100_000)
	const jobs, messages = "/v1/bridge/jobs?order=desc&limit=50", "/v1/inbox/messages?limit=50"
	ago := func(span time.Duration) string { return time.Now().UTC().Add(-span).Format(time.RFC3339) }
	for _, c := range []struct{ name, path string }{
		{"jobs", jobs},
		{"jobs far back", jobs + "&after=" + models.IDAt(time.Now().Add(-month/2))},
		{"jobs that failed", jobs + "&status=failed"},
		{"jobs by filters that match none", jobs + "&status=succeeded&profile=default&principal=nobody"},
		{"status", "/v1/bridge/status"},
		{"charts of a day", "/v1/bridge/stats?step=3600&count=24&since=" + ago(24*time.Hour)},
		{"charts of a month", "/v1/bridge/stats?step=86400&count=30&since=" + ago(month)},
		{"messages", messages},
		{"messages by a word in all", messages + "&q=invoice"},
		{"messages by a word in one", messages + "&q=4242"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				response, err := http.DefaultClient.Do(s.Request(b.Context(), s.OwnerToken, http.MethodGet, c.path, ""))
				require.NoError(b, err)
				_, err = io.Copy(io.Discard, response.Body)
				require.NoError(b, errors.Join(err, response.Body.Close()))
				require.Equal(b, http.StatusOK, response.StatusCode)
			}
		})
	}
}
