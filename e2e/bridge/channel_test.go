package bridge_test

import (
	"maps"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// host is an interactive session with a token of its own.
type host struct {
	bridge
	token, id string
}

func (b bridge) host(id string) host { return host{b, b.Token(id, api.ScopeHost), id} }

func (h host) call(path string, body object) harness.Reply {
	h.t.Helper()
	return h.Do(h.token, "POST", "/v1/bridge/"+path, harness.JSON(body))
}

func (h host) heartbeat() { h.call("hosts/heartbeat", object{"id": h.id}) }

func (h host) claim(jobID string) harness.Reply {
	return h.call("channel/claim", object{"hostId": h.id, "jobId": jobID})
}

func (h host) take(jobID string) api.ClaimedAttempt {
	h.t.Helper()
	h.heartbeat()
	return harness.Decode[api.Claim](h.t, h.claim(jobID), 200).Attempt
}

func (h host) fenced(verb string, attempt api.ClaimedAttempt, fields object) harness.Reply {
	h.t.Helper()
	body := object{"hostId": attempt.Owner, "attemptId": attempt.ID, "fence": attempt.Fence}
	maps.Copy(body, fields)
	return h.call("channel/"+verb, body)
}

func (h host) pending() []api.Job {
	return harness.Decode[api.PendingJobs](h.t, h.Do(h.token, "GET", "/v1/bridge/channel/pending", ""), 200).Jobs
}

func TestAHostClaimsPausesAndCompletesAJob(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	laptop, rival := b.host("laptop"), b.host("rival")
	id, second := b.submit(ask("Tidy up.", forHost)), b.submit(ask("Later.", forHost))
	assert.Equal(t, api.JobModeChannel, laptop.pending()[0].Mode)
	laptop.claim(id).Refused(t, 409, "host_expired")

	first := laptop.take(id)
	laptop.claim(second).Refused(t, 409, "host_busy")
	rival.heartbeat()
	rival.claim(id).Refused(t, 409, "already_claimed")
	rival.call("hosts/heartbeat", object{"id": "laptop"}).Refused(t, 409, "host_busy")
	rival.fenced("complete", first, object{"result": "x"}).Refused(t, 409, "host_expired")
	rival.call("hosts/disconnect", object{"id": "laptop"})
	laptop.fenced("progress", first, object{"text": "x", "fence": uuid.NewString()}).Refused(t, 409, "stale_attempt")
	laptop.fenced("stopped", first, nil).Refused(t, 409, "invalid_stop")

	laptop.heartbeat()
	b.control(id, "pause", 200)
	assert.JSONEq(t, `{"status":"pause_requested"}`, laptop.fenced("progress", first, object{"text": "Half way."}).Body)
	laptop.fenced("complete", first, object{"result": "x"}).Refused(t, 409, "control_pending")
	assert.Equal(t, api.JobStatusPaused, harness.Decode[api.Job](t, laptop.fenced("stopped", first, nil), 200).Status)

	b.control(id, "resume", 200)
	again := laptop.take(id)
	laptop.fenced("complete", first, object{"result": "x"}).Refused(t, 409, "stale_attempt")
	require.Equal(t, 200, laptop.fenced("complete", again, object{"result": "Tidy."}).Status)
	assert.Equal(t, "Tidy.", *b.ended(id, api.JobStatusSucceeded).Result)

	audit := b.audit(id, "?includePayloads=true")
	assert.Equal(t, "Half way.", entriesOfType(audit, "job.progress")[0].Data.Text)
	assert.NotContains(t, harness.JSON(audit)+b.get(jobs+"/"+id+"/attempts").Body+b.Log(), again.Fence)

	b.post("/v1/bridge/admin/pause", "")
	assert.Empty(t, laptop.pending())
	laptop.heartbeat()
	laptop.claim(second).Refused(t, 409, "scheduler_paused")
}

func TestAHostThatGoesInterruptsItsJob(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	silent, leaving := b.host("silent"), b.host("leaving")
	lost, left := b.submit(ask("One.", forHost)), b.submit(ask("Two.", forHost))
	leaving.take(left)
	leaving.call("hosts/disconnect", object{"id": "leaving"})
	assert.Contains(t, *b.ended(left, api.JobStatusInterrupted).Error, "disconnected")

	attempt := silent.take(lost)
	b.Restart()
	assert.Equal(t, api.JobStatusRunning, b.job(lost).Status, "a lease outlives a quick restart")
	b.Clock.Advance(8 * time.Second)
	assert.Contains(t, *b.ended(lost, api.JobStatusInterrupted).Error, "lost its lease")
	silent.heartbeat()
	silent.fenced("complete", attempt, object{"result": "late"}).Refused(t, 409, "stale_attempt")
}

func TestAHostThatIgnoresAStopLosesItsJobAtTheTimeout(t *testing.T) {
	t.Parallel()
	b := serveHere(t, harness.Config{"default": harness.Config{"timeout": "5s"}})
	deaf := b.host("deaf")
	id := b.submit(ask("One.", forHost))
	deaf.take(id)
	b.control(id, "cancel", 200)
	harness.Eventually(t, "the job has ended", func() bool {
		deaf.heartbeat()
		b.Clock.Advance(time.Second)
		return b.job(id).Status != api.JobStatusCancelRequested
	})
	assert.Contains(t, *b.ended(id, api.JobStatusInterrupted).Error, "asked to stop")
}
