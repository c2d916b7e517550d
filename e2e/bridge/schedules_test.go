package bridge_test

import (
	"fmt"
	"io"
	"mime/quotedprintable"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/mailtest"
	"github.com/switchboard/switchboard/gen/api"
)

const (
	schedules = "/v1/bridge/admin/schedules"
	nightly   = schedules + "/nightly"
)

func (b bridge) putSchedule(request api.ScheduleRequest) api.Schedule {
	b.t.Helper()
	request.TemplateID = "t"
	return harness.Decode[api.Schedule](b.t, b.Do(b.OwnerToken, "PUT", nightly, harness.JSON(request)), 200)
}

// fired waits until the schedule's next time has moved on from what it was.
func (b bridge) fired(before api.Schedule) (after api.Schedule) {
	b.t.Helper()
	harness.Eventually(b.t, "the schedule has come due", func() bool {
		after = harness.Decode[api.Schedule](b.t, b.get(nightly), 200)
		return after.NextAt.After(before.NextAt)
	})
	return after
}

func (b bridge) countRuns() int {
	return len(harness.Decode[api.WorkflowRunList](b.t, b.get(runs), 200).Runs)
}

func TestAScheduleRunsOnceNeverOverlapsAndCatchesUpOnce(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	b.saveTemplate(`{inputs: [name], steps: [{id: ask, approval: "{{input.name}}"}]}`)
	// Its time is hours away, so that only the test's clock makes it due.
	request := api.ScheduleRequest{
		Cron: fmt.Sprintf("0 %d * * *", (time.Now().UTC().Hour()+12)%24), Timezone: "UTC", Inputs: map[string]string{"name": "x"},
	}
	schedule := b.putSchedule(request)
	approveLastRun := func() {
		b.decide(b.asked(b.stepJob(schedule.LastRun.ID, "ask")), "approve", "")
		assert.Equal(t, "nightly", b.runEnded(schedule.LastRun.ID, api.JobStatusSucceeded).ScheduleID)
	}
	assert.Equal(t, schedule, b.putSchedule(request))
	b.Do(b.OwnerToken, "DELETE", templates+"/t", "").Refused(t, 409, "template_in_use")

	b.Clock.Advance(12 * time.Hour)
	schedule = b.fired(schedule)
	b.Restart()
	b.Clock.Advance(24 * time.Hour)
	schedule = b.fired(schedule)
	assert.Contains(t, schedule.Missed, schedule.LastRun.ID)
	b.post(nightly+"/run", "").Refused(t, 409, "schedule_busy")
	assert.Equal(t, 1, b.countRuns())
	approveLastRun()

	b.Stop()
	b.Clock.Advance(10 * 24 * time.Hour)
	b.Restart()
	schedule = b.fired(schedule)
	assert.Empty(t, schedule.Missed)
	assert.True(t, schedule.NextAt.After(b.Clock.Now()))
	approveLastRun()

	assert.True(t, harness.Decode[api.Schedule](t, b.post(nightly+"/pause", ""), 200).Paused)
	assert.True(t, b.putSchedule(request).Paused)
	b.Clock.Advance(3 * 24 * time.Hour)
	for range 2 {
		assert.Equal(t, 202, b.post(nightly+"/run", "", "Idempotency-Key", "k").Status)
	}
	schedule = harness.Decode[api.Schedule](t, b.post(nightly+"/resume", ""), 200)
	assert.True(t, schedule.NextAt.After(b.Clock.Now()))
	approveLastRun()
	assert.Equal(t, 3, b.countRuns())

	b.saveTemplate(`steps: [{id: ask, approval: "It takes no input now."}]`)
	b.Clock.Advance(24 * time.Hour)
	assert.Contains(t, b.fired(schedule).Missed, "inputs")
}

func TestAScheduleThatCouldNotRunIsRefused(t *testing.T) {
	t.Parallel()
	b := serveIdle(t)
	b.saveTemplate(`steps: [{id: a, run: "true"}]`)
	for fields, cause := range map[string]string{
		`"cron": "daily", "templateId": "t"`:                        "cron:",
		`"cron": "@daily", "templateId": "t", "timezone": "Mars"`:   "timezone:",
		`"cron": "@daily", "templateId": "other"`:                   "template",
		`"cron": "@daily", "templateId": "t", "inputs": {"a": ""}`:  "inputs",
		`"cron": "@daily", "templateId": "t", "folder": "/no/such"`: "Step a",
	} {
		assert.Contains(t, b.Do(b.OwnerToken, "PUT", nightly, "{"+fields+"}").Body, cause)
	}
	assert.Empty(t, harness.Decode[api.ScheduleList](t, b.get(schedules), 200).Schedules)
}

func TestARunHasOneNoticeAndManyJobsHaveADigest(t *testing.T) {
	t.Parallel()
	outbox := mailtest.StartSMTP(t)
	model := fakemodel.New(t, func(request *fakemodel.Request) fakemodel.Reply {
		if request.Contains("Too much") {
			return fakemodel.Overflow()
		}
		return fakemodel.Say("Done.")
	})
	b := serveHere(t, harness.Config{"default": harness.Profile(model.CLI(scripted))}, harness.Config{
		"inbox":  harness.Config{"smtp": harness.Config{"url": "smtp://" + outbox.Address, "from": "inbox@example.com"}},
		"notify": harness.Config{"email": "owner@example.com", "server_url": "https://example.com/"},
	})
	newest := func(count int) string {
		harness.Eventually(t, "the mail has come", func() bool { return len(outbox.Mails()) >= count })
		text, err := io.ReadAll(quotedprintable.NewReader(strings.NewReader(outbox.Mails()[count-1].Raw)))
		require.NoError(t, err)
		return string(text)
	}
	id := b.runTemplate(`steps: [{id: write, prompt: Go.}, {id: test, run: "echo private; exit 1"}, {id: more, run: "true"}]`, nil)
	notice := newest(1)
	assert.Regexp(t, `write: succeeded\s+- test: failed \(command_failed\)\s+- more: not started`, notice)
	assert.Contains(t, notice, "https://example.com/console/workflows/runs/"+id)
	assert.NotContains(t, notice, "private")

	b.post("/v1/bridge/admin/pause", "")
	var ids []string
	for range 199 {
		ids = append(ids, b.submit(ask("Hello", inBackground)))
	}
	failed := b.submit(ask("Too much", inBackground))
	b.post("/v1/bridge/admin/resume", "")
	b.ended(failed, api.JobStatusFailed)
	for _, id := range ids {
		b.ended(id, api.JobStatusSucceeded)
	}
	newest(3)
	b.Restart()
	b.Clock.Advance(time.Minute)
	digest := newest(4)
	assert.Regexp(t, `(?s)198 more.*1 × A background job ended: failed.*197 × A background job ended: succeeded\s+`+
		`A background job ended: failed\s+It is `+failed, digest)
	assert.Len(t, outbox.Mails(), 4)
}
