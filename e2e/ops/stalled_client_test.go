package ops_test

import (
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

// sendAndNeverRead leaves the connection open until the test ends.
func (n node) sendAndNeverRead(method, path, body string) {
	n.t.Helper()
	request := n.Request(n.t.Context(), n.OwnerToken, method, path, body)
	conn, err := net.Dial("tcp", request.URL.Host)
	require.NoError(n.t, err)
	n.t.Cleanup(func() { conn.Close() })
	require.NoError(n.t, conn.(*net.TCPConn).SetReadBuffer(4096))
	require.NoError(n.t, request.Write(conn))
}

func TestAClientThatStopsReadingHoldsUpNobody(t *testing.T) {
	t.Parallel()
	// JSON takes six bytes for each of these characters, so the answer is more than a connection's buffers hold.
	flood := slices.Repeat([]string{strings.Repeat("\x01", 30_000)}, 40)
	model := fakemodel.New(t, fakemodel.Sequence(fakemodel.Say(flood...), fakemodel.Say("Next.")))
	n := start(t, model, config{"concurrency": 1, "shutdown_grace": "1s"})
	answered := func(route string) bool {
		return strings.Contains(n.get("/metrics").Body, `switchboard_request_seconds_count{route="`+route+`"`)
	}
	n.sendAndNeverRead("POST", completions,
		`{"model":"default","stream":true,"messages":[{"role":"user","content":"Go on and on"}]}`)
	model.Await(0)
	assert.Equal(t, api.JobStatusSucceeded,
		n.ended(n.must("POST", "/v1/responses",
			`{"model":"default","input":"Me too"}`).Header.Get("X-Bridge-Job-Id")).Status,
		"the one slot was freed")
	n.sendAndNeverRead("GET", "/v1/bridge/export/jobs", "")
	n.must("GET", messages+n.send(letter("Still there?")), "")
	require.False(t, answered("POST "+completions), "the stream should be stuck")

	if shared.Long() { // it takes a minute
		harness.Eventually(t, "both are dropped", func() bool {
			return answered("POST "+completions) && answered("GET /v1/bridge/export/jobs")
		})
	}
	n.Stop()
}
