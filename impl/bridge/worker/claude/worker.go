// Package claude drives Claude Code through its stream-json protocol.
//
// Inference takes one isolated process for each conversation: the one parked after the previous
// answer, else a spare, else a new one. An agent job has a process of its own.
package claude

import (
	"context"
	"encoding/json"
	"log/slog"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// droppedSchemas is how many schemas are remembered as ones that the CLI drops. It is well above
// the most functions in one request.
const droppedSchemas = 1024

// Worker is the worker.Worker of a Claude Code profile.
type Worker struct {
	settings worker.Settings
	program  *program.Program
	log      *slog.Logger
	spares   *spares
	parked   *parking
	dropped  *lru.Cache[string, struct{}]
}

var (
	_ worker.Inferrer = (*Worker)(nil)
	_ worker.Agent    = (*Worker)(nil)
)

func newWorker(settings worker.Settings, supervisor *process.Supervisor, log *slog.Logger) worker.Worker {
	w := &Worker{
		settings: settings,
		program:  program.New(product, settings, supervisor),
		log:      log,
		parked:   &parking{limit: own(settings).Parked, idle: settings.IdleTimeout},
	}
	w.dropped, _ = lru.New[string, struct{}](droppedSchemas)
	w.spares = newSpares(settings.Spares, settings.IdleTimeout, func(ctx context.Context) (*session, error) {
		return startSession(ctx, w.program, inferenceLaunch(settings))
	})
	return w
}

// Ignores implements worker.Worker.
func (w *Worker) Ignores() []turn.Option {
	if own(w.settings).PassSampling {
		return nil
	}
	return []turn.Option{turn.OptionTemperature, turn.OptionTopP}
}

// Probe implements worker.Worker. The sign-in check is local: it cannot tell that a key has been revoked.
func (w *Worker) Probe(ctx context.Context) worker.Health {
	return w.program.Probe(ctx, func(path string) error {
		output, err := w.program.Output(ctx, path, "auth", "status")
		var status struct {
			LoggedIn bool `json:"loggedIn"`
		}
		if json.Unmarshal(output, &status) == nil && !status.LoggedIn {
			return w.program.Fail(turn.FailSignedOut, "")
		}
		return err
	})
}

// Models implements worker.Worker.
func (w *Worker) Models(ctx context.Context) (names []string, err error) {
	s, err := startSession(ctx, w.program, inferenceLaunch(w.settings))
	if err != nil {
		return nil, err
	}
	defer s.End()
	s.initialise(&setup{})
	for {
		l, err := s.next(ctx, false)
		if err != nil {
			return nil, err
		}
		for _, model := range l.Response.Response.Models {
			if model.Name != "default" {
				names = append(names, model.Name)
			}
		}
		if l.Type == "control_response" {
			return names, nil
		}
	}
}

// Warm implements worker.Worker.
func (w *Worker) Warm() { w.spares.warm() }

// Close implements worker.Worker.
func (w *Worker) Close() {
	w.spares.close()
	w.parked.close()
}
