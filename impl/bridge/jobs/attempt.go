package jobs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/history"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Why an attempt is stopped from outside.
var (
	errAsked    = errors.New("a pause or a cancel was asked for")
	errShutdown = errors.New("the server is stopping")
	errTimeout  = errors.New("the profile's timeout has passed")
)

var errStaleAttempt = problem.New(http.StatusConflict, "stale_attempt",
	"This attempt has ended, or the fence is not its own. Stop working on the job.")

// attempt is a job that this server is running.
type attempt struct {
	engine *Engine
	// job is as it was when claimed.
	job     *models.Job
	profile *profile.Profile
	// call is nil when nobody was waiting at the start.
	call *call
	stop context.CancelCauseFunc
	// overage is set when the CLI says that it has gone on to paid usage, and the profile does not allow that.
	overage *turn.Failure
}

// begin runs after the commit of a claim.
func (e *Engine) begin(job *models.Job) {
	ctx, stop := context.WithCancelCause(context.Background())
	e.mu.Lock()
	defer e.mu.Unlock()
	a := &attempt{engine: e, job: job, profile: e.profiles.Named(job.Profile), call: e.calls[job.ID], stop: stop}
	e.attempts[job.ID] = a
	e.busy.Go(func() {
		defer stop(nil)
		result, err := a.run(ctx)
		a.finish(result, err)

		e.mu.Lock()
		defer e.mu.Unlock()
		if e.attempts[job.ID] == a { // the commit that ended it may have begun the next
			delete(e.attempts, job.ID)
		}
	})
}

func (a *attempt) run(ctx context.Context) (result turn.Answer, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if a.profile == nil {
		return result, problem.New(http.StatusNotFound, "model_not_found",
			"The profile %s is no longer configured. Add it again, then retry the job.", a.job.Profile)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, a.profile.Config.Timeout, errTimeout)
	defer cancel()
	if a.job.Execution == models.ExecutionInference {
		result, err = a.infer(ctx)
	} else {
		result, err = a.runAgent(ctx)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return result, err
}

func (a *attempt) infer(ctx context.Context) (_ turn.Answer, err error) {
	inference := worker.Inference{Principal: a.job.Principal, Emit: a.emitter(), Quota: a.noteQuota}
	if a.call != nil {
		inference.Request = a.call.spec.Request
	} else if inference.Request, err = history.Load(a.engine.db.Read(ctx), a.job.Request); err != nil {
		return turn.Answer{}, err
	}
	inferrer, err := a.profile.Inferrer()
	if err != nil {
		return turn.Answer{}, err
	}
	return worker.Complete(ctx, inferrer, inference)
}

func (a *attempt) emitter() func(turn.Event) {
	if a.call == nil || !a.call.spec.Streaming {
		return nil
	}
	return a.call.emit
}

func (a *attempt) noteQuota(quota worker.Quota) {
	for _, p := range a.engine.profiles.Sharing(a.profile.Account) {
		p.NoteQuota(quota)
	}
	if quota.Overage && !a.profile.Config.AllowOverage {
		a.overage = &turn.Failure{Code: turn.FailQuota, RetryAt: quota.ResetsAt, Message: fmt.Sprintf(
			"The plan's quota is used up, and further calls would be paid for. "+
				"Wait for the reset, or set allow_overage: true on the profile %s.", a.profile.Name)}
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
	if err == nil && (job.AttemptID != attemptID || !job.Status.Live()) {
		return nil, errStaleAttempt
	}
	return job, err
}

// finish records the end. If the database cannot take it, as with a full disk, the waiting caller
// is told at once and the slot stays taken until it can.
func (a *attempt) finish(result turn.Answer, failure error) {
	log := a.engine.log.With("job", a.job.ID, "profile", a.job.Profile)
	if code, _, cause := explain(failure); cause != nil {
		log.Error("an attempt failed", "code", code, "cause", cause)
	}
	for wait := time.Second; ; wait = min(2*wait, time.Minute) {
		err := a.write(func(tx *models.Tx, job *models.Job) error { return a.settle(tx, job, result, failure) })
		if err == nil || errors.Is(err, errStaleAttempt) {
			return
		}
		log.Error("the end of an attempt could not be stored", "cause", err)
		unstored := problem.From(err)
		a.engine.endCall(&models.Job{
			ID: a.job.ID, Status: models.JobFailed, ErrorCode: unstored.Code, Error: unstored.Message,
		})
		select {
		case <-time.After(wait):
		case <-a.engine.closed:
			return
		}
	}
}
