// Package bench holds the measurements of docs/performance.md. `make bench` runs each once, on a machine that should be
// idle.
package bench

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"

	"github.com/switchboard/switchboard/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// pairedRounds is how often each contender is measured.
const pairedRounds = 50

type timings []time.Duration

// at is a quantile, in milliseconds.
func (t timings) at(quantile float64) float64 {
	return slices.Sorted(slices.Values(t))[int(quantile*float64(len(t)-1)+0.5)].Seconds() * 1000
}

// contender is one way to a first token. Its measure may prepare before it starts the clock.
type contender struct {
	name    string
	measure func() time.Duration
}

// race measures the contenders in turn, round after round, so that all meet the same machine. It prints each beside the
// first.
func race(title string, contenders ...contender) {
	const warmUp = 3
	all := make([]timings, len(contenders))
	for round := range warmUp + pairedRounds {
		for i, c := range contenders {
			awaitQuiet()
			if took := c.measure(); round >= warmUp {
				all[i] = append(all[i], took)
			}
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s\tmedian ms\tp95 ms\tof the first\n", title)
	for i, c := range contenders {
		fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.3f\n", c.name, all[i].at(0.5), all[i].at(0.95), all[i].at(0.5)/all[0].at(0.5))
	}
	_ = table.Flush()
}

// awaitQuiet lets processes finish starting or ending, as they do between a person's calls. It gives up on a busy machine.
func awaitQuiet() {
	for range 20 {
		if busy, err := cpu.Percent(100*time.Millisecond, false); err != nil || busy[0] < 15 {
			return
		}
	}
}
