package jobs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

// call carries a job's answer to those who wait for it, in memory. It keeps every event, so a slow reader never holds
// the worker up, and one who joins late misses nothing.
type call struct {
	streaming bool
	// request spares an attempt that begins in the job's first commit the reading of it. Then it is let go, so that a
	// queue takes no memory.
	request atomic.Pointer[turn.Request]
	waiters atomic.Int64
	changed wake.Signal

	mu     sync.Mutex
	events []turn.Event
	// profile is the one that has written the events.
	profile string
	// ended is the job once there is nothing more to wait for.
	ended *models.Job
}

func (c *call) emit(profile string, event turn.Event) {
	c.mu.Lock()
	c.events, c.profile = append(c.events, event), profile
	c.mu.Unlock()
	c.changed.Send()
}

// begun reports whether any of the answer has gone to the callers.
func (c *call) begun() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.events) > 0
}

func (c *call) end(job *models.Job) {
	c.mu.Lock()
	c.ended = job
	c.mu.Unlock()
	c.changed.Send()
}

// since returns the events after the first few, and the job if it has ended.
func (c *call) since(read int) ([]turn.Event, *models.Job) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.events[read:], c.ended
}

// Ticket lets one caller wait for a job's answer. A background job's ticket has only Job.
type Ticket struct {
	// Job is as it was when submitted or, once the answer has been returned, as it was then.
	Job *models.Job

	engine *Engine
	call   *call
	// read counts the events that Next has returned.
	read int
	// readAtTimerStart is what read was when timeout was last set.
	readAtTimerStart int
	// timeout ends when the caller has waited as long as the configuration allows.
	timeout     context.Context
	stopTimeout context.CancelFunc
	// cutOff is why the server ended the wait, if it did.
	cutOff *problem.Error
}

// attach runs after the commit that added or found the job, and so before any later change is announced.
func (t *Ticket) attach(spec *Spec) {
	e := t.engine
	t.startTimer()
	if t.Job.Status.Ended() || t.Job.Status == models.JobPaused {
		t.call = &call{ended: t.Job}
	} else {
		t.call = e.calls.join(t.Job.ID, spec)
	}
}

func (t *Ticket) startTimer() {
	t.timeout, t.stopTimeout = t.engine.clock.WithTimeout(context.Background(), t.engine.cfg.WaitTimeout, nil)
	t.readAtTimerStart = t.read
}

// Next waits for more of the answer. Once the answer is on disk, it is returned beside the last events.
// If idle fires first, Next returns nothing, and no error.
func (t *Ticket) Next(ctx context.Context, idle <-chan time.Time) (events []turn.Event, answer *turn.Answer, err error) {
	for {
		changed := t.call.changed.Next()
		events, ended := t.call.since(t.read)
		t.read += len(events)

		switch {
		case ended != nil && ended.Status == models.JobSucceeded:
			t.Job = ended
			whole, err := AnswerOf(ended)
			if t.read == 0 { // the answer was not streamed to this process
				events = whole.Events()
			}
			return events, &whole, err
		case len(events) > 0:
			return events, nil, nil
		case ended != nil:
			return nil, nil, refusalOf(ended, t.engine.clock.Now())
		}
		select {
		case <-changed:
		case <-idle:
			return nil, nil, nil
		case <-t.timeout.Done():
			// A coding tool's answer can take longer than the timeout, so one that is still being streamed goes on.
			if t.Job.Execution == models.ExecutionInference && t.read > t.readAtTimerStart {
				t.stopTimeout()
				t.startTimer()
				continue
			}
			return nil, nil, t.cutShort(*refusal(codeWaitTimeout, fmt.Sprintf(
				"There was no answer within %s. Use bridge.background for long work, or raise wait_timeout.",
				t.engine.cfg.WaitTimeout)))
		case <-ctx.Done():
			if why, ok := errors.AsType[*problem.Error](context.Cause(ctx)); ok {
				return nil, nil, t.cutShort(*why)
			}
			return nil, nil, context.Cause(ctx)
		}
	}
}

// ServedBy names the profile that serves the job. It is empty while a fallback could still take over.
func (t *Ticket) ServedBy() string {
	if t.call == nil { // a background job can be moved, too
		return ""
	}
	if len(t.Job.Route) == 0 || t.Job.Status == models.JobSucceeded {
		return t.Job.Profile
	}
	t.call.mu.Lock()
	defer t.call.mu.Unlock()
	return t.call.profile
}

// cutShort ends the wait for a reason of the server's. An agent may have begun, so an SDK must not repeat its call.
func (t *Ticket) cutShort(why problem.Error) error {
	why.JobID = t.Job.ID
	if t.Job.Execution != models.ExecutionInference {
		why.NoRetry = true
	}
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

// Close says that the caller has left. When the last caller on the job's own node leaves, the job is canceled, unless
// it has become a background job.
func (t *Ticket) Close() {
	if t.call == nil {
		return
	}
	t.stopTimeout()
	t.call.waiters.Add(-1)
	if !t.abandoned() {
		return
	}
	if err := t.engine.db.Write(context.Background(), t.cancelJob); err != nil {
		t.engine.log.Error("an abandoned job could not be canceled", "job", t.Job.ID, "cause", err)
	}
}

func (t *Ticket) abandoned() bool {
	return t.engine.calls.get(t.Job.ID) == t.call && t.call.waiters.Load() == 0
}

func (t *Ticket) cancelJob(tx *models.Tx) error {
	job, err := load(tx.DB, t.Job.ID)
	if err != nil {
		return err
	}
	if job.Background || job.Node != t.engine.node.name || !t.abandoned() {
		return nil
	}
	job.ErrorCode, job.Error = codeCanceled, "The job was canceled because its caller left."
	if t.cutOff != nil {
		job.ErrorCode, job.Error = t.cutOff.Code, t.cutOff.Message
	}
	return t.engine.Cancel(tx, job)
}
