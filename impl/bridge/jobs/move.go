package jobs

import (
	"cmp"
	"fmt"

	"github.com/google/uuid"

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
	attemptEnds := from.Live() && !to.Live()
	if attemptEnds && job.Asking {
		if err := e.Approvals.withdrawAll(tx, job); err != nil {
			return err
		}
	}
	setStatus(job, to)
	if to == models.JobQueued {
		e.node.assign(job)
	}
	if to == models.JobQueued && trigger != TriggerFallBack {
		job.Route, job.FirstToPass = job.Route.Without(models.TroubleHeld, models.TroubleBusy), nil
	}
	if attemptEnds {
		markSubagentsUnknown(job)
		job.Continues = to != models.JobSucceeded && trigger != TriggerNextTurn
	}
	if err := store(tx, job, trigger); err != nil {
		return err
	}

	recorded, err := e.journal.Record(tx, job, changeEntry(job, trigger))
	if err != nil {
		return err
	}
	if attemptEnds {
		if err := e.endAttempt(tx, job, trigger, recorded.ID); err != nil {
			return err
		}
	}
	for _, hook := range e.hooks {
		if err := hook(tx, Change{Job: job, Trigger: trigger}); err != nil {
			return err
		}
	}
	if attemptEnds || to == models.JobQueued {
		e.dispatcher.runAtEnd(tx)
	}
	tx.PublishToOthers(topicJob, job.ID)
	snapshot := *job
	tx.AfterCommit(func() { e.announce(&snapshot, trigger) })
	if job.Execution == models.ExecutionApproval {
		return e.Approvals.stepMoved(tx, job)
	}
	return nil
}

// setStatus also clears what was true only of the old status.
func setStatus(job *models.Job, status models.JobStatus) {
	job.Status = status
	if status != models.JobPaused {
		job.Hold, job.RetryAt = "", nil
	}
	if status == models.JobQueued || status == models.JobSucceeded {
		job.ErrorCode, job.Error = "", ""
	}
}

// store writes a job whose status has just changed.
func store(tx *models.Tx, job *models.Job, trigger Trigger) error {
	if trigger == TriggerSubmit {
		return tx.Create(job).Error
	}
	if job.Status == models.JobCanceled && job.Execution == models.ExecutionAgent {
		if err := dropPending(tx, job); err != nil {
			return err
		}
	}
	return save(tx, job)
}

// changingColumns are those that change in a job's life. Naming them spares the indexes on the others.
var changingColumns = []string{
	"background", "status", "node", "folder", "worktree", "work", "attempt_id", "session_id", "continues", "hold",
	"retry_at", "failed_checks", "auto_resumes", "route", "first_to_pass", "session_home", "budget_token",
	"input_tokens", "cached_tokens", "output_tokens", "compactions", "error_code", "error", "updated_at",
	"subagents", "denials", "uncommitted", "answer",
}

func save(tx *models.Tx, job *models.Job) error { return tx.Select(changingColumns).Updates(job).Error }

func changeEntry(job *models.Job, trigger Trigger) journal.Entry {
	entry := journal.Entry{Type: journal.JobStatus(job.Status), Source: journal.SourceBridge, Detail: journal.Detail{
		Status: string(job.Status), Reason: string(trigger), ErrorCode: job.ErrorCode, Error: job.Error, RunID: job.RunID,
	}}
	if trigger == TriggerResume {
		entry.Type = journal.JobResumed
	}
	if trigger == TriggerClaim {
		entry.Detail.AttemptID, entry.Detail.Profile = job.AttemptID, job.Profile
	}
	if trigger == TriggerFallBack {
		entry.Detail.ErrorCode = job.Ending.ErrorCode
	}
	if job.ResumesItself() && job.RetryAt != nil {
		entry.Detail.RetryAt = job.RetryAt.UnixMilli()
	}
	return entry
}

// claim opens a new attempt, for this server or for a host.
func (e *Engine) claim(tx *models.Tx, job *models.Job, hostID string) (models.Attempt, error) {
	attempt := models.Attempt{
		JobID: job.ID, Fence: uuid.NewString(), HostID: hostID, Profile: job.Profile, Status: models.JobRunning,
	}
	if p := e.profiles.Named(job.Profile); p != nil && job.Execution.UsesModel() {
		attempt.Model = modelOn(p, job.NativeModel)
	}
	attempt.ID, attempt.CreatedAt = models.NewID()
	if err := tx.Create(&attempt).Error; err != nil {
		return attempt, err
	}
	job.AttemptID = attempt.ID
	if job.Execution != models.ExecutionMerge { // any other job may make new work to decide on
		job.Work = ""
	}
	return attempt, e.move(tx, job, TriggerClaim)
}

func (e *Engine) endAttempt(tx *models.Tx, job *models.Job, trigger Trigger, entryID int64) error {
	ended := models.Attempt{ID: job.AttemptID, Status: job.Status, End: job.Ending}
	if trigger == TriggerNextTurn {
		ended.Status = models.JobSucceeded
	}
	if trigger == TriggerFallBack {
		ended.Status = models.JobFailed
	}
	if ended.Status != models.JobSucceeded {
		ended.End.ErrorCode = cmp.Or(ended.End.ErrorCode, job.ErrorCode)
	}
	if err := tx.Updates(&ended).Error; err != nil {
		return err
	}
	if err := e.countAttempt(tx, job, ended.Status == models.JobSucceeded); err != nil {
		return err
	}
	job.Ending = models.AttemptEnd{}
	return journal.AbandonTools(tx, job.AttemptID, entryID)
}

// announce tells this process of a move that has been committed.
func (e *Engine) announce(job *models.Job, trigger Trigger) {
	e.Statistics.noteChange(job.ID)
	switch {
	case job.Status == models.JobPauseRequested || job.Status == models.JobCancelRequested:
		if running := e.attempts.get(job.ID); running != nil {
			running.stop(errStopRequested)
		}
	case trigger == TriggerNextTurn:
		job.Status = models.JobSucceeded // the turn that the caller waits for has succeeded, though the job goes on
		e.calls.end(job)
	case job.Status.Ended() || job.Status == models.JobPaused:
		e.calls.end(job)
	}
	if job.Hold != "" {
		e.sweeper.wake()
	}
	e.changed.Send(job.ID)
}

// signal has those who watch a job, on any node, look at it again after a change that leaves its status alone.
func (e *Engine) signal(tx *models.Tx, jobID string) {
	tx.PublishToOthers(topicJob, jobID)
	tx.AfterCommit(func() { e.changed.Send(jobID) })
}

// endLost ends an attempt whose server has gone. An agent that was waiting for a person was in the middle of nothing, so
// it goes on when the server is back, and asks again. A merge goes on too, since to repeat one changes nothing.
func (e *Engine) endLost(tx *models.Tx, job *models.Job, why string) error {
	safe := job.Asking && job.SessionID != "" || job.Execution == models.ExecutionMerge
	if safe && job.Status == models.JobRunning {
		job.Hold = models.HoldShutdown
		return e.move(tx, job, TriggerHold)
	}
	return e.interrupt(tx, job, why)
}

func (e *Engine) interrupt(tx *models.Tx, job *models.Job, why string) error {
	job.ErrorCode, job.Error = codeInterrupted, why
	return e.move(tx, job, TriggerInterrupt)
}
