package jobs

import (
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/models"
)

// An approval step is a job that is nothing but a request to a person. It has no process and no node, so it goes on
// waiting through any restart.

// stepMoved does at once what a worker would do for any other job: it starts one that is queued, and stops one that is
// asked to stop.
func (s *Approvals) stepMoved(tx *models.Tx, job *models.Job) error {
	e := s.engine
	switch job.Status {
	case models.JobPauseRequested, models.JobCancelRequested:
		return e.move(tx, job, TriggerStop)
	case models.JobQueued:
		if _, err := e.claim(tx, job, ""); err != nil {
			return err
		}
		approval := s.draft(job, models.ApprovalStep, job.Step.Timeout)
		question := strings.ReplaceAll(job.Prompt, "\r\n", "\n")
		approval.Tool, approval.Summary, approval.Detail = job.StepID, visible(truncate(question, maxSummary)), visible(question)
		tx.AfterCommit(e.sweeper.wake)
		return s.open(tx, job, &approval, nil)
	default:
		return nil
	}
}

func (s *Approvals) decideStep(tx *models.Tx, job *models.Job, approval *models.Approval, allowed bool) error {
	if allowed {
		if err := s.conclude(tx, job, approval, models.ApprovalApproved); err != nil {
			return err
		}
		return s.engine.succeed(tx, job, turn.Answer{Text: "Approved by " + approval.DecidedBy + ".", Finish: turn.FinishStop})
	}
	if err := s.conclude(tx, job, approval, models.ApprovalDenied); err != nil {
		return err
	}
	job.ErrorCode, job.Error = "denied", strings.TrimSpace("Denied by "+approval.DecidedBy+". "+approval.Answer)
	return s.engine.move(tx, job, TriggerFail)
}

// expireSteps ends the approval steps that nobody has answered in time.
func (s *Approvals) expireSteps(tx *models.Tx, timer *alarm) error {
	var waiting []*models.Approval
	err := tx.Omit("detail").Find(&waiting, "status = ? AND kind = ?", models.ApprovalWaiting, models.ApprovalStep).Error
	if err != nil {
		return err
	}
	for _, approval := range waiting {
		if !timer.due(approval.ExpiresAt) {
			continue
		}
		job, err := load(tx.DB, approval.JobID)
		if err != nil {
			return err
		}
		if err := s.conclude(tx, job, approval, models.ApprovalExpired); err != nil {
			return err
		}
		if err := s.engine.expire(tx, job, job.Step.Timeout); err != nil {
			return err
		}
	}
	return nil
}
