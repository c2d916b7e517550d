package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/models"
)

// settle turns the end of an attempt into the job's next status.
func (a *attempt) settle(tx *models.Tx, job *models.Job, result turn.Answer, err error) error {
	e := a.engine
	job.InputTokens += result.Usage.Input
	job.CachedTokens += result.Usage.Cached
	job.OutputTokens += result.Usage.Output
	if job.Execution == models.ExecutionAgent && result.Usage.Output > 0 {
		job.AutoResumes = 0 // its session keeps the progress, so the next limit is a new one
	}

	refusal, _ := errors.AsType[*turn.Failure](err)
	if gateErr := a.tendGates(tx, job, refusal, err == nil); gateErr != nil {
		return gateErr
	}
	switch {
	case job.Status == models.JobCancelRequested, job.Status == models.JobPauseRequested && err != nil:
		return e.move(tx, job, TriggerStop)
	case err == nil:
		return e.succeed(tx, job, result)
	case errors.Is(err, errLeaseLost):
		return e.interrupt(tx, job, lostNode(job.Node))
	case errors.Is(err, models.ErrUnavailable):
		return e.interrupt(tx, job, "The database was unavailable while the job ran. Retry the job.")
	case errors.Is(err, errTimeout):
		return e.expire(tx, job, a.profile.Config.Timeout)
	case errors.Is(err, errShutdown) && job.Background:
		job.Hold = models.HoldShutdown
		return e.move(tx, job, TriggerHold)
	}

	job.ErrorCode, job.Error, _ = explain(err)
	hold, retryAt := holdFor(refusal)
	// Only a quota limit holds a waiting call's job, since its caller is told how to take it up again.
	if hold == "" || hold != models.HoldQuota && !job.Background {
		return e.move(tx, job, TriggerFail)
	}
	job.Hold, job.RetryAt = hold, &retryAt
	return e.move(tx, job, TriggerHold)
}

func (a *attempt) tendGates(tx *models.Tx, job *models.Job, refusal *turn.Failure, answered bool) error {
	if answered {
		if err := a.engine.openSignInGate(tx, a.profile.Account); err != nil {
			return err
		}
		refusal = a.overage
	}
	hold, until := holdFor(refusal)
	if hold == "" {
		return nil
	}
	if hold != models.HoldSignIn {
		detail := journal.Detail{
			Worker: a.profile.Config.Worker, ErrorCode: string(refusal.Code), Error: refusal.Message,
			RetryAt: until.UnixMilli(),
		}
		if _, err := a.engine.journal.Record(tx, job, journal.Entry{
			Type: "job.rate_limit", Event: "job.rate_limit", Source: journal.SourceWorker, Detail: detail,
		}); err != nil {
			return err
		}
	}
	if hold == models.HoldRateLimit {
		return nil // it passes in moments, and the next call may well be served
	}
	return a.engine.closeGate(tx, models.Gate{Key: a.profile.Account, Reason: hold, Message: refusal.Message, Until: &until})
}

// holdFor says whether a failure is one that time cures, and when to try again.
func holdFor(failure *turn.Failure) (hold models.Hold, retryAt time.Time) {
	if failure == nil {
		return "", retryAt
	}
	var guess time.Duration
	switch failure.Code {
	case turn.FailQuota:
		hold, guess = models.HoldQuota, 15*time.Minute
	case turn.FailRateLimited:
		hold, guess = models.HoldRateLimit, 30*time.Second
	case turn.FailSignedOut:
		hold, guess = models.HoldSignIn, 5*time.Minute
	default:
		return "", retryAt
	}
	if failure.RetryAt.IsZero() {
		return hold, models.Now().Add(guess)
	}
	return hold, models.Stored(failure.RetryAt)
}

func (e *Engine) expire(tx *models.Tx, job *models.Job, timeout time.Duration) error {
	job.ErrorCode = codeTimedOut
	job.Error = fmt.Sprintf("The job ran for longer than its profile's timeout of %s. "+
		"Raise it, or retry the job with {\"continue\": true}.", timeout)
	return e.move(tx, job, TriggerExpire)
}

func (e *Engine) succeed(tx *models.Tx, job *models.Job, result turn.Answer) (err error) {
	if job.Answer, err = json.Marshal(result); err != nil {
		return err
	}
	job.AutoResumes = 0
	if job.Execution == models.ExecutionInference {
		if err := e.auditCalls(tx, job, result.Calls); err != nil {
			return err
		}
		return e.move(tx, job, TriggerSucceed)
	}
	if err := addMessage(tx, job, turn.RoleAssistant, result.Text, false); err != nil {
		return err
	}
	switch more, err := takePending(tx, job); {
	case err != nil:
		return err
	case more:
		return e.move(tx, job, TriggerNextTurn)
	default:
		return e.move(tx, job, TriggerSucceed)
	}
}

// AnswerOf returns a job's newest answer, which is the zero Result if it has none.
func AnswerOf(job *models.Job) (answer turn.Answer, err error) {
	if len(job.Answer) > 0 {
		err = json.Unmarshal(job.Answer, &answer)
	}
	return answer, err
}
