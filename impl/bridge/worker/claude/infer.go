package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// errStale is the failure of a warm process before the provider heard from it. Its connection
// or its view of the sign-in may have gone stale while it waited, or it may have died.
var errStale = errors.New("a warm process failed")

// Infer implements worker.Inferrer.
func (w *Worker) Infer(ctx context.Context, call worker.Inference) (turn.Answer, error) {
	launch, err := w.isolated(inferenceLaunch(w.settings))
	if err != nil {
		return turn.Answer{}, err
	}
	if err := w.checkOverage(ctx, launch, call.Request.Model, call.ReportQuota); err != nil {
		return turn.Answer{}, err
	}
	call.Request.Messages, err = fitPictures(call.Request.Messages)
	if err != nil {
		return turn.Answer{}, err
	}

	resumeRefill := w.spares.pauseRefill()
	defer resumeRefill()
	observed := call
	observed.Emit = func(event turn.Event) {
		if call.Emit != nil {
			call.Emit(event)
		}
		resumeRefill()
	}
	observed.Quota = func(quota worker.Quota) {
		w.overage.Note(call.Request.Model, quota)
		call.ReportQuota(quota)
	}

	if refused := w.markRefused.Load(); refused != nil && time.Since(*refused) < unmarkedFor {
		launch.mark = nil
	}
	// Each of the retries can happen once: a new process is not stale, and a mark or a schema is dropped once.
	mayBeWarm := true
	for {
		answer, err := w.infer(ctx, observed, launch, mayBeWarm)
		if errors.Is(err, errStale) {
			w.log.DebugContext(ctx, "replacing a warm process", "error", err)
			mayBeWarm = false
			continue
		}
		if refusesMark(err) && (launch.mark != nil || mayBeWarm) { // a parked process may still have one
			w.markRefused.Store(new(time.Now()))
			launch.mark, mayBeWarm = nil, false
			continue
		}
		dropped, ok := errors.AsType[droppedError](err)
		if !ok {
			return answer, err
		}
		if err := w.noteDropped(dropped.functions); err != nil {
			return answer, err
		}
	}
}

func (w *Worker) infer(
	ctx context.Context, call worker.Inference, launch routedLaunch, mayBeWarm bool,
) (turn.Answer, error) {
	c := newConversation(call, w.settings, w.isDropped)
	c.mark = launch.mark
	got, err := w.acquire(ctx, c, launch, mayBeWarm)
	if err != nil {
		return turn.Answer{}, err
	}
	s := got.session
	r := &reply{session: s, conversation: c, call: call, answer: turn.AnswerBuilder{Emit: call.Emit}, calls: map[int]int{}}
	err = w.prepare(ctx, got, c, cmp.Or(c.setup.Model, launch.model))
	if err == nil {
		err = r.read(ctx)
	}
	if err != nil {
		s.End()
		if program.Is(err, turn.FailSignedOut) {
			w.spares.drain() // they have read the same sign-in
		}
		if got.warm && !r.reached && r.answer.Empty() && mayBeStale(err) {
			err = fmt.Errorf("%w: %w", errStale, err)
		}
		return turn.Answer{Usage: r.totalUsage()}, err
	}

	answer := r.whole()
	idle := false
	if r.waitsForUs(answer) {
		idle = r.awaitIdle(ctx) == nil
	} else if s.needsQuota {
		r.awaitQuota(ctx)
	}
	if idle && r.resumable(answer) && (call.CanPark == nil || call.CanPark(answer)) {
		w.parked.put(c.keyAfter(answer), s, answer.Usage.Input >= costlyTokens)
	} else {
		s.Kill()
	}
	return answer, nil
}

func mayBeStale(err error) bool {
	return program.Is(err, turn.FailCLICrashed) || program.Is(err, turn.FailSignedOut) || program.Is(err, turn.FailProvider)
}

// acquired is a process that has been taken for a conversation.
type acquired struct {
	*session
	// untold is true if it has yet to be told the earlier turns.
	untold bool
	// warm is false if it was started for this call.
	warm bool
}

// acquire returns the best process for a conversation.
func (w *Worker) acquire(ctx context.Context, c *conversation, launch routedLaunch, mayBeWarm bool) (acquired, error) {
	if s := w.parked.take(c.key); s != nil {
		if mayBeWarm && s.route == launch.route && c.fits(s) {
			return acquired{session: s, warm: true}, nil
		}
		s.Kill()
	}
	if mayBeWarm {
		if got := w.takeBack(ctx, c, launch.route); got.session != nil {
			return got, nil
		}
	}
	if c.setup.Search {
		launch.Launch, mayBeWarm = searchingLaunch(launch.Launch), false // no spare has the tool
	}
	if len(c.past) > maxReplayed {
		s, err := w.startSeeded(ctx, c, launch)
		return acquired{session: s}, err
	}
	if mayBeWarm {
		if s := w.spares.take(c.setup, launch.route); s != nil {
			return acquired{session: s, untold: true, warm: true}, nil
		}
	}
	s, err := startSession(ctx, w.program, launch)
	return acquired{session: s, untold: true}, err
}

// takeBack rewinds a parked process of the same principal and setup. For a turn that is asked again or was edited, that
// keeps the earlier turns' reasoning and their place in the provider's cache. For a new conversation it saves starting
// a process, which takes fifteen times the work.
func (w *Worker) takeBack(ctx context.Context, c *conversation, current route) acquired {
	var s *session
	key, toStart := c.key, false
	if len(c.past) > 0 {
		s = w.parked.takeHaving(key)
	}
	if s == nil && len(c.past) <= maxReplayed {
		key, toStart = c.keys[0], true
		s = w.parked.takeSurplus(key)
	}
	if s == nil {
		return acquired{}
	}
	if s.route != current || s.rewind(ctx, key, toStart) != nil {
		s.Kill()
		return acquired{}
	}
	return acquired{session: s, untold: toStart, warm: true}
}

// prepare brings a process to the point where only the last turn is missing.
func (w *Worker) prepare(ctx context.Context, s acquired, c *conversation, model string) error {
	if s.isBlank() {
		s.initialise(c.setup)
	}
	if err := s.awaitReplies(ctx); err != nil {
		return err
	}
	if s.tuning != c.tuning {
		s.tuning = c.tuning
		s.ask(c.tuning.request(w.settings.Env, s.models.find(model).AdaptiveThinking))
		if err := s.awaitReplies(ctx); err != nil {
			return err
		}
	}
	if !s.untold {
		return nil
	}
	return s.replay(ctx, c)
}

func (w *Worker) isDropped(function worker.Function) bool {
	_, dropped := w.dropped.Get(string(function.Schema))
	return dropped
}

// noteDropped remembers that these functions must be offered with their schemas in their descriptions only.
func (w *Worker) noteDropped(functions []worker.Function) error {
	for _, function := range functions {
		if string(function.Schema) == string(worker.AnyObject) {
			return w.program.Fail(turn.FailRejected, "Claude Code will not offer the function "+function.Name)
		}
		w.dropped.Add(string(function.Schema), struct{}{})
	}
	return nil
}
