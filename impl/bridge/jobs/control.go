package jobs

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Await returns a job as soon as it has ended, or as it is when the wait ends.
func (e *Engine) Await(ctx, wait context.Context, caller access.Principal, id string) (job *models.Job, err error) {
	err = e.changed.Await(wait, strings.ToLower(id), func() (bool, error) {
		job, err = e.Store.Job(ctx, caller, id)
		return err == nil && job.Status.Ended(), err
	})
	return job, err
}

// Control applies a change, such as Pause or Cancel, to a job that the caller may see, and returns the job.
func (e *Engine) Control(
	ctx context.Context, caller access.Principal, id string, apply func(*models.Tx, *models.Job) error,
) (job *models.Job, err error) {
	err = e.db.Write(ctx, func(tx *models.Tx) error {
		if job, err = load(caller.Visible(tx.DB), id); err != nil {
			return err
		}
		return apply(tx, job)
	})
	return job, err
}

// Pause does nothing to a job that has ended. A job that the server was holding no longer resumes by itself.
func (e *Engine) Pause(tx *models.Tx, job *models.Job) error {
	if job.Hold != "" {
		job.Hold, job.RetryAt = "", nil
		job.ErrorCode, job.Error = "", ""
		// The entry has no trigger, since the status stays.
		if _, err := e.journal.Record(tx, job, changeEntry(job, "")); err != nil {
			return err
		}
		return save(tx, job)
	}
	if !applies(job, TriggerPause) {
		return nil
	}
	return e.move(tx, job, TriggerPause)
}

// Cancel does nothing to a job that has ended.
func (e *Engine) Cancel(tx *models.Tx, job *models.Job) error {
	if !applies(job, TriggerCancel) {
		return nil
	}
	if job.Status == models.JobPaused {
		job.ErrorCode, job.Error = "", "" // they said why it was held
	}
	return e.move(tx, job, TriggerCancel)
}

// Resume queues a paused job, unless the quota that paused it has not been reset.
func (e *Engine) Resume(ctx context.Context, caller access.Principal, id string) (*models.Job, error) {
	return e.restart(ctx, caller, id, func(tx *models.Tx, job *models.Job) error {
		if !applies(job, TriggerResume) {
			return problem.New(http.StatusConflict, "invalid_resume",
				"Only a paused job can be resumed, and this one is %s.", job.Status)
		}
		set, err := e.Gates.load(tx.DB)
		if err != nil {
			return err
		}
		p, hold := e.profiles.Named(job.Profile), job.Hold
		afresh := routingOf(job)
		afresh.Route, afresh.Background = job.Route.Without(everyTrouble...), hold == models.HoldReserve
		if _, gate := set.choose(afresh); gate != nil && heldByGate(job) {
			return resetPending(gate, set.now)
		}
		if err := e.requeue(tx, job, TriggerResume); err != nil {
			return err
		}
		if hold == models.HoldSignIn && p != nil {
			return e.Gates.openSignIn(tx, p.Account) // whoever resumes it has probably signed in
		}
		return nil
	})
}

// heldByGate reports whether a job's hold lasts for just as long as a gate is closed.
func heldByGate(job *models.Job) bool {
	return job.Hold == models.HoldQuota || job.Hold == models.HoldReserve
}

func resetPending(gate *models.Gate, now time.Time) error {
	if gate.Until == nil {
		return problem.New(http.StatusConflict, "reset_pending", "%s", gate.Message)
	}
	pending := problem.New(http.StatusConflict, "reset_pending", "The job is held until %s. %s",
		gate.Until.Format(time.RFC3339), gate.Message)
	pending.RetryAfter = gate.Until.Sub(now)
	return pending
}

// Retry queues a job that ended badly, in a new session unless it is to go on in the old one.
func (e *Engine) Retry(ctx context.Context, caller access.Principal, id string, sameSession bool) (*models.Job, error) {
	return e.restart(ctx, caller, id, func(tx *models.Tx, job *models.Job) error {
		if !applies(job, TriggerRetry) {
			return problem.New(http.StatusConflict, "invalid_retry",
				"Only a failed, interrupted, timed-out or canceled job can be retried, and this one is %s.", job.Status)
		}
		if !sameSession {
			job.SessionID, job.SessionHome, job.Continues = "", "", false
		}
		return e.requeue(tx, job, TriggerRetry)
	})
}

// Requeue queues a job that is paused or has ended badly, in its old session, as part of a larger change. A closed gate
// still keeps it waiting.
func (e *Engine) Requeue(tx *models.Tx, job *models.Job) error {
	if job.Status == models.JobPaused {
		return e.requeue(tx, job, TriggerResume)
	}
	return e.requeue(tx, job, TriggerRetry)
}

// CouldNotStart reports whether a job failed before its CLI was started, because its folder or profile was not there.
func CouldNotStart(job *models.Job) bool {
	codes := []string{"invalid_folder", "profile_forbidden", codeNoProfile}
	return job.Status == models.JobFailed && slices.Contains(codes, job.ErrorCode)
}

// restart is Control for a change that makes a job run again.
func (e *Engine) restart(
	ctx context.Context, caller access.Principal, id string, apply func(*models.Tx, *models.Job) error,
) (*models.Job, error) {
	job, err := e.Store.Job(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if err := e.checkRestart(caller, job); err != nil {
		return nil, err
	}
	return e.Control(ctx, caller, id, func(tx *models.Tx, job *models.Job) error {
		if err := e.TakeOver(tx, caller, job); err != nil {
			return err
		}
		return apply(tx, job)
	})
}

// TakeOver charges the caller who makes a job run again, and leaves the job no fallback that this caller may not use.
func (e *Engine) TakeOver(tx *models.Tx, caller access.Principal, job *models.Job) error {
	job.Route = slices.DeleteFunc(job.Route, func(choice models.Choice) bool { return !caller.MayUse(choice.Profile) })
	return e.charge(tx, caller, job)
}

// checkRestart holds a caller to the rights that its token has now, which may be fewer than when it made the job. It
// may run git, so it is called outside a transaction.
func (e *Engine) checkRestart(caller access.Principal, job *models.Job) error {
	if !caller.MayUse(job.Profile) {
		return profileForbidden(job.Profile)
	}
	if job.Branch == "" || job.Node != e.node.name {
		return nil
	}
	// Any other trouble with the repository is reported by the attempt.
	if refused := worktreeRefusal("The job cannot go on",
		worktreeOf(job).CheckBranchIsFree()); refused.Code == codeBranchInUse {
		return refused
	}
	return nil
}

// requeue queues a job again because someone asked. Nobody waits for its answer any more, so it becomes a background job.
func (e *Engine) requeue(tx *models.Tx, job *models.Job, trigger Trigger) error {
	if _, busy := e.busyWork.Load(workKey(job)); busy {
		return errWorkBusy
	}
	gone, err := e.node.isGone(tx.DB, job)
	if err != nil {
		return err
	}
	if gone {
		return nodeGone(job)
	}
	if trigger == TriggerRetry {
		job.FailedChecks = 0
	}
	job.Background, job.AutoResumes, job.Route = true, 0, job.Route.Without(everyTrouble...)
	return e.move(tx, job, trigger)
}
