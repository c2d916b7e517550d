package profile_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/config"
)

// lateStarter fails the first time that it is asked for its models.
type lateStarter struct {
	worker.Worker
	asked int
}

func (w *lateStarter) Models(context.Context) (worker.Models, error) {
	if w.asked++; w.asked == 1 {
		return worker.Models{}, errors.New("not yet")
	}
	return worker.Models{Names: []string{"opus"}}, nil
}

func TestOnlyAFailedListOfModelsIsAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cli, settings := &lateStarter{}, config.DefaultProfile("claude")
		settings.Command = "/absent"
		p := profile.New(profile.Default, settings, cli)
		assert.Empty(t, p.Natives(t.Context()).Names)
		assert.Empty(t, p.Natives(t.Context()).Names)
		for range 2 {
			time.Sleep(time.Minute)
			assert.Equal(t, []string{"opus"}, p.Natives(t.Context()).Names)
		}
		assert.Equal(t, 2, cli.asked)
	})
}
