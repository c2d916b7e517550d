package jobs_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/jobstest"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models/modelstest"
)

func TestACallThatTheServerCutsOffNamesItsJobAndIsNotRepeated(t *testing.T) {
	t.Parallel()
	rig := jobstest.Start(t, modelstest.Open(t), jobstest.Workspace(t), 1,
		func(ctx context.Context, _ string) (turn.Answer, error) {
			<-ctx.Done()
			return turn.Answer{}, context.Cause(ctx)
		})
	defer rig.Stop(t)
	spec := agent("Deploy.", "")
	spec.Background = false
	ticket, err := rig.Engine.Submit(t.Context(), spec, idempotency.Key{})
	require.NoError(t, err)

	stopping := problem.New(http.StatusServiceUnavailable, "server_stopping", "Stopping.")
	request, end := context.WithCancelCause(t.Context())
	end(stopping)
	_, err = ticket.Wait(request)
	ticket.Close()

	assert.Equal(t, &problem.Error{
		Status: 503, Code: "server_stopping", Message: "Stopping.", JobID: ticket.Job.ID, NoRetry: true,
	}, err)
	assert.Empty(t, stopping.JobID, "other requests share it")
	job, err := rig.Engine.Store.Job(t.Context(), owner, ticket.Job.ID)
	require.NoError(t, err)
	assert.Equal(t, "server_stopping", job.ErrorCode)
}
