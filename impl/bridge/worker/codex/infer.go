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

// errStale is the failure of a server before the provider heard of the call, which another server can therefore make.
var errStale = errors.New("a warm process failed")

// Infer implements worker.Inferrer.
func (w *Worker) Infer(ctx context.Context, call worker.Inference) (turn.Answer, error) {
	answer, err := w.infer(ctx, call)
	if errors.Is(err, errStale) {
		return w.infer(ctx, call)
	}
	return answer, err
}

func (w *Worker) infer(ctx context.Context, call worker.Inference) (turn.Answer, error) {
	s, err := w.servers.acquire(ctx)
	if err != nil {
		return turn.Answer{}, err
	}
	r := &reply{
		thread: s.open(false),
		call:   call,
		names:  worker.NewNames(call.Request, reservedNames),
		limits: limits{worker: w, report: call.ReportQuota},
		answer: turn.AnswerBuilder{Emit: call.Emit},
	}
	err = w.begin(ctx, s, r)
	if program.Is(err, turn.FailCLICrashed) || program.Is(err, turn.FailIsolation) {
		// It has died, or the user has written instructions since it started.
		w.servers.retire(s)
		err = fmt.Errorf("%w: %w", errStale, err)
	}
	if err == nil {
		err = r.read(ctx)
	}
	if program.Is(err, turn.FailSignedOut) {
		w.servers.retire(s) // it reads the sign-in only when it starts
	}
	if err != nil {
		w.finish(s, r.thread)
		return turn.Answer{Usage: r.usage}, err
	}
	go w.finish(s, r.thread) // the caller need not wait for that
	return r.answer.Answer(r.cutShort, r.usage), nil
}

// finish ends a thread and releases its server.
func (w *Worker) finish(s *server, t *thread) {
	if !t.stop(func(*message) {}) {
		w.servers.retire(s)
		s.Kill()
	}
	t.forget()
	w.servers.release(s)
}

// begin gives a new thread the conversation, and starts its turn.
func (w *Worker) begin(ctx context.Context, s *server, r *reply) error {
	request := r.call.Request
	params := inferenceThread(cmp.Or(request.Model, w.settings.Model), strings.Join(request.System, "\n\n"))
	params.Config, params.Tools = s.noMCP, functions(request.Tools, r.names, false)
	params.Config.Search = request.Search
	started, err := r.thread.call(ctx, "thread/start", params)
	if strings.Contains(refusal(err), "schema") {
		params.Tools = functions(request.Tools, r.names, true)
		started, err = r.thread.call(ctx, "thread/start", params)
	}
	if err != nil {
		return err
	}
	if len(started.InstructionSources) > 0 {
		return w.program.Fail(turn.FailIsolation, "it would add the user's instructions to the prompt")
	}
	r.limits.model = started.Model
	if err := r.limits.checkOverage(ctx, s.conn); err != nil {
		return err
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
