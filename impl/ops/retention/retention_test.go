package retention_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/jobstest"
	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/ops/retention"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/precondition"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
	"github.com/switchboard/switchboard/models/modelstest"
)

var owner = access.Principal{ID: access.OwnerID}

type fixture struct {
	*jobstest.Rig
	t  *testing.T
	db *models.DB
}

func start(t *testing.T) fixture {
	db := modelstest.Open(t)
	rig := jobstest.Start(t, db, jobstest.Workspace(t), 2, func(context.Context, string) (turn.Answer, error) {
		return turn.Answer{Text: "ok", Finish: turn.FinishStop}, nil
	})
	t.Cleanup(func() { rig.Stop(t) })
	return fixture{rig, t, db}
}

func (f fixture) submit(request turn.Request, background bool) *models.Job {
	key, err := idempotency.NewKey(owner.ID, "test", fmt.Sprint(rand.Int()))
	require.NoError(f.t, err)
	spec := jobs.Spec{
		Principal: owner, Profile: profile.Default, Execution: models.ExecutionInference, Request: request,
		Background: background,
	}
	ticket, err := f.Engine.Submit(f.t.Context(), spec, key)
	require.NoError(f.t, err)
	defer ticket.Close()
	if !background {
		_, err = ticket.Wait(f.t.Context())
		require.NoError(f.t, err)
	}
	return ticket.Job
}

func (f fixture) count(table string) (rows int64) {
	require.NoError(f.t, f.db.Read(f.t.Context()).Table(table).Count(&rows).Error)
	return rows
}

func (f fixture) sweep(rules config.Retention, daysLater int) {
	require.NoError(f.t, (&retention.Retention{DB: f.db}).Sweep(f.t.Context(), rules, time.Now().AddDate(0, 0, daysLater)))
}

// exchange is a call and its result, with a picture. Few values of n make many repeats.
func exchange(n int) []turn.Message {
	id := fmt.Sprint("call", n)
	return []turn.Message{
		{Role: turn.RoleAssistant, Calls: []turn.Call{{ID: id, Name: "read", Arguments: fmt.Sprintf(`{"n":%d}`, n)}}},
		{
			Role: turn.RoleTool, CallID: id,
			Parts: []turn.Part{{Text: id}, {Image: &turn.Image{MediaType: "image/png", Data: fmt.Sprint("picture", n%3)}}},
		},
	}
}

func TestDeletingJobsInAnyOrderLeavesTheOthersWholeAndInTheEndNothing(t *testing.T) {
	t.Parallel()
	f, random := start(t), rand.New(rand.NewPCG(1, 0))
	type kept struct {
		job     *models.Job
		request turn.Request
	}
	var jobs []kept
	histories := [][]turn.Message{nil}
	for step := 0; step < 60 || len(jobs) > 0; step++ {
		if step < 60 && (len(jobs) == 0 || random.IntN(3) > 0) {
			messages := slices.Concat(histories[random.IntN(len(histories))], exchange(random.IntN(6)))
			request := turn.Request{System: []string{fmt.Sprint(random.IntN(2))}, Messages: messages}
			histories, jobs = append(histories, messages), append(jobs, kept{f.submit(request, false), request})
			continue
		}
		i := random.IntN(len(jobs))
		require.NoError(t, retention.DeleteJob(t.Context(), f.db, jobs[i].job.ID))
		jobs = slices.Delete(jobs, i, i+1)
		for _, other := range jobs {
			stored, err := f.Engine.Store.Request(t.Context(), other.job)
			require.NoError(t, err)
			require.Equal(t, other.request, stored)
			_, err = f.Journal.Audit(t.Context(), journal.AuditQuery{JobID: other.job.ID, Limit: 100, Payloads: true})
			require.NoError(t, err)
		}
	}
	for _, table := range []string{
		"jobs", "attempts", "audit_entries", "blobs", "blob_parts", "history_links", "strays", "idempotency_keys",
	} {
		assert.Zero(t, f.count(table), table)
	}
	var data []string
	require.NoError(t, f.db.Read(t.Context()).Table("events").Distinct().Pluck("data", &data).Error)
	assert.Equal(t, []string{"{}"}, data)
}

func TestOldJobsAndRunsGoOnlyOnceTheyHaveEnded(t *testing.T) {
	t.Parallel()
	f := start(t)
	for n := range 60 {
		f.submit(turn.Request{Messages: exchange(n)}, false)
	}
	require.NoError(t,
		f.Flows.PutTemplate(t.Context(), models.Template{
			ID: "one", Inputs: []string{}, Steps: []models.Step{{ID: "a", Prompt: "Go.", Profile: profile.Default}},
		}, precondition.Condition{}))
	run, err := f.Flows.Submit(t.Context(), workflows.Spec{Principal: owner, TemplateID: "one"}, idempotency.Key{})
	require.NoError(t, err)
	run, err = f.Flows.Await(t.Context(), t.Context(), owner, run.ID)
	require.NoError(t, err)
	require.NoError(t, f.Engine.Gates.PauseScheduler(t.Context()))
	queued := f.submit(turn.Request{Messages: exchange(0)}, true)

	assert.Equal(t, "not_ended", problem.From(retention.DeleteJob(t.Context(), f.db, queued.ID)).Code)
	assert.Equal(t, "workflow_step", problem.From(retention.DeleteJob(t.Context(), f.db, run.Jobs[0].ID)).Code)
	f.sweep(config.Retention{}, 1000)
	f.sweep(config.Retention{JobDays: 30}, 29)
	assert.EqualValues(t, 62, f.count("jobs"))

	f.sweep(config.Retention{JobDays: 30}, 31)
	assert.EqualValues(t, 1, f.count("jobs"))
	assert.Zero(t, f.count("workflow_runs"))
	_, err = f.Engine.Store.Request(t.Context(), queued)
	require.NoError(t, err)
}

func TestAnOldJobStaysWhileItsWorktreeHoldsWork(t *testing.T) {
	t.Parallel()
	f := start(t)
	job := f.submit(turn.Request{Messages: exchange(0)}, false)
	for _, c := range []struct {
		work string
		left int64
	}{{"", 1}, {"kept", 0}} {
		require.NoError(t, f.db.Write(t.Context(), func(tx *models.Tx) error {
			return tx.Exec("UPDATE jobs SET worktree = 'somewhere', work = ? WHERE id = ?", c.work, job.ID).Error
		}))
		f.sweep(config.Retention{JobDays: 30}, 31)
		assert.Equal(t, c.left, f.count("jobs"))
	}
}

func TestOldPayloadsGoAndTheirEntriesStay(t *testing.T) {
	t.Parallel()
	f := start(t)
	job := f.submit(turn.Request{Messages: exchange(0)}, false)
	require.NoError(t, f.db.Write(t.Context(), func(tx *models.Tx) error {
		if err := f.Journal.RequestTool(tx, job, journal.Entry{Type: "tool.requested", Input: []byte(`"in"`)}); err != nil {
			return err
		}
		return f.Journal.FinishTool(tx, job, journal.Entry{
			Type: "tool.finished", Output: []byte(`"out"`), Detail: journal.Detail{Status: models.ToolSucceeded},
		})
	}))
	look := func() (entries, payloads, toolPayloads int) {
		page, err := f.Journal.Audit(t.Context(), journal.AuditQuery{JobID: job.ID, Limit: 100, Payloads: true})
		require.NoError(t, err)
		_, ofTool, err := f.Journal.Tool(t.Context(), job.ID, page.Entries[len(page.Entries)-2].ID)
		require.NoError(t, err)
		return len(page.Entries), len(page.Payloads), len(ofTool)
	}
	f.sweep(config.Retention{PayloadDays: 7}, 6)
	entries, payloads, toolPayloads := look()
	assert.Equal(t, []int{4, 2}, []int{payloads, toolPayloads})
	blobs := f.count("blobs")

	f.sweep(config.Retention{PayloadDays: 7}, 8)
	entriesLeft, payloads, toolPayloads := look()
	assert.Equal(t, []int{entries, 0, 0}, []int{entriesLeft, payloads, toolPayloads})
	assert.Equal(t, blobs-4, f.count("blobs"))
}

func TestOldMessagesGoUnlessSomethingIsLeftToDo(t *testing.T) {
	t.Parallel()
	f := start(t)
	old := models.Now().AddDate(0, 0, -31)
	require.NoError(t, f.db.Write(t.Context(), func(tx *models.Tx) (err error) {
		for _, row := range []any{
			&models.InboxMessage{ID: "old", ReceivedAt: old, Subject: "forgotten"},
			&models.InboxMessage{ID: "answered lately", ReceivedAt: old},
			&models.InboxResponse{ID: "r", MessageID: "answered lately"},
			&models.InboxMessage{ID: "drafting", ReceivedAt: old},
			&models.InboxDraft{ID: "d", MessageID: "drafting", Status: models.DraftWriting},
			&models.InboxMessage{ID: "undelivered", ReceivedAt: old},
			&models.InboxDelivery{ID: "d", MessageID: "undelivered", Status: models.DeliveryPending},
			&models.InboxMessage{ID: "new", ReceivedAt: models.Now()},
			&models.InboxReply{ID: "old", Fingerprint: "old", CreatedAt: old},
			&models.InboxReply{ID: "new", Fingerprint: "new"},
		} {
			if err == nil {
				err = tx.Create(row).Error
			}
		}
		return err
	}))
	require.NoError(t, f.db.IndexMessages(t.Context()))
	f.sweep(config.Retention{MessageDays: 30}, 0)

	var left []string
	require.NoError(t, f.db.Read(t.Context()).Model(&models.InboxMessage{}).Order("seq").Pluck("id", &left).Error)
	assert.Equal(t, []string{"answered lately", "drafting", "undelivered", "new"}, left)
	assert.EqualValues(t, 4, f.count("inbox_search"))
	assert.EqualValues(t, 1, f.count("inbox_replies"))
}

func TestAnOldRegistrationGoesOnceItsTokenIsRevoked(t *testing.T) {
	t.Parallel()
	f := start(t)
	register := func(id string, daysAgo int, revoked bool) {
		require.NoError(t, f.db.Write(t.Context(), func(tx *models.Tx) error {
			return errors.Join(tx.Create(&models.InboxSender{ID: id, CreatedAt: models.Now().AddDate(0, 0, -daysAgo)}).Error,
				tx.Create(&models.Token{
					Hash: id, Principal: id, Profiles: []string{}, Scopes: []string{}, Revoked: revoked,
				}).Error)
		}))
	}
	register("gone", 31, true)
	register("active", 31, false)
	register("recent", 29, true)
	f.sweep(config.Retention{MessageDays: 30}, 0)

	var left []string
	require.NoError(t, f.db.Read(t.Context()).Model(&models.InboxSender{}).Order("seq").Pluck("id", &left).Error)
	assert.Equal(t, []string{"active", "recent"}, left)
}
