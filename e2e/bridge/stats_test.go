package bridge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func TestStatisticsFollowEveryChangeToAJob(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Sequence(holding, fakemodel.Say("tea")))
	since := time.Now().UTC().Add(-time.Hour).Format(time.RFC3339)
	counted := func() [2]int64 {
		period := harness.Decode[api.JobStats](t, b.get("/v1/bridge/stats?step=7200&count=1&since="+since), 200).Periods[0]
		return [2]int64{period.Jobs, period.Failed}
	}
	assert.Equal(t, [2]int64{0, 0}, counted())

	id := b.submit(ask("Hi", inBackground))
	model.Await(0)
	assert.Equal(t, [2]int64{1, 0}, counted())

	b.Clock.Advance(4 * time.Hour)
	b.ended(id, api.JobStatusTimedOut)
	assert.Equal(t, [2]int64{1, 1}, counted())

	b.control(id, "retry", 202)
	b.ended(id, api.JobStatusSucceeded)
	assert.Equal(t, [2]int64{1, 0}, counted())

	require.Less(t, b.Do(b.OwnerToken, "DELETE", jobs+"/"+id, "").Status, 300)
	assert.Equal(t, [2]int64{0, 0}, counted())
}
