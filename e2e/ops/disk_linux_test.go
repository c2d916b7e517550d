package ops_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// limitFiles has every write past some bytes of a file fail. Unlike a small file system, it needs no privilege.
func (n node) limitFiles(bytes uint64) {
	var limit unix.Rlimit
	require.NoError(n.t, unix.Prlimit(n.PID(), unix.RLIMIT_FSIZE, nil, &limit))
	limit.Cur = min(bytes, limit.Max)
	require.NoError(n.t, unix.Prlimit(n.PID(), unix.RLIMIT_FSIZE, &limit, nil))
}

func TestAFullDiskRefusesWritesServesReadsAndPasses(t *testing.T) {
	t.Parallel()
	l := newLoad(t)
	n := start(t, l.model, onSQLite, l.config())
	stop := l.run(n)
	l.awaitMore(3)
	unindexed := n.send(letter("Latest"))
	response := n.respond(unindexed, "Not yet polled.")

	n.limitFiles(0)
	n.requireUnavailable()
	for _, path := range []string{
		"/v1/bridge/jobs", messages + unindexed, "/v1/inbox/messages", "/v1/bridge/export/jobs", "/metrics",
	} {
		n.must("GET", path, "")
	}
	assert.Contains(t, n.must("GET", "/.agent/inbox/"+unindexed, "").Body, response)

	n.limitFiles(unix.RLIM_INFINITY)
	l.awaitMore(3)
	stop()
	l.requireDone(n)
	assert.Contains(t, n.get("/v1/inbox/messages?q=latest").Body, unindexed)
	assert.NotContains(t, n.get("/v1/bridge/export/jobs").Body+n.get("/v1/inbox/export/messages").Body, "Refused")
}
