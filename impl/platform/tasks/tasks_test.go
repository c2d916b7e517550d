package tasks_test

import (
	"context"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/tasks"
	"github.com/switchboard/switchboard/models"
	"github.com/switchboard/switchboard/models/modelstest"
)

type chore struct{}

func (chore) Kind() string { return "chore" }

// The first Runner never finishes its task and is never stopped, which leaves River's tables as a crash does.
func TestATaskThatACrashLeftRunningIsRunAgainWithoutWaitingForRiversRescuer(t *testing.T) {
	t.Parallel()
	db := modelstest.OpenAt(t, filepath.Join(t.TempDir(), "switchboard.db"))
	attempts := make(chan *river.Job[chore], 2)
	start := func() *tasks.Runner {
		runner := tasks.New(slog.New(slog.DiscardHandler), new(clock.Clock))
		tasks.HandleWithin(runner, time.Hour, func(_ context.Context, task *river.Job[chore]) error {
			attempts <- task
			<-t.Context().Done()
			return nil
		})
		require.NoError(t, runner.Open(db))
		require.NoError(t, runner.Start(t.Context()))
		t.Cleanup(func() { assert.NoError(t, runner.Stop(context.WithoutCancel(t.Context()))) })
		return runner
	}
	first := start()
	require.NoError(t, db.Write(t.Context(), func(tx *models.Tx) error {
		_, err := first.Add(tx, chore{}, nil)
		return err
	}))
	<-attempts

	start()
	select {
	case again := <-attempts:
		assert.Equal(t, 2, again.Attempt)
	case <-time.After(time.Minute):
		require.FailNow(t, "the task was left to the rescuer, which waits for the task's time limit")
	}
}
