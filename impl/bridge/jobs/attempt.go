package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// The reasons for which an attempt is stopped from outside.
var (
	errStopRequested = errors.New("a pause or a cancel was asked for")
	errShutdown      = errors.New("the server is stopping")
	errTimeout       = errors.New("the job's timeout has passed")
	errLeaseLost     = errors.New("this node's lease has ended")
)

var errStaleAttempt = problem.New(http.StatusConflict, "stale_attempt",
	"This attempt has ended, or the fence is not its own. Stop working on the job.")

// attempt is one run of a job in this process.
type attempt struct {
	engine *Engine
	// job is as it was when claimed.
	job     *models.Job
	profile *profile.Profile
	// call is nil when nobody was waiting at the start.
	call *call
	// given is the request of a call that did not have to queue.
	given *turn.Request
	stop  context.CancelCauseFunc

	timeLimit *timeLimit
	// session is the one in which the CLI has kept its latest prompt. It is empty until then.
	session string
	writing draftText
	// snapshot is set while an agent works in a folder that is not its own worktree.
	snapshot atomic.Pointer[workspace.Snapshot]

	// overage is set once the CLI has reported that further calls would be paid for.
	overage *turn.Failure
	// overBudget is set if the attempt has ended between two turns for want of budget.
	overBudget *models.Wait
	// windows are those of the account's quota, as the CLI last reported them.
	windows []worker.QuotaWindow
	// unreported is a guess at the tokens of a call that was cut off before it reported any.
	unreported int
	// homeStored is true once reportAgent has made this profile the job's SessionHome.
	homeStored bool
}

// beginAttempt runs a job whose claim has been committed.
func beginAttempt(e *Engine, job *models.Job) {
	ctx, stop := context.WithCancelCause(context.Background())
	a := &attempt{engine: e, job: job, profile: e.profiles.Named(job.Profile), call: e.calls.get(job.ID), stop: stop}
	if a.call != nil {
		a.given = a.call.request.Swap(nil)
	}
	e.attempts.add(a)
	e.running.Go(func() {
		defer e.attempts.remove(a)
		defer stop(nil)
		answer, err := a.run(ctx)
		a.finish(answer, err)
	})
}

func (a *attempt) run(ctx context.Context) (answer turn.Answer, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if a.profile == nil {
		return answer, problem.New(http.StatusNotFound, codeNoProfile,
			"The profile %s is no longer configured. Add it again, then retry the job.", a.job.Profile)
	}
	a.timeLimit = startTimeLimit(a.engine.clock, a.timeout(), func() { a.stop(errTimeout) })
	defer a.timeLimit.stop()
	switch a.job.Execution {
	case models.ExecutionInference:
		answer, err = a.infer(ctx)
	case models.ExecutionCommand:
		answer, err = a.runCommand(ctx)
	case models.ExecutionMerge:
		answer, err = a.runMerge(ctx)
	default:
		answer, err = a.runAgent(ctx)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return answer, err
}

func (a *attempt) timeout() time.Duration {
	return cmp.Or(a.job.Step.Timeout, a.profile.Config.Timeout)
}

func (a *attempt) infer(ctx context.Context) (turn.Answer, error) {
	request, err := a.request(ctx)
	if err != nil {
		return turn.Answer{}, err
	}
	request.Model = a.job.NativeModel // the model that was asked for may be another profile's
	inferrer, err := a.profile.Inferrer()
	if err != nil {
		return turn.Answer{}, err
	}
	answer, err := worker.Complete(ctx, inferrer, worker.Inference{
		Request: request, Principal: a.job.Principal, Emit: a.emitter(), Quota: a.noteQuota,
	})
	if answer.Usage == (turn.Usage{}) && (err == nil || ctx.Err() != nil) { // a stop string or the caller has cut it off
		a.unreported = guessTokens(request, answer)
	}
	return answer, err
}

func (a *attempt) request(ctx context.Context) (turn.Request, error) {
	if a.given != nil {
		return *a.given, nil
	}
	return a.engine.Store.Request(ctx, a.job)
}

// emitter is nil unless a caller is streaming.
func (a *attempt) emitter() func(turn.Event) {
	if a.call == nil || !a.call.streaming {
		return nil
	}
	return func(event turn.Event) { a.call.emit(a.job.Profile, event) }
}

func (a *attempt) noteQuota(quota worker.Quota) {
	for _, p := range a.engine.profiles.Sharing(a.profile.Account) {
		p.NoteQuota(quota)
	}
	if quota.Limit == "" {
		a.windows = quota.Windows
	}
	if quota.Overage {
		a.overage = quota.OverageFailure(a.profile.Name)
	}
}

// write changes the job in the attempt's name. It is refused once the attempt has ended.
func (a *attempt) write(change func(*models.Tx, *models.Job) error) error {
	return a.engine.db.Write(context.Background(), func(tx *models.Tx) error {
		job, err := loadLive(tx, a.job.ID, a.job.AttemptID)
		if err != nil {
			return err
		}
		return change(tx, job)
	})
}

func loadLive(tx *models.Tx, jobID, attemptID string) (*models.Job, error) {
	job, err := load(tx.DB, jobID)
	if err != nil {
		return nil, err
	}
	if job.AttemptID != attemptID || !job.Status.Live() {
		return nil, errStaleAttempt
	}
	return job, nil
}

// finish records the attempt's end. If the database cannot take it, as with a full disk, the waiting caller is told at
// once, and the slot stays taken until it can.
func (a *attempt) finish(answer turn.Answer, failure error) {
	e := a.engine
	log := e.log.With("job", a.job.ID, "profile", a.job.Profile)
	if code, _, cause := explain(failure); cause != nil {
		log.Error("an attempt failed", "code", code, "cause", cause)
	}
	for wait := time.Second; ; wait = min(2*wait, time.Minute) {
		err := a.write(func(tx *models.Tx, job *models.Job) error { return a.settle(tx, job, answer, failure) })
		if err == nil || errors.Is(err, errStaleAttempt) {
			return
		}
		log.Error("the end of an attempt could not be stored", "cause", err)
		why := problem.From(err)
		e.calls.end(&models.Job{
			ID: a.job.ID, Execution: a.job.Execution, AttemptID: a.job.AttemptID,
			Status: models.JobFailed, ErrorCode: why.Code, Error: why.Message,
		})
		if !e.clock.Sleep(e.alive, wait) {
			return
		}
	}
}
