//go:build integration

package ops_test

import (
	"cmp"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/shared"
)

func TestKillsAtRandomMomentsLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	kills := 4
	if shared.Long() {
		kills = 200
	}
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv("SWITCHBOARD_TEST_SEED"), strconv.FormatUint(rand.Uint64(), 10)), 10, 64)
	require.NoError(t, err)
	t.Logf("SWITCHBOARD_TEST_SEED=%d repeats the pauses before these %d kills", seed, kills)
	random := rand.New(rand.NewPCG(seed, 0))

	l := newLoad(t)
	n := startProcess(t, l.model, l.config())
	stop := l.run(n)
	for range kills {
		if random.IntN(3) > 0 { // the rest come while the last one is being made good
			l.awaitMore(1)
		}
		time.Sleep(time.Duration(random.Int64N(int64(400 * time.Millisecond))))
		n.Kill()
		n.Restart()
	}
	l.awaitMore(1)
	stop()
	l.requireDone(n)
}
