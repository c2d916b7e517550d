package jobs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

// call carries a job's answer to those who wait for it, in memory. It keeps every event,
// so a slow reader never holds the worker up, and one who joins late misses nothing.
type call struct {
	spec *Spec
	// waiters is guarded by the engine's lock.
	waiters int

	changed wake.Signal
	mu      sync.Mutex
	events  []turn.Event
	// ended is the job once there is nothing more to wait for.
	ended *models.Job
}

func (c *call) emit(event turn.Event) {
	c.mu.Lock()
	c.events = append(c.events, event)
	c.mu.Unlock()
	c.changed.Send()
}

func (e *Engine) endCall(job *models.Job) {
	e.mu.Lock()
	c := e.calls[job.ID]
	delete(e.calls, job.ID)
	e.mu.Unlock()
	if c != nil {
		c.mu.Lock()
		c.ended = job
		c.mu.Unlock()
		c.changed.Send()
	}
}

// Ticket is one caller's claim on a job's answer. A background job's ticket has only Job.
type Ticket struct {
	// Job is as it was when submitted.
	Job *models.Job

	engine   *Engine
	call     *call
	read     int
	deadline *time.Timer
	// cutOff is why the server ended the wait, if it did.
	cutOff *problem.Error
}

// attach runs after the commit that added or found the job, and so before the news of any later change.
func (t *Ticket) attach(spec *Spec) {
	e := t.engine
	t.deadline = time.NewTimer(e.cfg.WaitTimeout)
	if t.Job.Status.Ended() || t.Job.Status == models.JobPaused {
		t.call = &call{spec: spec, ended: t.Job}
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.calls[t.Job.ID] == nil {
		e.calls[t.Job.ID] = &call{spec: spec}
	}
	t.call = e.calls[t.Job.ID]
	t.call.waiters++
}

// Next waits for more of the answer. Once the answer is on disk, it is returned beside the last events.
// If idle fires first, there is nothing but a nil error.
func (t *Ticket) Next(ctx context.Context, idle <-chan time.Time) (events []turn.Event, answer *turn.Answer, err error) {
	for {
		changed := t.call.changed.Next()
		t.call.mu.Lock()
		events, ended := t.call.events[t.read:], t.call.ended
		t.call.mu.Unlock()
		t.read += len(events)

		switch {
		case ended != nil && ended.Status == models.JobSucceeded:
			whole, err := AnswerOf(ended)
			if t.read == 0 {
				events = whole.Events()
			}
			return events, &whole, err
		case len(events) > 0:
			return events, nil, nil
		case ended != nil:
			return nil, nil, refusalOf(ended)
		}
		select {
		case <-changed:
		case <-idle:
			return nil, nil, nil
		case <-t.deadline.C:
			message := fmt.Sprintf(
				"There was no answer within %s. Use bridge.background for long work, or raise wait_timeout.",
				t.engine.cfg.WaitTimeout)
			return nil, nil, t.cut(refusal(codeWaitTimeout, message))
		case <-ctx.Done():
			if why, ok := errors.AsType[*problem.Error](context.Cause(ctx)); ok {
				return nil, nil, t.cut(*why)
			}
			return nil, nil, context.Cause(ctx)
		}
	}
}

// cut ends the wait for a reason of the server's. An agent may have begun, so an SDK must not repeat its call.
func (t *Ticket) cut(why problem.Error) error {
	why.JobID = t.Job.ID
	why.NoRetry = why.NoRetry || t.Job.Execution != models.ExecutionInference
	t.cutOff = &why
	return t.cutOff
}

// Wait returns the whole answer.
func (t *Ticket) Wait(ctx context.Context) (turn.Answer, error) {
	for {
		_, answer, err := t.Next(ctx, nil)
		if err != nil {
			return turn.Answer{}, err
		}
		if answer != nil {
			return *answer, nil
		}
	}
}

// Close says that the caller has left. When the last one on the job's own node leaves it, and it is not
// in the background, it is canceled.
func (t *Ticket) Close() {
	if t.call == nil {
		return
	}
	t.deadline.Stop()
	e, id := t.engine, t.Job.ID
	e.mu.Lock()
	t.call.waiters--
	e.mu.Unlock()
	if !t.abandoned() {
		return
	}
	err := e.db.Write(context.Background(), func(tx *models.Tx) error {
		job, err := load(tx.DB, id)
		if err != nil || job.Background || job.Node != e.node || !t.abandoned() {
			return err
		}
		job.ErrorCode, job.Error = codeCanceled, "The job was canceled because its caller left."
		if t.cutOff != nil {
			job.ErrorCode, job.Error = t.cutOff.Code, t.cutOff.Message
		}
		return e.Cancel(tx, job)
	})
	if err != nil {
		e.log.Error("an abandoned job could not be canceled", "job", id, "cause", err)
	}
}

func (t *Ticket) abandoned() bool {
	t.engine.mu.Lock()
	defer t.engine.mu.Unlock()
	return t.engine.calls[t.Job.ID] == t.call && t.call.waiters == 0
}
