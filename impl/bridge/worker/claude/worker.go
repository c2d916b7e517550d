// Package claude drives Claude Code through its stream-json protocol.
//
// Inference takes one isolated process for each conversation: the one parked after the previous
// answer, else a parked one that is rewound, else a spare, else a new one. An agent job has a process of its own.
package claude

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// droppedSchemas is how many schemas are remembered as ones that the CLI drops. It is well above
// the most functions in one request.
const droppedSchemas = 2 * turn.MaxTools

// Worker is the worker.Worker of a Claude Code profile.
type Worker struct {
	settings worker.Settings
	program  *program.Program
	log      *slog.Logger
	spares   *spares
	parked   *parking
	overage  *worker.OverageGuard
	// dropped holds the schemas for which the CLI leaves a function out.
	dropped *lru.Cache[string, struct{}]
	// models is the list that came with the latest reading of the account's limits.
	models atomic.Pointer[modelList]
	// markRefused is when the provider last refused our mark for its cache.
	markRefused atomic.Pointer[time.Time]
}

var (
	_ worker.Inferrer = (*Worker)(nil)
	_ worker.Agent    = (*Worker)(nil)
)

func newWorker(settings worker.Settings, supervisor *process.Supervisor, log *slog.Logger) worker.Worker {
	w := &Worker{
		settings: settings,
		program:  program.New(product, settings, supervisor),
		overage:  worker.NewOverageGuard(settings),
		log:      log,
		parked:   &parking{limit: own(settings).Parked, idle: settings.IdleTimeout},
	}
	w.dropped, _ = lru.New[string, struct{}](droppedSchemas)
	w.spares = newSpares(settings.Spares, settings.IdleTimeout, w.startBlank)
	w.models.Store(&modelList{})
	return w
}

// startBlank starts an isolated process that is not yet initialised.
func (w *Worker) startBlank(ctx context.Context) (*session, error) {
	launch, err := w.isolated(inferenceLaunch(w.settings))
	if err != nil {
		return nil, err
	}
	return startSession(ctx, w.program, launch)
}

// Ignores implements worker.Inferrer.
func (w *Worker) Ignores() []turn.Option {
	if own(w.settings).PassSampling {
		return []turn.Option{turn.OptionCachedSearch}
	}
	return []turn.Option{turn.OptionCachedSearch, turn.OptionTemperature, turn.OptionTopP}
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
func (w *Worker) Models(ctx context.Context) (listed worker.Models, err error) {
	s, err := w.startBlank(ctx)
	if err != nil {
		return listed, err
	}
	defer s.Kill()
	s.initialise(&setup{})
	if err := s.awaitReplies(ctx); err != nil {
		return listed, err
	}
	for _, model := range s.models {
		if model.Alias != "default" {
			listed.Names = append(listed.Names, model.Alias)
		}
	}
	listed.ContextWindows = contextWindows(ctx, s, listed.Names)
	return listed, nil
}

// contextWindows asks about the profile's own model, and then switches to each of the others. A CLI that refuses
// leaves the rest unknown.
func contextWindows(ctx context.Context, s *session, names []string) map[string]int {
	windows := map[string]int{}
	for _, name := range append([]string{""}, names...) {
		if name != "" {
			s.ask(chooseModel(name))
			if s.awaitReplies(ctx) != nil {
				break
			}
		}
		s.ask(askContext)
		if s.awaitReplies(ctx) != nil {
			break
		}
		windows[name] = s.contextWindow
	}
	return windows
}

// Warm implements worker.Worker. It also reads the account's limits, so that the first call need not wait for that.
func (w *Worker) Warm() {
	if w.settings.Spares == 0 {
		return
	}
	w.spares.warm()
	go func() {
		if launch, err := w.isolated(inferenceLaunch(w.settings)); err == nil {
			_ = w.checkOverage(w.spares.life, launch, "", func(worker.Quota) {}) // a call would get the same refusal
		}
	}()
}

// Close implements worker.Worker.
func (w *Worker) Close() {
	w.spares.close()
	w.parked.close()
}
