// Package claude drives the claude CLI.
package claude

import (
	"context"
	"errors"
	"log/slog"

	"github.com/switchboard/switchboard/impl/turn"
	"github.com/switchboard/switchboard/impl/worker"
	"github.com/switchboard/switchboard/impl/worker/process"
)

// Worker is a worker.Worker.
type Worker struct{}

var _ worker.Worker = (*Worker)(nil)

// New returns the worker of one profile. It starts nothing.
func New(worker.Settings, *process.Supervisor, *slog.Logger) *Worker { return &Worker{} }

// Infer implements worker.Worker.
func (*Worker) Infer(context.Context, worker.Inference) (turn.Result, error) {
	return turn.Result{}, errors.ErrUnsupported
}

// RunAgent implements worker.Worker.
func (*Worker) RunAgent(context.Context, worker.Task) (worker.Outcome, error) {
	return worker.Outcome{}, errors.ErrUnsupported
}

// Ignores implements worker.Worker.
func (*Worker) Ignores() []turn.Option { return nil }

// Probe implements worker.Worker.
func (*Worker) Probe(context.Context) worker.Health { return worker.Health{} }

// Warm implements worker.Worker.
func (*Worker) Warm() {}

// Close implements worker.Worker.
func (*Worker) Close() {}
