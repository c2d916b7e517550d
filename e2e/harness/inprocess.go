package harness

import (
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/scripted"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/endpoint"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/server"
)

// Serve returns a server that runs inside the test's own process, on a Clock that the test can advance. Every profile
// but an endpoint's gets the scripted worker, so no CLI is ever started. A test that needs a real CLI or a signal uses Start instead.
func Serve(tb testing.TB, config Config) *Server {
	tb.Helper()
	s := New(tb, config)
	s.Clock = new(clock.Clock)
	s.Restart()
	return s
}

// runInProcess starts the server, which closes the banner when it has stopped.
func (s *Server) runInProcess(log *os.File, banner io.WriteCloser) {
	flags := config.Flags{File: filepath.Join(s.folder, "config.yaml"), DataDir: s.DataDir, Listen: s.listen}
	cfg, err := config.Load(flags, s.getenv)
	require.NoError(s.tb, err)
	if len(cfg.Profiles) == 0 { // the server would look for CLIs on this machine's PATH
		cfg.Profiles = map[string]config.Profile{"default": config.DefaultProfile("claude")}
	}

	ctx, stop := context.WithCancel(context.Background())
	exited := make(chan error, 1)
	s.terminate, s.exited = stop, exited
	options := server.Options{
		Log:    slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: cfg.Log.Level})),
		Banner: banner, Watchdog: []string{s.Binary, "watchdog"}, Clock: s.Clock, NewWorker: scriptedUnlessEndpoint,
	}
	go func() {
		defer banner.Close()
		defer log.Close()
		err := server.Run(ctx, cfg, options)
		if err != nil {
			options.Log.Error("the server ended", "cause", err)
		}
		exited <- err
	}()
}

// scriptedIfNamed gives the scripted worker to a profile whose command names it, and leaves the rest their CLIs.
func scriptedIfNamed(settings worker.Settings) worker.Worker {
	if filepath.Base(settings.Command) == fakemodel.ScriptedWorker {
		return scripted.New(settings)
	}
	return nil
}

func scriptedUnlessEndpoint(settings worker.Settings) worker.Worker {
	if _, isEndpoint := settings.Own.(*endpoint.Settings); isEndpoint {
		return nil
	}
	return scripted.New(settings)
}
