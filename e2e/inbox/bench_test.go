package inbox_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/models"
)

var unlimited = config{"requests_per_minute": 1 << 30, "inbox": config{"requests_per_minute": 1 << 30}, "log": config{"level": "warn"}}

// unchecked leaves out the harness's check of each response, which costs more than the request.
var unchecked = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

func fetch(b *testing.B, request *http.Request) {
	response, err := unchecked.Do(request)
	if assert.NoError(b, err) {
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body)
		assert.Equal(b, http.StatusOK, response.StatusCode)
	}
}

// BenchmarkIntake has 32 senders at once, and /healthz to compare with.
func BenchmarkIntake(b *testing.B) {
	s := harness.Start(b, unlimited)
	_, err := s.Owner().PutInboxActionWithResponse(b.Context(), "quote", quote)
	require.NoError(b, err)
	token := s.Token("shop", api.ScopeInboxSend)
	for _, c := range []struct{ name, method, path, body string }{
		{"healthz", http.MethodGet, "/healthz", ""},
		{"structured", http.MethodPost, "/.agent/inbox", `{"from":{"agent":"a"},"action":"quote","parameters":{"quantity":40}}`},
		{"free-form", http.MethodPost, "/.agent/inbox", `{"from":{"agent":"a"},"subject":"Price","body":"What would forty of the teal ones cost?"}`},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetParallelism(max(1, 32/runtime.GOMAXPROCS(0)))
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					fetch(b, s.Request(b.Context(), token, c.method, c.path, c.body))
				}
			})
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "req/s")
		})
	}
}

// seed writes a year of messages from 100 senders to 20 actions. Every one says "order", and one in 1,000 is urgent and says "rare".
const seed = `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < @rows)
INSERT INTO inbox_messages SELECT i, 'msg_' || i, 'sender' || (i % 100), 1, iif(i % 5000 = 0, 'failed', 'routed'), 'action' || (i / 7 % 20), 'sender', 1, '', 'a@example.com',
	iif(i % 1000 = 0, 'urgent', 'normal'), 'thread' || (i / 300), datetime('now', ((i - @rows) * 31536000 / @rows) || ' seconds') || '+00:00', NULL,
	'agent', '', '', 'Order ' || i, '', 'Please look into order ' || i || iif(i % 1000 = 0, ', a rare case.', '.'), '{}', '{}' FROM n`

// BenchmarkStaffQueries shows how the time of each query grows with the number of messages.
func BenchmarkStaffQueries(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			s := harness.Start(b, merge(config{"database": ""}, unlimited)) // the seed is in SQLite's words
			s.Stop()
			db, err := models.Open(b.Context(), filepath.Join(s.DataDir, "switchboard.db"))
			require.NoError(b, err)
			require.NoError(b, db.Write(b.Context(), func(tx *models.Tx) error {
				return errors.Join(tx.Exec(strings.ReplaceAll(seed, "@rows", fmt.Sprint(rows))).Error,
					tx.Exec("INSERT INTO inbox_days SELECT date(received_at), action, count(*), 0, 0 FROM inbox_messages GROUP BY 1, 2").Error)
			}))
			require.NoError(b, db.IndexMessages(b.Context()))
			require.NoError(b, db.Close())
			s.Restart()
			for _, query := range []string{
				"messages", "messages?cursor=5000", "messages?status=failed&limit=10", "messages?priority=urgent", "messages?action=action3&status=routed",
				"messages?sender=sender7&thread_id=thread9", "messages?thread_id=thread9", "messages?until=" + time.Now().UTC().AddDate(0, -6, 0).Format(time.DateOnly) + "T00:00:00Z",
				"messages?q=order", "messages?q=rare", "messages?q=order+rare", "messages?q=order&status=routed", "messages?q=order&cursor=5000", "messages/msg_5000", "stats",
			} {
				b.Run(query, func(b *testing.B) {
					for b.Loop() {
						fetch(b, s.Request(b.Context(), s.OwnerToken, http.MethodGet, "/v1/inbox/"+query, ""))
					}
				})
			}
		})
	}
}
