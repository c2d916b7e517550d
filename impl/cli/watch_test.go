package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
)

func TestOnlyAJobThatSomebodyPausedIsSaidToNeedResuming(t *testing.T) {
	t.Parallel()
	held, stopped := string(jobs.TriggerHold), string(jobs.TriggerStop)
	assert.Equal(t, "The server stopped. The job goes on by itself once it is back.", whyPaused(api.Detail{Reason: held}))
	assert.Equal(t, "The quota is used up.", whyPaused(api.Detail{Reason: held, Error: "The quota is used up."}))
	assert.Equal(t, "`switchboard jobs resume` goes on with it.", whyPaused(api.Detail{Reason: stopped}))
}
