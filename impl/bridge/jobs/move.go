package jobs

import (
	"fmt"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/models"
)

// move is the only place where a job's status changes. It saves the job as the caller has left it, ends its attempt
// if this ends one, records the change, runs the hooks, and after the commit tells those who wait.
func (e *Engine) move(tx *models.Tx, job *models.Job, trigger Trigger) error {
	from := job.Status
	to, ok := Next(from, trigger)
	if !ok {
		return fmt.Errorf("job %s is %s, which %s does not change", job.ID, from, trigger)
	}
	job.Status = to
	if to != models.JobPaused {
		job.Hold, job.RetryAt = "", nil
	}
	if to == models.JobQueued || to == models.JobSucceeded {
		job.ErrorCode, job.Error = "", ""
	}
	if to == models.JobQueued {
		e.place(job)
	}
	attemptEnds := from.Live() && !to.Live()
	if attemptEnds {
		forgetSubagents(job)
		job.Continues = to != models.JobSucceeded && trigger != TriggerNextTurn
	}
	if err := save(tx, job, trigger == TriggerSubmit); err != nil {
		return err
	}
	if to == models.JobCanceled && job.Execution == models.ExecutionAgent {
		if err := dropPending(tx, job); err != nil {
			return err
		}
	}

	recorded, err := e.journal.Record(tx, job, changeEntry(job, trigger))
	if err != nil {
		return err
	}
	if attemptEnds {
		if err := endAttempt(tx, job, trigger, recorded.ID); err != nil {
			return err
		}
	}
	for _, hook := range e.changeHooks {
		if err := hook(tx, Change{Job: job, Trigger: trigger}); err != nil {
			return err
		}
	}
	if attemptEnds || to == models.JobQueued {
		e.dispatchLater(tx)
	}
	tx.PublishToOthers(topicJob, job.ID)
	after := *job
	tx.AfterCommit(func() { e.announce(&after, trigger) })
	return nil
}

// changing are the columns that a job's life alters. Naming them spares the indexes on the others.
var changing = []string{
	"background", "status", "node", "folder", "attempt_id", "session_id", "continues", "hold", "retry_at", "auto_resumes",
	"input_tokens", "cached_tokens", "output_tokens", "compactions", "error_code", "error", "updated_at", "subagents",
	"denials", "answer",
}

func save(tx *models.Tx, job *models.Job, isNew bool) error {
	if isNew {
		return tx.Create(job).Error
	}
	return tx.Select(changing).Updates(job).Error
}

func changeEntry(job *models.Job, trigger Trigger) journal.Entry {
	name := "job." + string(job.Status)
	if trigger == TriggerResume {
		name = "job.resumed"
	}
	detail := journal.Detail{
		Status: string(job.Status), Reason: string(trigger), ErrorCode: job.ErrorCode, Error: job.Error, RunID: job.RunID,
	}
	if trigger == TriggerClaim {
		detail.AttemptID = job.AttemptID
	}
	if job.RetryAt != nil {
		detail.RetryAt = job.RetryAt.UnixMilli()
	}
	return journal.Entry{Type: name, Event: name, Source: journal.SourceBridge, Detail: detail}
}

func endAttempt(tx *models.Tx, job *models.Job, trigger Trigger, entryID int64) error {
	status := job.Status
	if trigger == TriggerNextTurn {
		status = models.JobSucceeded
	}
	if err := tx.Model(&models.Attempt{ID: job.AttemptID}).Update("status", status).Error; err != nil {
		return err
	}
	return journal.AbandonTools(tx, job.AttemptID, entryID)
}

// announce runs after the commit of a move.
func (e *Engine) announce(job *models.Job, trigger Trigger) {
	switch {
	case job.Status == models.JobPauseRequested || job.Status == models.JobCancelRequested:
		e.mu.Lock()
		if running := e.attempts[job.ID]; running != nil {
			running.stop(errAsked)
		}
		e.mu.Unlock()
	case trigger == TriggerNextTurn:
		job.Status = models.JobSucceeded // as far as the caller of the first turn is concerned
		e.endCall(job)
	case job.Status.Ended() || job.Status == models.JobPaused:
		e.endCall(job)
	}
	if job.Hold != "" {
		e.due.Send()
	}
	e.changed.Send(job.ID)
}

func (e *Engine) interrupt(tx *models.Tx, job *models.Job, why string) error {
	job.ErrorCode, job.Error = codeInterrupted, why
	return e.move(tx, job, TriggerInterrupt)
}
