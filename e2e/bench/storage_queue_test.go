package bench

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/jobstest"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/models"
	"github.com/switchboard/switchboard/models/modelstest"
)

// queueCost is what it takes to fill the queue to some depth and to work it off, with a worker that answers at once.
type queueCost struct {
	fill, drain timings
	heap, bytes float64
}

func (c *queueCost) measure(b *testing.B, depth int) {
	db, release, answered := modelstest.Open(b), make(chan struct{}), make(chan struct{}, depth)
	rig := jobstest.Start(b, db, "", 4, func(context.Context, string) (turn.Answer, error) {
		<-release
		answered <- struct{}{}
		return turn.Answer{Text: enquiry, Finish: turn.FinishStop}, nil
	})
	defer rig.Stop(b)
	empty, err := db.Size(b.Context())
	require.NoError(b, err)

	started := time.Now()
	for i := range depth { // each caller fills its own allowance
		_, err := rig.Engine.Submit(b.Context(), jobs.Spec{
			Principal: access.Principal{
				ID: fmt.Sprint("caller", i/config.Default().QueueLimit), Profiles: []string{profile.Default},
			},
			Profile: profile.Default, Execution: models.ExecutionInference, Background: true,
			Request: turn.Request{
				Messages: []turn.Message{{Role: turn.RoleUser, Parts: []turn.Part{{Text: fmt.Sprint(i, enquiry)}}}},
			},
		}, idempotency.Key{})
		require.NoError(b, err)
	}
	c.fill = append(c.fill, time.Since(started))
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)

	started = time.Now()
	close(release)
	for range depth {
		<-answered
	}
	c.drain = append(c.drain, time.Since(started))
	full, err := db.Size(b.Context())
	require.NoError(b, err)
	c.heap, c.bytes = float64(memory.HeapAlloc), float64(full-empty)/float64(depth)
}

func BenchmarkTenTimesTheQueue(b *testing.B) {
	const usualDepth = 1000
	var usual, deep queueCost
	for range 3 {
		usual.measure(b, usualDepth)
		deep.measure(b, 10*usualDepth)
	}
	b.ReportMetric(deep.fill.at(0.5)/usual.fill.at(0.5), "x-fill")
	b.ReportMetric(deep.drain.at(0.5)/usual.drain.at(0.5), "x-drain")
	b.ReportMetric(deep.heap/usual.heap, "x-heap")
	b.ReportMetric(usualDepth*1000/(usual.fill.at(0.5)+usual.drain.at(0.5)), "jobs/s")
	b.ReportMetric(deep.bytes, "bytes/job")
}
