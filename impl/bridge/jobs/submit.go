package jobs

import (
	"context"
	"slices"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Submit adds a job, or finds the one that the key has made. It returns once the job is on disk.
// The caller must close the ticket.
func (e *Engine) Submit(ctx context.Context, spec Spec, key idempotency.Key) (*Ticket, error) {
	prepared, refused := e.Prepare(spec)
	// With a key, a refusal counts only if the key is new: the folder may have gone since the first request was accepted.
	if refused != nil && key.IsZero() {
		return nil, refused
	}
	ticket := &Ticket{engine: e}
	err := e.db.Write(ctx, func(tx *models.Tx) error {
		id, repeated, err := key.Once(tx, func() (_ string, err error) {
			if refused != nil {
				return "", refused
			}
			if ticket.Job, err = e.admit(tx, prepared); err != nil {
				return "", err
			}
			if spec.Made != nil {
				err = spec.Made(tx, ticket.Job)
			}
			return ticket.Job.ID, err
		})
		if err != nil {
			return err
		}
		if !spec.Background {
			tx.AfterCommit(func() { ticket.attach(&spec) })
		}
		if !repeated {
			return nil
		}
		if ticket.Job, err = load(tx.DB, id); err != nil {
			return err
		}
		if refused == nil { // a repeat that would be refused today still gets its job
			err = e.runAgain(tx, ticket.Job, prepared)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if ticket.call != nil {
		ticket.call.request.Store(nil)
	}
	return ticket, nil
}

// admit adds a job unless it could not start, or its principal's queue is full or its budget spent.
func (e *Engine) admit(tx *models.Tx, p *Prepared) (_ *models.Job, err error) {
	if check := p.spec.Check; check != nil {
		if err := check(tx); err != nil {
			return nil, err
		}
	}
	if !p.spec.Background {
		call := routing{p.spec.Profile, p.spec.NativeModel, e.routeFor(p.profile, p.spec), p.spec.Execution, false}
		if err := e.Gates.admitCall(tx, call); err != nil {
			return nil, err
		}
	}
	if err := e.CheckRoom(tx, p.spec.Principal.ID); err != nil {
		return nil, err
	}
	if p.spec.Execution.UsesModel() {
		if p.spec.BudgetToken, err = e.Budgets.Charge(tx, p.spec.Principal, 1); err != nil {
			return nil, err
		}
	}
	return e.Enqueue(tx, p)
}

// CheckRoom refuses a principal whose queue is full. Each has its own, so that one's backlog locks nobody else out.
func (e *Engine) CheckRoom(tx *models.Tx, principal string) error {
	var queued int64
	if err := tx.Model(&models.Job{}).Where(isQueued+" AND principal = ?", principal).Count(&queued).Error; err != nil {
		return err
	}
	if queued >= int64(e.cfg.QueueLimit) {
		return problem.TooMany(5*time.Second, "queue_full",
			"The limit is %d queued jobs for each caller. Wait for some to start, or cancel them.", e.cfg.QueueLimit)
	}
	return nil
}

// runAgain queues the job of a waiting call that has been repeated with its key, if passing trouble left it without an
// answer. It goes on only now, when somebody is there again to read the answer.
func (e *Engine) runAgain(tx *models.Tx, job *models.Job, p *Prepared) error {
	var trigger Trigger
	switch {
	case job.Background:
		return nil
	case job.Hold == models.HoldQuota, job.Hold == models.HoldBudget:
		trigger = TriggerResume
	case job.Status.Ended() && safeToRepeat(job):
		trigger = TriggerRetry
	default:
		return nil
	}
	job.Route = e.routeFor(p.profile, p.spec) // this token may have other rights than the first had
	if len(job.Route) == 0 && job.Profile != p.profile.Name {
		if err := e.switchTo(tx, job, models.Choice{Profile: p.profile.Name, Model: p.spec.NativeModel}, "repeat"); err != nil {
			return err
		}
	}
	if err := e.Gates.admitCall(tx, routingOf(job)); err != nil {
		refusal := *problem.From(err)
		refusal.JobID = job.ID
		return &refusal
	}
	if err := e.charge(tx, p.spec.Principal, job); err != nil {
		return err
	}
	return e.move(tx, job, trigger)
}

// safeToRepeat reports whether a job ended for a passing reason, and running it again repeats nobody's work. A job that a
// person canceled has no error code, and stays canceled.
func safeToRepeat(job *models.Job) bool {
	if job.ErrorCode == "" {
		return false
	}
	if job.AttemptID == "" {
		return true
	}
	cliUnusable := slices.Contains([]turn.FailureCode{turn.FailSignedOut, turn.FailCLIMissing, turn.FailCLITooOld},
		turn.FailureCode(job.ErrorCode))
	return job.Execution == models.ExecutionInference && (responses[job.ErrorCode].retry || cliUnusable)
}
