// Package codex drives Codex through its app-server protocol.
//
// Inference shares one isolated app-server, with an ephemeral thread for each call.
// An agent job has a process of its own.
package codex

import (
	"context"
	"log/slog"
	"sync"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// Worker is the worker.Worker of a Codex profile.
type Worker struct {
	settings worker.Settings
	program  *program.Program
	servers  *servers
	overage  *worker.OverageGuard
	// limitNames maps the id of each limit on one model to that model's name, in lower case.
	limitNames sync.Map
}

var (
	_ worker.Inferrer = (*Worker)(nil)
	_ worker.Agent    = (*Worker)(nil)
)

func newWorker(settings worker.Settings, supervisor *process.Supervisor, _ *slog.Logger) worker.Worker {
	p := program.New(product, settings, supervisor)
	return &Worker{
		settings: settings, program: p, overage: worker.NewOverageGuard(settings),
		servers: &servers{program: p, settings: settings, starting: make(chan struct{}, 1)},
	}
}

// Ignores implements worker.Inferrer.
func (*Worker) Ignores() []turn.Option {
	return []turn.Option{turn.OptionMaxTokens, turn.OptionTemperature, turn.OptionTopP, turn.OptionPDF}
}

// Probe implements worker.Worker. It asks an app-server, since `codex login status` knows nothing of the profile's provider.
func (w *Worker) Probe(ctx context.Context) worker.Health {
	return w.program.Probe(ctx, func(string) error {
		s, err := w.servers.acquire(ctx)
		if err != nil {
			return err
		}
		defer w.servers.release(s)
		read, err := s.call(ctx, "account/read", struct{}{})
		switch {
		case refusal(err) != "": // there is a sign-in, and the provider could not be asked about it
			return nil
		case err == nil && read.NeedsSignIn && read.Account == nil:
			w.servers.retire(s)
			return w.program.Fail(turn.FailSignedOut, "")
		}
		return err
	})
}

// Models implements worker.Worker.
func (w *Worker) Models(ctx context.Context) (worker.Models, error) {
	s, err := w.servers.acquire(ctx)
	if err != nil {
		return worker.Models{}, err
	}
	// Only a thread tells which model the profile's and the user's settings come to. It calls no model until it has a turn.
	t := s.open(false)
	defer w.finish(s, t)
	params := inferenceThread(w.settings.Model, "")
	params.Config = s.noMCP
	started, _ := t.call(ctx, "thread/start", params) // without it, only that model's size is unknown
	return s.catalog.listed(started.Model), nil
}

// Warm implements worker.Worker. If the start fails, the first call finds out why.
func (w *Worker) Warm() {
	if w.settings.Spares == 0 {
		return
	}
	go func() {
		if s, err := w.servers.acquire(context.Background()); err == nil {
			w.servers.release(s)
		}
	}()
}

// Close implements worker.Worker.
func (w *Worker) Close() { w.servers.close() }
