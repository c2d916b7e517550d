package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

// startBuilt runs the command as it is shipped, without what the test binary has linked in. It finds no CLI.
func startBuilt(b *testing.B) *harness.Server {
	s := harness.New(b, unlimited())
	s.Binary = filepath.Join(b.TempDir(), "switchboard")
	output, err := exec.Command("go", "build", "-C", shared.Root(), "-o", s.Binary, "./cmd/switchboard").CombinedOutput()
	require.NoError(b, err, "%s", output)
	s.Restart()
	return s
}

// atRest watches a server that is sent nothing: the percent of a core that it uses, its reads, and its memory with the
// watchdog's.
func atRest(b *testing.B, s *harness.Server) (percent, reads, mib float64) {
	const period, readsTotal, cpuTotal = 20 * time.Second, "switchboard_database_reads_total", "process_cpu_seconds_total"
	time.Sleep(3 * time.Second) // for what follows a start or a message
	seconds, first := metric(b, s, cpuTotal), metric(b, s, readsTotal)
	second := metric(b, s, readsTotal)
	time.Sleep(period)
	reads = metric(b, s, readsTotal) - second - (second - first) // a scrape has reads of its own
	return (metric(b, s, cpuTotal) - seconds) / period.Seconds() * 100, reads, proportionalMiB(harness.Descendants(b,
		s.PID(), s.PID())...)
}

func BenchmarkIdle(b *testing.B) {
	s := startBuilt(b)
	var ready timings
	for range pairedRounds {
		s.Stop()
		started := time.Now()
		s.Restart()
		require.NoError(b, dialLine(b, s, "", "GET", "/readyz", "").call())
		ready = append(ready, time.Since(started))
	}
	percent, _, mib := atRest(b, s)
	b.ReportMetric(ready.at(0.5), "ready-ms")
	b.ReportMetric(ready.at(0.95), "ready-p95-ms")
	b.ReportMetric(percent, "%-of-a-core")
	b.ReportMetric(mib, "MiB")
	b.ReportMetric(metric(b, s, "process_resident_memory_bytes")/(1<<20), "server-resident-MiB")
}

// BenchmarkWaiting holds 1,000 event streams and 1,000 polls open at once.
func BenchmarkWaiting(b *testing.B) {
	const each = 1000
	s := startBuilt(b)
	token := openShop(b, s)
	polls := make([]string, each)
	for i := range polls {
		polls[i] = fmt.Sprint("/.agent/inbox/",
			harness.Decode[api.InboxReceipt](b, s.Do(token, "POST", "/.agent/inbox", namedMessage), 200).ID, "?wait=300")
	}
	_, _, before := atRest(b, s)
	for _, poll := range polls {
		for _, l := range []line{
			dialLine(b, s, token, "GET", poll, ""), dialLine(b, s, s.OwnerToken, "GET", "/v1/bridge/events", ""),
		} {
			_, err := l.Write(l.request)
			require.NoError(b, err)
		}
	}
	harness.Eventually(b, "every stream is open", func() bool {
		return harness.Decode[api.Status](b, s.Do(s.OwnerToken, "GET", "/v1/bridge/status", ""),
			200).EventConnections == each
	})
	percent, reads, after := atRest(b, s)
	b.ReportMetric(after-before, "MiB-more")
	b.ReportMetric(reads, "reads")
	b.ReportMetric(percent, "%-of-a-core")
}
