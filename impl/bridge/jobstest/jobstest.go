// Package jobstest runs the engine on a real database with a worker that the test plays, for what depends
// on an exact order of events. Everything else is tested through the server, in e2e.
package jobstest

import (
	"context"
	"log/slog"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/models"
)

// Worker answers with the function that it is, which is given the newest prompt.
type Worker func(ctx context.Context, prompt string) (turn.Answer, error)

// Infer emits the function's whole answer.
func (w Worker) Infer(ctx context.Context, call worker.Inference) (turn.Answer, error) {
	messages := call.Request.Messages
	result, err := w(ctx, messages[len(messages)-1].Text())
	if err == nil && call.Emit != nil {
		for _, event := range result.Events() {
			call.Emit(event)
		}
	}
	return result, err
}

// RunAgent reports a session and then calls the function.
func (w Worker) RunAgent(ctx context.Context, task worker.AgentRequest) (turn.Answer, error) {
	task.Report(worker.SessionStarted{ID: "00000000-0000-4000-8000-000000000000"})
	result, err := w(ctx, task.Prompt)
	return turn.Answer{Text: result.Text, Usage: result.Usage}, err
}

// Ignores nothing.
func (Worker) Ignores() []turn.Option { return nil }

// Probe finds nothing wrong.
func (Worker) Probe(context.Context) worker.Health { return worker.Health{} }

// Models has none to choose from.
func (Worker) Models(context.Context) (worker.Models, error) { return worker.Models{}, nil }

// Warm has nothing to start.
func (Worker) Warm() {}

// Close has nothing to end.
func (Worker) Close() {}

// Rig is a running engine with one profile, the default, on which anyone may run agents.
type Rig struct {
	Engine  *jobs.Engine
	Flows   *workflows.Runner
	Journal *journal.Journal
	Clock   *clock.Clock

	supervisor *process.Supervisor
}

const watchdogArgument = "watchdog"

// Main is the TestMain of a package that starts a Rig, whose watchdog is the test binary.
func Main(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != watchdogArgument {
		os.Exit(m.Run())
	}
	if process.Watch(os.Stdin) != nil {
		os.Exit(1)
	}
}

// Start runs an engine until Stop.
func Start(tb require.TestingT, db *models.DB, workspace string, concurrency int, w Worker) *Rig {
	cfg, settings := config.Default(), config.DefaultProfile("claude")
	cfg.Concurrency = concurrency
	if db.Shared() {
		cfg.Database, cfg.Node = "postgres://", "rig"
	}
	settings.Workspace, settings.AgentAccess = workspace, config.AgentAccessPrincipals
	profiles := profile.Set{profile.New(profile.Default, settings, w)}

	supervisor, err := process.NewSupervisor([]string{os.Args[0], watchdogArgument})
	require.NoError(tb, err)
	r := &Rig{supervisor: supervisor, Journal: journal.New(db), Clock: new(clock.Clock)}
	r.Engine = jobs.New(jobs.Parts{
		DB: db, Journal: r.Journal, Profiles: profiles, Config: cfg, Clock: r.Clock, Log: slog.Default(),
		Supervisor: supervisor,
	})
	r.Flows = workflows.New(db, r.Engine, r.Journal, profiles)
	require.NoError(tb, r.Engine.Start(context.Background()))
	return r
}

// Stop stops the engine gracefully.
func (r *Rig) Stop(tb require.TestingT) {
	require.NoError(tb, r.Engine.Drain(context.Background()))
	r.Engine.Close()
	r.supervisor.Close()
}

// Workspace returns a new folder by its real path.
func Workspace(tb testing.TB) string {
	dir, err := config.RealFolder(tb.TempDir())
	require.NoError(tb, err)
	return dir
}
