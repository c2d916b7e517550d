package claude

import (
	"context"
	"errors"
	"fmt"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// errStale is the failure of a warm process before the provider heard from it. Its connection
// or its view of the sign-in may have gone stale while it waited, or it may have died.
var errStale = errors.New("a warm process failed")

// Infer implements worker.Worker.
func (w *Worker) Infer(ctx context.Context, call worker.Inference) (turn.Answer, error) {
	underWay := w.spares.holdOff()
	defer underWay()
	emit := call.Emit
	call.Emit = func(event turn.Event) {
		if emit != nil {
			emit(event)
		}
		underWay()
	}
	// Each of the two retries can happen once: a cold process is not stale, and a schema is dropped once.
	for warm := true; ; {
		result, err := w.infer(ctx, call, warm)
		if errors.Is(err, errStale) {
			w.log.DebugContext(ctx, "replacing a warm process", "error", err)
			warm = false
			continue
		}
		if dropped, ok := errors.AsType[droppedError](err); ok {
			if err = w.loosen(dropped.functions); err == nil {
				continue
			}
		}
		return result, err
	}
}

func (w *Worker) infer(ctx context.Context, call worker.Inference, warm bool) (turn.Answer, error) {
	c := newConversation(call, w.settings, w.isDropped)
	s, past, warm, err := w.acquire(ctx, c, warm)
	if err != nil {
		return turn.Answer{}, err
	}
	r := &reply{session: s, conversation: c, call: call, answer: turn.AnswerBuilder{Emit: call.Emit}, calls: map[int]int{}}
	if err = w.prepare(ctx, s, c, past); err == nil {
		err = r.read(ctx)
	}
	if err != nil {
		s.End()
		if program.Is(err, turn.FailSignedOut) {
			w.spares.drain() // they have read the same sign-in
		}
		if warm && !r.reached && r.answer.Empty() && mayBeStale(err) {
			err = fmt.Errorf("%w: %w", errStale, err)
		}
		return turn.Answer{Usage: r.usage.neutral()}, err
	}
	result := r.result()
	if r.restful(result) && r.settle(ctx) == nil && r.resumable(result) && (call.CanPark == nil || call.CanPark(result)) {
		w.parked.put(c.keyAfter(result), s)
	} else {
		s.Kill()
	}
	return result, nil
}

func mayBeStale(err error) bool {
	return program.Is(err, turn.FailCLICrashed) || program.Is(err, turn.FailSignedOut) || program.Is(err, turn.FailProvider)
}

// acquire returns the best process for a conversation, and the past turns that it has yet to be told.
func (w *Worker) acquire(
	ctx context.Context, c *conversation, mayBeWarm bool,
) (s *session, past []turn.Exchange, warm bool, err error) {
	if s = w.parked.take(c.key); s != nil {
		if mayBeWarm && c.fits(s) {
			return s, nil, true, nil
		}
		s.Kill()
	}
	if len(c.past) > maxRecalled {
		s, err = w.startSeeded(ctx, c)
		return s, nil, false, err
	}
	if mayBeWarm {
		if s = w.spares.take(c.setup); s != nil {
			return s, c.past, true, nil
		}
	}
	s, err = startSession(ctx, w.program, inferenceLaunch(w.settings))
	return s, c.past, false, err
}

// prepare brings a session to the point where only the last turn is missing.
func (w *Worker) prepare(ctx context.Context, s *session, c *conversation, past []turn.Exchange) error {
	if s.setup.Load() == nil {
		s.initialise(c.setup)
	}
	if s.tuning != c.tuning {
		s.tuning = c.tuning
		s.ask(c.tuning.request(w.settings.Env))
	}
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	return s.recall(ctx, c.messages(past...))
}

func (w *Worker) isDropped(function worker.Function) bool {
	_, dropped := w.dropped.Get(string(function.Schema))
	return dropped
}

// loosen notes that these functions must be offered with their schemas in words.
func (w *Worker) loosen(functions []worker.Function) error {
	for _, function := range functions {
		if string(function.Schema) == string(worker.AnyObject) {
			return w.program.Fail(turn.FailRejected, "Claude Code will not offer the function "+function.Name)
		}
		w.dropped.Add(string(function.Schema), struct{}{})
	}
	return nil
}
