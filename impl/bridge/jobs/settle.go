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
func (a *attempt) settle(tx *models.Tx, job *models.Job, answer turn.Answer, failure error) error {
	e := a.engine
	a.noteProgress(job, answer, failure)
	hold, err := a.updateGates(tx, job, failure)
	if err != nil {
		return err
	}

	switch {
	case job.Status == models.JobCancelRequested, job.Status == models.JobPauseRequested && failure != nil:
		return e.move(tx, job, TriggerStop)
	case failure == nil:
		return e.succeed(tx, job, answer)
	case errors.Is(failure, errLeaseLost):
		return e.interrupt(tx, job, lostNodeMessage(job.Node))
	case errors.Is(failure, models.ErrUnavailable):
		return e.interrupt(tx, job, "The database was unavailable while the job ran. Retry the job.")
	case errors.Is(failure, errTimeout):
		return e.expire(tx, job, a.timeout())
	case errors.Is(failure, errShutdown) && job.Execution == models.ExecutionCommand: // it has no session to go on in
		return e.interrupt(tx, job, "The server stopped while the command ran. Check what it did, then retry the job.")
	case errors.Is(failure, errShutdown) && job.Background:
		job.Hold = models.HoldShutdown
		return e.move(tx, job, TriggerHold)
	case a.overBudget != nil:
		applyWait(job, *a.overBudget)
		return e.move(tx, job, TriggerHold)
	default:
		return a.settleFailure(tx, job, failure, hold)
	}
}

// settleFailure has the job try another profile, wait for the cause to pass, or fail.
func (a *attempt) settleFailure(tx *models.Tx, job *models.Job, failure error, cause *hold) error {
	job.ErrorCode, job.Error, _ = explain(failure)
	var wait *models.Wait
	if cause != nil {
		wait = &cause.Wait
	}
	if trouble := a.trouble(job, cause); trouble != "" {
		next, err := a.engine.afterTrouble(tx, job, trouble, wait)
		if err != nil {
			return err
		}
		if next.fallBack {
			return a.engine.move(tx, job, TriggerFallBack)
		}
		wait = next.wait
	}
	if wait == nil {
		return a.engine.move(tx, job, TriggerFail)
	}
	applyWait(job, *wait)
	// Only a quota holds a waiting call's job, since its caller is told how to take it up again.
	if job.Background || wait.Reason == models.HoldQuota {
		return a.engine.move(tx, job, TriggerHold)
	}
	return a.engine.move(tx, job, TriggerFail)
}

// noteProgress adds to the job what the attempt got done, however it ended.
func (a *attempt) noteProgress(job *models.Job, answer turn.Answer, failure error) {
	job.Ending = models.AttemptEnd{
		InputTokens: answer.Usage.Input, CachedTokens: answer.Usage.Cached, OutputTokens: answer.Usage.Output,
		Unreported: a.unreported,
	}
	job.Ending.ErrorCode, _, _ = explain(failure)
	job.InputTokens += answer.Usage.Input
	job.CachedTokens += answer.Usage.Cached
	job.OutputTokens += answer.Usage.Output
	if job.Execution == models.ExecutionAgent && answer.Usage.Output > 0 {
		job.AutoResumes = 0 // its session keeps the progress, so the back-off starts again
	}
}

// updateGates opens and closes gates as the attempt's end calls for. It returns the hold for a failure that time or the
// owner can cure, and nil for any other end.
func (a *attempt) updateGates(tx *models.Tx, job *models.Job, failure error) (*hold, error) {
	e := a.engine
	if failure == nil && job.Execution.UsesModel() { // an answer proves that the sign-in works
		if err := e.Gates.openSignIn(tx, a.profile.Account); err != nil {
			return nil, err
		}
	}
	if len(a.windows) > 0 {
		if err := e.Gates.updateReserve(tx, a.profile.Account, a.windows); err != nil {
			return nil, err
		}
	}
	if errors.Is(failure, errReserve) {
		return a.reserveHold(tx, job)
	}
	refused, _ := errors.AsType[*turn.Failure](failure)
	// An answer may come with the news that the next one would be paid for.
	if a.overage != nil && a.overage != refused {
		if err := a.applyHold(tx, job, holdFor(a.profile, job, a.overage, e.clock.Now())); err != nil {
			return nil, err
		}
	}
	if refused == nil {
		return nil, nil
	}
	cause := holdFor(a.profile, job, refused, e.clock.Now())
	if cause == nil {
		return nil, nil
	}
	return cause, a.applyHold(tx, job, cause)
}

// applyHold audits a limit that the job met, and closes the hold's gate if it has one.
func (a *attempt) applyHold(tx *models.Tx, job *models.Job, h *hold) error {
	isLimit := h.Reason == models.HoldQuota || h.Reason == models.HoldRateLimit
	allowed := h.gate != nil && h.gate.Overage && a.profile.Config.AllowOverage
	if isLimit && !allowed {
		detail := journal.Detail{Worker: a.profile.Config.Worker, ErrorCode: h.Code, Error: h.Message}
		if h.Until != nil {
			detail.RetryAt = h.Until.UnixMilli()
		}
		entry := journal.Entry{Type: journal.JobRateLimit, Source: journal.SourceWorker, Detail: detail}
		if _, err := a.engine.journal.Record(tx, job, entry); err != nil {
			return err
		}
	}
	if h.gate == nil {
		return nil
	}
	return a.engine.Gates.close(tx, *h.gate)
}

func (e *Engine) expire(tx *models.Tx, job *models.Job, timeout time.Duration) error {
	job.ErrorCode = codeTimedOut
	job.Error = fmt.Sprintf(
		`The job ran for longer than its profile's timeout of %s. Raise it, or retry the job with {"continue": true}.`,
		timeout)
	if job.Step.Timeout > 0 {
		job.Error = fmt.Sprintf("The step was not over within its timeout of %s.", timeout)
	}
	return e.move(tx, job, TriggerExpire)
}

func (e *Engine) succeed(tx *models.Tx, job *models.Job, answer turn.Answer) (err error) {
	if job.Answer, err = json.Marshal(answer); err != nil {
		return err
	}
	job.AutoResumes = 0
	if job.Execution == models.ExecutionInference {
		if err := auditCalls(e.journal, tx, job, answer.Calls); err != nil {
			return err
		}
		return e.move(tx, job, TriggerSucceed)
	}
	if err := tx.Create(newMessage(job, turn.RoleAssistant, answer.Text)).Error; err != nil {
		return err
	}
	followedUp, err := takePending(tx, job)
	if err != nil {
		return err
	}
	if followedUp {
		return e.move(tx, job, TriggerNextTurn)
	}
	return e.move(tx, job, TriggerSucceed)
}

// AnswerOf returns a job's newest answer, which is the zero Answer if it has none.
func AnswerOf(job *models.Job) (answer turn.Answer, err error) {
	if len(job.Answer) > 0 {
		err = json.Unmarshal(job.Answer, &answer)
	}
	return answer, err
}
