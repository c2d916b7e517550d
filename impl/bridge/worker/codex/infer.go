package codex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// errNotBegun is the death of a server before the provider heard of the call, which can therefore be made again.
var errNotBegun = errors.New("a warm process failed")

// Infer implements worker.Worker.
func (w *Worker) Infer(ctx context.Context, call worker.Inference) (turn.Answer, error) {
	result, err := w.infer(ctx, call)
	if errors.Is(err, errNotBegun) {
		result, err = w.infer(ctx, call)
	}
	return result, err
}

func (w *Worker) infer(ctx context.Context, call worker.Inference) (turn.Answer, error) {
	s, err := w.servers.acquire(ctx)
	if err != nil {
		return turn.Answer{}, err
	}
	r := &reply{
		thread: s.open(false), call: call, names: worker.NewNames(call.Request, reservedNames),
		answer: turn.AnswerBuilder{Emit: call.Emit},
	}
	if err = w.begin(ctx, s, r); err == nil {
		err = r.read(ctx)
	} else if program.Is(err, turn.FailCLICrashed) && refusal(err) == "" {
		w.servers.retire(s)
		err = fmt.Errorf("%w: %w", errNotBegun, err)
	}
	if program.Is(err, turn.FailSignedOut) {
		w.servers.retire(s) // it reads the sign-in only when it starts
	}
	finish := func() {
		if !r.stop(func(*message) {}) {
			s.Kill()
		}
		r.forget()
		w.servers.release(s)
	}
	if err != nil {
		finish()
		return turn.Answer{Usage: r.usage}, err
	}
	defer func() { go finish() }()
	return r.answer.Answer(r.cutShort, r.usage), nil
}

// begin gives a new thread the conversation, and starts its turn.
func (w *Worker) begin(ctx context.Context, s *server, r *reply) error {
	request := r.call.Request
	params := inferenceThread(cmp.Or(request.Model, w.settings.Model), strings.Join(request.System, "\n\n"))
	params.Config, params.Tools = s.quiet, functions(request.Tools, r.names, false)
	started, err := r.thread.call(ctx, "thread/start", params)
	if strings.Contains(refusal(err), "schema") {
		params.Tools = functions(request.Tools, r.names, true)
		started, err = r.thread.call(ctx, "thread/start", params)
	}
	if err != nil {
		return err
	}
	if len(started.InstructionSources) > 0 {
		w.warnOfInstructions.Do(func() {
			w.log.WarnContext(ctx,
				"Codex adds these files to every completion; give the profile a CODEX_HOME of its own to avoid that",
				"files", started.InstructionSources)
		})
	}
	items := history(request.Messages, r.names)
	start := turnParams{ThreadID: r.id, Input: asInput(items), Effort: s.catalog.effort(started.Model, request.Effort)}
	if len(start.Input) == 0 {
		if _, err := r.thread.call(ctx, "thread/inject_items", turnParams{ThreadID: r.id, Items: items}); err != nil {
			return err
		}
	}
	if request.ShowReasoning {
		start.Summary = "auto"
	}
	// Codex sends any schema as strict, and the provider refuses one that was not written for that.
	if request.Format.Strict {
		start.Schema = request.Format.Schema
	}
	r.ask("turn/start", start)
	return nil
}
