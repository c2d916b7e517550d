package jobs

import (
	"context"
	"crypto/subtle"
	"net/http"
	"strings"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// claimable chooses the channel jobs that a host's token is for: everyone's, on its profiles if it names any.
func claimable(db *gorm.DB, caller access.Principal) *gorm.DB {
	db = db.Where("execution = ?", models.ExecutionChannel)
	if len(caller.Profiles) > 0 {
		db = db.Where("profile IN ?", caller.Profiles)
	}
	return db
}

// Pending returns the oldest jobs that the caller's hosts may claim.
func (h Hosts) Pending(ctx context.Context, caller access.Principal) ([]*models.Job, error) {
	state, err := h.engine.Gates.Scheduler(ctx)
	if err != nil {
		return nil, err
	}
	if state.Paused {
		return nil, nil
	}
	jobs, _, err := models.Page[*models.Job](claimable(h.engine.db.Read(ctx), caller).Where(isQueued).Order("id"),
		models.DefaultPageSize)
	return jobs, err
}

// Claim gives a queued channel job to a host.
func (h Hosts) Claim(
	ctx context.Context, caller access.Principal, hostID, jobID string,
) (job *models.Job, attempt models.Attempt, err error) {
	err = h.engine.db.Write(ctx, func(tx *models.Tx) error {
		if err := h.checkLease(tx, caller, hostID); err != nil {
			return err
		}
		if job, err = load(claimable(tx.DB, caller), jobID); err != nil {
			return err
		}
		if err := h.checkClaim(tx, hostID, job); err != nil {
			return err
		}
		if attempt, err = h.engine.claim(tx, job, hostID); err != nil {
			return err
		}
		tx.AfterCommit(h.engine.sweeper.wake)
		_, err := h.engine.journal.Record(tx, job, journal.Entry{
			Type: journal.HostClaimed, Source: journal.SourceClient, Detail: journal.Detail{HostID: hostID},
		})
		return err
	})
	return job, attempt, err
}

func (h Hosts) checkClaim(tx *models.Tx, hostID string, job *models.Job) error {
	gates, err := h.engine.Gates.load(tx.DB)
	if err != nil {
		return err
	}
	var held int64
	if err := heldBy(tx, hostID).Count(&held).Error; err != nil {
		return err
	}
	switch {
	case gates.find(schedulerKey) != nil:
		return problem.New(http.StatusConflict, "scheduler_paused", "The owner has paused the scheduler.")
	case held > 0:
		return problem.New(http.StatusConflict, "host_busy", "A host holds one job at a time. Complete the one that it has.")
	case !applies(job, TriggerClaim):
		return problem.New(http.StatusConflict, "already_claimed", "The job is %s. Claim another.", job.Status)
	}
	return nil
}

// Fence is a host's proof that it holds an attempt.
type Fence struct {
	Caller    access.Principal
	HostID    string
	AttemptID string
	Secret    string
}

func (h Hosts) fenced(
	ctx context.Context, fence Fence, change func(*models.Tx, *models.Job) error,
) (job *models.Job, err error) {
	err = h.engine.db.Write(ctx, func(tx *models.Tx) error {
		var attempt models.Attempt
		if err := tx.Limit(1).
			Find(&attempt, "id = ? AND host_id = ?", strings.ToLower(fence.AttemptID), fence.HostID).Error; err != nil {
			return err
		}
		if attempt.Status != models.JobRunning ||
			subtle.ConstantTimeCompare([]byte(attempt.Fence), []byte(strings.ToLower(fence.Secret))) != 1 {
			return errStaleAttempt
		}
		if err := h.checkLease(tx, fence.Caller, fence.HostID); err != nil {
			return err
		}
		if job, err = loadLive(tx, attempt.JobID, attempt.ID); err != nil {
			return err
		}
		return change(tx, job)
	})
	return job, err
}

// Progress records a host's line of progress, if it has one.
func (h Hosts) Progress(ctx context.Context, fence Fence, text string) (*models.Job, error) {
	return h.fenced(ctx, fence, func(tx *models.Tx, job *models.Job) (err error) {
		if text != "" {
			detail := journal.Detail{HostID: fence.HostID, Text: text}
			_, err = h.engine.journal.Record(tx, job, journal.Entry{
				Type: journal.JobProgress, Source: journal.SourceClient, Detail: detail,
			})
		}
		return err
	})
}

// Complete ends a channel job with its host's answer.
func (h Hosts) Complete(ctx context.Context, fence Fence, answer string) (*models.Job, error) {
	return h.fenced(ctx, fence, func(tx *models.Tx, job *models.Job) error {
		if job.Status != models.JobRunning {
			return problem.New(http.StatusConflict, "control_pending", "The job is %s. Stop, and say so.", job.Status)
		}
		return h.engine.succeed(tx, job, turn.Answer{Text: answer, Finish: turn.FinishStop})
	})
}

// Stopped records a host's report that it has paused or canceled its work.
func (h Hosts) Stopped(ctx context.Context, fence Fence) (*models.Job, error) {
	return h.fenced(ctx, fence, func(tx *models.Tx, job *models.Job) error {
		if !applies(job, TriggerStop) {
			return problem.New(http.StatusConflict, "invalid_stop",
				"Nobody has asked this job to stop. Complete it, or disconnect.")
		}
		return h.engine.move(tx, job, TriggerStop)
	})
}
