// Package acp is the worker for any agent that speaks the Agent Client Protocol, such as OpenCode or Gemini CLI. It
// offers no inference, since the protocol has no way to take an agent's tools and instructions from it.
package acp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync/atomic"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// Kind declares the worker.
var Kind = worker.Kind{
	Name: "acp",
	New: func(settings worker.Settings, supervisor *process.Supervisor, _ *slog.Logger) worker.Worker {
		named := product
		named.Title = filepath.Base(settings.Command)
		return &Worker{settings: settings, program: program.New(named, settings, supervisor), first: make(chan struct{}, 1)}
	},
	// An agent may bill any provider, by its model or by any of its settings.
	Account:     func(s worker.Settings) []string { return []string{s.Command, s.Model, fmt.Sprint(s.Args, s.Env)} },
	Anonymous:   func(worker.Settings) bool { return false },
	Inherits:    product.Inherits,
	RefuseAgent: refuseAgent,
}

var product = program.Product{
	Remedies: map[turn.FailureCode]string{
		turn.FailCLIMissing: "Set profiles.{profile}.command to its program, and args to what makes it speak ACP.",
		turn.FailSignedOut:  "Run `{command}` as the user that runs Switchboard and sign in, or put its key in profiles.{profile}.env.",
		turn.FailCLIHung: "Check that profiles.{profile}.args make it speak ACP, as `acp` or `--acp` may, " +
			"and that its provider answers. Or raise profiles.{profile}.stall_timeout.",
		turn.FailCLICrashed: "Check that profiles.{profile}.args make it speak ACP, and run `{command}` by hand.",
	},
}

func refuseAgent(settings worker.Settings) error {
	if settings.Permissions == worker.PermissionsReadOnly {
		return errors.New("an ACP agent decides for itself when to ask, so it cannot be held to read-only")
	}
	return nil
}

// launch starts the agent in a folder. Left to itself, OpenCode 1.19 runs any command unasked. It gets no subagents, since
// it does not pass their requests for permission on, and would wait for ever. Other agents do not read the variable.
func launch(dir string, permissions worker.Permissions) program.Launch {
	rules := `{"bash":"ask","edit":"ask","webfetch":"ask","task":"deny"}`
	if permissions == worker.PermissionsBypass {
		rules = `{"task":"deny"}`
	}
	return program.Launch{Dir: dir, Switches: map[string]string{"OPENCODE_PERMISSION": rules}}
}

// Worker serves one profile.
type Worker struct {
	settings worker.Settings
	program  *program.Program
	// started is true once the agent has opened a session. Until then only the holder of first starts it, since OpenCode
	// crashes when two of it create its database at once.
	started atomic.Bool
	first   chan struct{}
}

// Probe opens a session in an empty folder, which is where the protocol has an agent ask for a sign-in.
func (w *Worker) Probe(ctx context.Context) worker.Health {
	var version string
	health := w.program.Probe(ctx, func(string) error {
		if err := refuseAgent(w.settings); err != nil {
			return &turn.Failure{Code: turn.FailCLIError, Message: fmt.Sprintf("profiles.%s.permissions: %v.", w.settings.Profile, err)}
		}
		dir, err := w.program.Scratch("empty")
		if err != nil {
			return err
		}
		c, _, err := w.start(ctx, worker.AgentRequest{Dir: dir})
		if err != nil {
			return err
		}
		defer c.close()
		if c.agent.AgentInfo != nil {
			version = c.agent.AgentInfo.Name + " " + c.agent.AgentInfo.Version
		}
		return nil
	})
	health.Version = version
	return health
}

// Models lists none, since an agent names them only in a session. A caller can still ask for one by its name.
func (*Worker) Models(context.Context) (worker.Models, error) { return worker.Models{}, nil }

// Warm has nothing to start, since each job has a process of its own.
func (*Worker) Warm() {}

// Close has nothing to end.
func (*Worker) Close() {}
