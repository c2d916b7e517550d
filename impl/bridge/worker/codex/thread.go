package codex

import (
	"context"
	"errors"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// stopGrace is how long Codex has to stop a turn. It takes a few milliseconds.
const stopGrace = 5 * time.Second

// refusedError is the cause of the failure for a request that the app-server turned down.
type refusedError string

func (e refusedError) Error() string { return string(e) }

// refusal returns the app-server's reason for turning a request down, if that is what err is.
func refusal(err error) string {
	reason, _ := errors.AsType[refusedError](err)
	return string(reason)
}

// thread is one conversation with one turn. One goroutine uses it at a time.
type thread struct {
	conn            *conn
	messages        *process.Queue[*message]
	getsAllMessages bool

	id, turnID string
	// unanswered counts our requests that await a reply. over is true once the turn has ended.
	unanswered int
	over       bool
}

func (t *thread) ask(method string, params any) {
	t.unanswered++
	t.conn.request(t, method, params)
}

// call waits for the reply, and drops whatever comes before it.
func (t *thread) call(ctx context.Context, method string, params any) (result, error) {
	t.ask(method, params)
	for {
		m, err := t.next(ctx, false)
		if err != nil {
			return result{}, err
		}
		if m.isReply() {
			return m.Result, nil
		}
	}
}

// next returns the next message. An untimed wait is not subject to the stall timeout.
func (t *thread) next(ctx context.Context, untimed bool) (*message, error) {
	m, err := program.Next(ctx, t.conn.program, t.conn.Process, t.messages, untimed)
	if crash, ok := errors.AsType[*turn.Failure](err); ok && crash.Code == turn.FailCLICrashed && t.conn.shared {
		// What it printed may be about another principal's call, so that is left to the cause, which is only logged.
		failure := t.conn.program.Fail(turn.FailCLICrashed, "the server's log has what it printed")
		failure.Cause = crash.Cause
		return nil, failure
	}
	if err != nil {
		return nil, err
	}
	if m.isReply() {
		t.unanswered--
	}
	switch own := m.Params.ThreadID == t.id; {
	case m.Error != nil:
		failure := t.conn.program.Fail(turn.FailCLIError, "it refused a request: "+m.Error.Message)
		failure.Cause = refusedError(m.Error.Message)
		return nil, failure
	case m.Result.Thread.ID != "":
		t.id = m.Result.Thread.ID
	case m.Result.Turn.ID != "":
		t.turnID = m.Result.Turn.ID
	case own && m.Method == "turn/started":
		t.turnID = m.Params.Turn.ID
	case own && m.Method == "turn/completed":
		t.over = true
	}
	return m, nil
}

// stop ends the turn, whatever state it is in, and passes what Codex says meanwhile to observe.
// It reports whether Codex complied.
func (t *thread) stop(observe func(*message)) bool {
	if !t.running() {
		return true
	}
	// An interrupt would also drop a renewal of the sign-in that the turn has begun.
	signInCtx, cancelSignIn := context.WithTimeout(context.Background(), process.SignInGrace)
	defer cancelSignIn()
	t.conn.awaitSignIn(signInCtx)

	ctx, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	interrupted := false
	for t.running() {
		if t.turnID != "" && !interrupted {
			interrupted = true
			t.ask("turn/interrupt", turnParams{ThreadID: t.id, TurnID: t.turnID})
		}
		switch m, err := t.next(ctx, true); {
		case err == nil:
			observe(m)
		case refusal(err) == "": // an interrupt is refused when the turn has just ended by itself
			return false
		}
	}
	return true
}

// running reports whether the turn has begun, or may be about to, and has not ended.
func (t *thread) running() bool { return !t.over && (t.turnID != "" || t.unanswered > 0) }

// forget stops listening, and lets Codex unload the thread.
func (t *thread) forget() {
	if t.id != "" {
		t.ask("thread/unsubscribe", turnParams{ThreadID: t.id})
	}
	t.conn.mu.Lock()
	defer t.conn.mu.Unlock()
	delete(t.conn.threads, t)
	t.messages.Close()
}
