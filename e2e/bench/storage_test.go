package bench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/models"
	"github.com/switchboard/switchboard/models/modelstest"
)

// The storage benchmarks run on SQLite or, with SWITCHBOARD_TEST_DATABASE=postgres, on PostgreSQL.

// unlimited is the default configuration without its rate limits.
func unlimited() harness.Config {
	return harness.Config{
		"secret_key": strings.Repeat("k", 32), "requests_per_minute": 1 << 30,
		"inbox": harness.Config{"requests_per_minute": 1 << 30},
	}
}

// line is one connection that repeats one request. It costs far less than Go's client, which shares the processors with
// the server.
type line struct {
	net.Conn
	in      *bufio.Reader
	request []byte
}

func dialLine(b *testing.B, s *harness.Server, token, method, path, body string) line {
	request := s.Request(b.Context(), token, method, path, body)
	var raw bytes.Buffer
	require.NoError(b, request.Write(&raw))
	conn, err := net.Dial("tcp", request.URL.Host)
	require.NoError(b, err)
	b.Cleanup(func() { conn.Close() })
	return line{conn, bufio.NewReader(conn), raw.Bytes()}
}

func (l line) call() error {
	if _, err := l.Write(l.request); err != nil {
		return err
	}
	response, err := http.ReadResponse(l.in, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err = io.Copy(io.Discard, response.Body); response.StatusCode >= http.StatusMultipleChoices {
		return errors.New(response.Status)
	}
	return err
}

const senders = 32

// lines spreads the senders over some servers.
func lines(b *testing.B, servers []*harness.Server, token, method, path, body string) (calls []func() error) {
	for i := range senders {
		calls = append(calls, dialLine(b, servers[i%len(servers)], token, method, path, body).call)
		require.NoError(b, calls[i]()) // the server drops a connection that stays silent from its start
	}
	return calls
}

// perSecond has every call repeated at once, for long enough to take in the indexing that follows.
func perSecond(b *testing.B, calls []func() error) float64 {
	awaitQuiet()
	var done atomic.Int64
	var running sync.WaitGroup
	started := time.Now()
	for _, call := range calls {
		running.Go(func() {
			for time.Since(started) < 3*time.Second && assert.NoError(b, call()) {
				done.Add(1)
			}
		})
	}
	running.Wait()
	return float64(done.Load()) / time.Since(started).Seconds()
}

// inTurns returns each load's median rate, of five rounds in which all take turns.
func inTurns(b *testing.B, loads ...[]func() error) (medians []float64) {
	rates := make([][]float64, len(loads))
	for range 5 {
		for i, calls := range loads {
			rates[i] = append(rates[i], perSecond(b, calls))
		}
	}
	for _, rounds := range rates {
		medians = append(medians, slices.Sorted(slices.Values(rounds))[len(rounds)/2])
	}
	return medians
}

func metric(b *testing.B, s *harness.Server, name string) float64 {
	found := regexp.MustCompile(`(?m)^` + name + ` (\S+)`).FindStringSubmatch(s.Do(s.OwnerToken, "GET", "/metrics", "").Body)
	require.NotNil(b, found, name)
	value, err := strconv.ParseFloat(found[1], 64)
	require.NoError(b, err)
	return value
}

const (
	enquiry = "We are fitting out a second office and would like a price for forty of the teal chairs, " +
		"delivered in March. Do you also assemble them?"
	namedMessage = `{"from":{"agent":"shop-agent"},"action":"quote","subject":"Forty chairs","body":"` + enquiry +
		`","parameters":{"quantity":40}}`
	freeFormMessage = `{"from":{"agent":"shop-agent"},"subject":"Forty chairs","body":"` + enquiry + `"}`
)

// openShop gives the inbox an action with a schema, and returns a sender's token.
func openShop(b *testing.B, s *harness.Server) string {
	const action = `{"description":"Ask for a price quote","email":"sales@example.com",` +
		`"parameters":{"type":"object","properties":{"quantity":{"type":"integer"}}}}`
	harness.Decode[api.InboxAction](b, s.Do(s.OwnerToken, "PUT", "/v1/inbox/actions/quote", action), 200)
	return s.Token("shop", api.ScopeInboxSend)
}

// bareInserts put the bytes of a message into a table with no index, through the same writer.
func bareInserts(b *testing.B) []func() error {
	type bareRow struct{ Content string }
	db := modelstest.Open(b)
	require.NoError(b,
		db.Write(b.Context(), func(tx *models.Tx) error { return tx.Exec("CREATE TABLE bare_rows (content TEXT)").Error }))
	return slices.Repeat([]func() error{func() error {
		return db.Write(b.Context(), func(tx *models.Tx) error { return tx.Create(&bareRow{namedMessage + enquiry}).Error })
	}}, senders)
}

func BenchmarkIntake(b *testing.B) {
	s := []*harness.Server{harness.Start(b, unlimited())}
	token := openShop(b, s[0])
	rates := inTurns(b, lines(b, s, token, "POST", "/.agent/inbox", namedMessage),
		lines(b, s, token, "POST", "/.agent/inbox", freeFormMessage),
		bareInserts(b), lines(b, s, "", "GET", "/healthz", ""))
	for i, name := range []string{"messages/s", "classified/s", "bare-inserts/s", "healthz/s"} {
		b.ReportMetric(rates[i], name)
	}
	b.ReportMetric(rates[0]/rates[2], "x-bare")
	b.ReportMetric(rates[0]/rates[3], "x-healthz")
	stored := harness.Decode[api.InboxStats](b, s[0].Do(s[0].OwnerToken, "GET", "/v1/inbox/stats", ""), 200).Total.Received
	b.ReportMetric(metric(b, s[0], "switchboard_database_bytes")/float64(stored), "bytes/message")
}

// BenchmarkNodes sends messages to one, two and three nodes of one PostgreSQL database.
func BenchmarkNodes(b *testing.B) {
	config := unlimited()
	config["database"] = modelstest.PostgresURL(b)
	nodes := []*harness.Server{harness.Start(b, config), harness.Start(b, config), harness.Start(b, config)}
	token := openShop(b, nodes[0])
	var loads [][]func() error
	for count := range nodes {
		loads = append(loads, lines(b, nodes[:count+1], token, "POST", "/.agent/inbox", namedMessage))
	}
	for i, rate := range inTurns(b, loads...) {
		b.ReportMetric(rate, fmt.Sprint("messages/s-on-", i+1))
	}
}
