package jobs_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/jobstest"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/models"
	"github.com/switchboard/switchboard/models/modelstest"
)

var owner = access.Principal{ID: access.OwnerID}

func by(principal string) access.Principal {
	return access.Principal{ID: principal, Profiles: []string{profile.Default}}
}

func inference(principal, prompt string) jobs.Spec {
	return jobs.Spec{
		Principal: by(principal), Profile: profile.Default, Execution: models.ExecutionInference, Background: true,
		Request: turn.Request{Messages: []turn.Message{{Role: turn.RoleUser, Parts: []turn.Part{{Text: prompt}}}}},
	}
}

func agent(prompt, folder string) jobs.Spec {
	return jobs.Spec{
		Principal: owner, Profile: profile.Default, Execution: models.ExecutionAgent, Background: true, Prompt: prompt,
		Folder: folder,
	}
}

// queue is an engine whose jobs run until the test cancels them. A claim commits with whatever made room for it,
// so what is running can be read without waiting.
type queue struct {
	*jobstest.Rig
	t   *testing.T
	ids map[string]string // by prompt
}

func newQueue(t *testing.T, concurrency int, folders ...string) queue {
	workspace := jobstest.Workspace(t)
	for _, folder := range folders {
		require.NoError(t, os.MkdirAll(filepath.Join(workspace, folder), 0o700))
	}
	rig := jobstest.Start(t, modelstest.Open(t), workspace, concurrency,
		func(ctx context.Context, _ string) (turn.Answer, error) {
			<-ctx.Done()
			return turn.Answer{}, ctx.Err()
		})
	t.Cleanup(func() { rig.Stop(t) })
	return queue{rig, t, map[string]string{}}
}

func (q queue) add(specs ...jobs.Spec) {
	for _, spec := range specs {
		ticket, err := q.Engine.Submit(q.t.Context(), spec, idempotency.Key{})
		require.NoError(q.t, err)
		q.ids[ticket.Job.Prompt] = ticket.Job.ID
	}
}

func (q queue) end(prompt string) {
	ctx := q.t.Context()
	_, err := q.Engine.Control(ctx, owner, q.ids[prompt], q.Engine.Cancel)
	require.NoError(q.t, err)
	_, err = q.Engine.Await(ctx, ctx, owner, q.ids[prompt])
	require.NoError(q.t, err)
}

func (q queue) requireRunning(want ...string) {
	q.t.Helper()
	found, _, err := q.Engine.Store.Jobs(q.t.Context(), owner, jobs.Filter{
		Statuses: []models.JobStatus{models.JobRunning}, Limit: 100,
	})
	require.NoError(q.t, err)
	var running []string
	for _, job := range found {
		running = append(running, job.Prompt)
	}
	require.ElementsMatch(q.t, want, running)
}

func TestOneCallersBacklogCannotStarveAnother(t *testing.T) {
	t.Parallel()
	q := newQueue(t, 1)
	q.add(inference("a", "a1"), inference("a", "a2"), inference("a", "a3"), inference("b", "b1"), inference("b", "b2"),
		inference("c", "c1"))
	for _, prompt := range []string{"a1", "b1", "c1", "a2", "b2", "a3"} {
		q.requireRunning(prompt)
		q.end(prompt)
	}
}

func TestAWaitingCallGoesBeforeItsCallersBacklog(t *testing.T) {
	t.Parallel()
	q := newQueue(t, 1)
	waiting := inference("a", "waiting")
	waiting.Background = false
	q.add(inference("a", "first"), inference("a", "backlog"), waiting)
	q.end("first")
	q.requireRunning("waiting")
}

func TestAgentsLeaveASlotForCalls(t *testing.T) {
	t.Parallel()
	q := newQueue(t, 3, "x", "y", "z")
	q.add(agent("x", "x"), agent("y", "y"), agent("z", "z"))
	q.requireRunning("x", "y")
	q.add(inference("a", "call"), inference("a", "next call"))
	q.requireRunning("x", "y", "call")
}

func TestOneWriterWorksInAFolderAtATime(t *testing.T) {
	t.Parallel()
	q := newQueue(t, 8, "shop/api", "shop2")
	reader := agent("reader", "shop")
	reader.ReadOnly = true
	q.add(agent("first", "shop"), agent("below", "shop/api"), agent("above", ""), agent("beside", "shop2"), reader)
	q.requireRunning("first", "beside", "reader")
	q.end("first")
	q.requireRunning("below", "beside", "reader")
	q.end("below")
	q.end("beside")
	q.requireRunning("above", "reader")
}

func TestPausingAHeldJobIsAudited(t *testing.T) {
	t.Parallel()
	db := modelstest.Open(t)
	rig := jobstest.Start(t, db, "", 1, func(context.Context, string) (turn.Answer, error) {
		return turn.Answer{}, &turn.Failure{Code: turn.FailQuota}
	})
	defer rig.Stop(t)
	spec := inference("a", "x")
	spec.Background = false
	ticket, err := rig.Engine.Submit(t.Context(), spec, idempotency.Key{})
	require.NoError(t, err)
	defer ticket.Close()
	_, err = ticket.Wait(t.Context())
	require.ErrorContains(t, err, "quota_exhausted")

	_, err = rig.Engine.Control(t.Context(), owner, ticket.Job.ID, rig.Engine.Pause)
	require.NoError(t, err)
	var pauses []models.AuditEntry
	require.NoError(t, db.Read(t.Context()).Find(&pauses, "type = 'job.paused'").Error)
	assert.Len(t, pauses, 2, "the server's and the owner's")
}

func TestAJobThatMeetsAnOutageIsInterruptedAndHasNotFailed(t *testing.T) {
	t.Parallel()
	rig := jobstest.Start(t, modelstest.Open(t), "", 1, func(context.Context, string) (turn.Answer, error) {
		return turn.Answer{}, fmt.Errorf("read the history: %w", models.ErrUnavailable)
	})
	defer rig.Stop(t)
	ticket, err := rig.Engine.Submit(t.Context(), inference("editor", "Hi"), idempotency.Key{})
	require.NoError(t, err)
	defer ticket.Close()
	job, err := rig.Engine.Await(t.Context(), t.Context(), by("editor"), ticket.Job.ID)
	require.NoError(t, err)
	assert.Equal(t, models.JobInterrupted, job.Status)
}
