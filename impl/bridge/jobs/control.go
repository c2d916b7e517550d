package jobs

import (
	"context"
	"net/http"
	"time"

	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Control applies Pause, Resume, Cancel or the like to a job that the caller may see, and returns the job.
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
		job.Hold = ""
		if _, err := e.journal.Record(tx, job, changeEntry(job, "")); err != nil { // no trigger, since its status stays
			return err
		}
		return save(tx, job, false)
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
func (e *Engine) Resume(tx *models.Tx, job *models.Job) error {
	if !applies(job, TriggerResume) {
		return problem.New(http.StatusConflict, "invalid_resume",
			"Only a paused job can be resumed, and this one is %s.", job.Status)
	}
	if p := e.profiles.Named(job.Profile); p != nil && job.RetryAt != nil {
		closed, err := loadGates(tx.DB)
		if err != nil {
			return err
		}
		if gate := closed[p.Account]; gate != nil && gate.Reason == models.HoldQuota && time.Until(*gate.Until) > 0 {
			refusal := problem.New(http.StatusConflict, "reset_pending", "The quota is not reset until %s.",
				gate.Until.Format(time.RFC3339))
			refusal.RetryAfter = time.Until(*gate.Until)
			return refusal
		}
	}
	if err := e.checkNode(tx, job); err != nil {
		return err
	}
	held := job.Hold
	if err := e.Release(tx, job); err != nil || held != models.HoldSignIn {
		return err
	}
	if p := e.profiles.Named(job.Profile); p != nil {
		return e.openSignInGate(tx, p.Account) // whoever resumes it has probably signed in
	}
	return nil
}

// Release queues a paused job, where a closed gate still keeps it waiting. Nobody waits for its answer any more,
// so from here on it is a background job.
func (e *Engine) Release(tx *models.Tx, job *models.Job) error {
	job.Background, job.AutoResumes = true, 0
	return e.move(tx, job, TriggerResume)
}

// Retry queues a job that ended badly, on a new native session unless it is to go on in the old one.
func (e *Engine) Retry(tx *models.Tx, job *models.Job, sameSession bool) error {
	if !applies(job, TriggerRetry) {
		return problem.New(http.StatusConflict, "invalid_retry",
			"Only a failed, interrupted, timed-out or canceled job can be retried, and this one is %s.", job.Status)
	}
	if !sameSession {
		job.SessionID, job.Continues = "", false
	}
	if err := e.checkNode(tx, job); err != nil {
		return err
	}
	job.Background, job.AutoResumes = true, 0
	return e.move(tx, job, TriggerRetry)
}
