package bridge_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

func using(share float64, reply fakemodel.Reply) fakemodel.Reply {
	reply.Quota = &fakemodel.Quota{Used: share, ResetsAt: time.Now().Add(time.Hour)}
	return reply
}

func TestBackgroundWorkStopsAtTheReserveAndWaitingCallsGoOn(t *testing.T) {
	t.Parallel()
	harness.OnEachKind(t, func(t *testing.T, worker string) {
		fine := fakemodel.Say("Fine.")
		model := fakemodel.New(t, fakemodel.Sequence(using(0.5, fine), using(0.8, fine)))
		cli := model.CLI(worker)
		b := serveOn(t, worker, harness.Config{
			"default": harness.Profile(cli, harness.Config{"reserve": "20%"}), "urgent": harness.Profile(cli),
		})
		b.ended(b.submit(ask("One", inBackground)), api.JobStatusSucceeded)
		b.ended(b.submit(ask("Two", inBackground)), api.JobStatusSucceeded)
		id := b.submit(ask("Three", inBackground))
		b.Restart()
		assert.Equal(t, api.WaitingReasonReserve, b.job(id).Waiting.Reason)
		assert.Equal(t, []string{"default"}, b.status().Scheduler.Gates[0].Profiles)
		assert.Equal(t, "Fine.", b.say(ask("In the morning")))
		assert.Equal(t, api.JobStatusQueued, b.job(id).Status)

		b.post(jobs+"/"+id+"/move", `{"profile": "urgent"}`)
		b.ended(id, api.JobStatusSucceeded)
	})
}

func TestAnAgentIsStoppedAtTheReserveAndGoesOnAfterTheReset(t *testing.T) {
	t.Parallel()
	b, model := serveScript(t, fakemodel.Sequence(
		fakemodel.Shell("echo marmalade"), using(0.9, fakemodel.Shell("true")), using(0.1, fakemodel.Say("Done.")),
	), harness.Config{"reserve": 0.25})
	id := b.startAgent(api.JobRequest{Prompt: "Work all night."})
	held := b.paused(id)
	assert.Equal(t, api.HoldReserve, held.Hold)
	assert.Contains(t, held.Error, "90%")
	b.post(jobs+"/"+id+"/resume", "").Refused(t, 409, "reset_pending")

	b.Clock.Advance(61 * time.Minute)
	b.ended(id, api.JobStatusSucceeded)
	assert.True(t, model.Last().Contains("marmalade"))
	assert.Empty(t, b.status().Scheduler.Gates)
}
