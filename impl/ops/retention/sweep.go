package retention

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/tasks"
	"github.com/switchboard/switchboard/models"
)

const (
	sweepInterval = 5 * time.Minute
	// sweepBatch keeps each write short, since every other writer waits for it.
	sweepBatch = 50
)

// sweepStep deletes one batch of what is older than a time, and reports whether it found any.
type sweepStep func(tx *models.Tx, before time.Time) (found bool, err error)

// Sweep deletes whatever is older than the rules allow at the time now. It also finishes a deletion that a crash cut short.
func (r *Retention) Sweep(ctx context.Context, rules config.Retention, now time.Time) error {
	for _, rule := range []struct {
		days int
		step sweepStep
	}{
		{rules.MessageDays, r.deleteOldMessages},
		{rules.MessageDays, deleteOldUnmatchedReplies},
		{rules.MessageDays, deleteOldSenders},
		{rules.JobDays, deleteOldRuns},
		{rules.JobDays, deleteOldJobs},
		{rules.PayloadDays, dropOldPayloads},
	} {
		if rule.days == 0 {
			continue
		}
		if err := r.repeat(ctx, rule.step, models.Stored(now).AddDate(0, 0, -rule.days)); err != nil {
			return err
		}
	}
	return collect(ctx, r.DB)
}

var errNothingLeft = errors.New("nothing is left to delete")

// repeat runs a step until it finds nothing.
func (r *Retention) repeat(ctx context.Context, step sweepStep, before time.Time) error {
	for {
		err := deleteForGood(ctx, r.DB, func(tx *models.Tx) error {
			found, err := step(tx, before)
			if err == nil && !found {
				return errNothingLeft
			}
			return err
		})
		if errors.Is(err, errNothingLeft) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// deleteBatch passes the ids of the first rows that a query chooses to remove.
func deleteBatch(tx *models.Tx, chosen *gorm.DB, remove func(*models.Tx, []string) error) (found bool, err error) {
	var ids []string
	if err := chosen.Limit(sweepBatch).Pluck("id", &ids).Error; err != nil {
		return false, err
	}
	if len(ids) == 0 {
		return false, nil
	}
	return true, remove(tx, ids)
}

// endedBefore goes by id first, which holds the time of creation and has an index. "IS TRUE" keeps SQLite from preferring
// the index on status, with which it would read every job that has ever succeeded.
func endedBefore(rows *gorm.DB, before time.Time) *gorm.DB {
	return rows.Where("id < ? AND updated_at < ? AND ("+models.EndedStatuses.SQL()+") IS TRUE", models.IDAt(before), before).
		Order("id")
}

// A job may have a worktree with files that are nowhere else. Only its owner may delete such a job, since its record is
// what says where they are.
const (
	holdsWork    = "worktree <> '' AND work <> 'kept'"
	runHoldsWork = "EXISTS (SELECT 1 FROM jobs WHERE run_id <> '' AND run_id = workflow_runs.id AND " + holdsWork + ")"
)

// deleteOldJobs keeps a probe that has verified a profile, which would otherwise have to be run again.
func deleteOldJobs(tx *models.Tx, before time.Time) (bool, error) {
	old := endedBefore(tx.Model(&models.Job{}), before).Where("run_id = '' AND NOT (" + holdsWork + ")").
		Where("NOT EXISTS (SELECT 1 FROM image_probes WHERE job_id = jobs.id AND verified_at IS NOT NULL)")
	return deleteBatch(tx, old, deleteJobs)
}

func deleteOldRuns(tx *models.Tx, before time.Time) (bool, error) {
	return deleteBatch(tx, endedBefore(tx.Model(&models.WorkflowRun{}), before).Where("NOT "+runHoldsWork), deleteRuns)
}

func dropOldPayloads(tx *models.Tx, before time.Time) (bool, error) {
	return journal.DropPayloads(tx, before, sweepBatch)
}

// deleteOldMessages counts from a message's last response or note, and keeps one that something still has to be done for.
func (r *Retention) deleteOldMessages(tx *models.Tx, before time.Time) (bool, error) {
	const none = "NOT EXISTS (SELECT 1 FROM %s AS other WHERE message_id = inbox_messages.id AND %s)"
	old := tx.Model(&models.InboxMessage{}).Order("received_at").
		Where("received_at < ? AND status <> ?", before, models.MessageClassifying).
		Where(fmt.Sprintf(none, "inbox_drafts", "other.status = ?"), models.DraftWriting).
		Where(fmt.Sprintf(none, "inbox_responses", "other.created_at >= ?"), before).
		Where(fmt.Sprintf(none, "inbox_notes", "other.created_at >= ?"), before).
		Where(fmt.Sprintf(none, "inbox_deliveries", "other.status = ?"), models.DeliveryPending)
	return deleteBatch(tx, old, func(tx *models.Tx, ids []string) error {
		_, err := r.deleteMessages(tx, ids)
		return err
	})
}

// deleteOldUnmatchedReplies deletes incoming mail that belongs to no message.
func deleteOldUnmatchedReplies(tx *models.Tx, before time.Time) (bool, error) {
	old := tx.Model(&models.InboxReply{}).Where("message_id IS NULL AND created_at < ?", before)
	return deleteBatch(tx, old, deleteRows[models.InboxReply])
}

// deleteOldSenders deletes the registrations, with their contacts and addresses, of senders that have been revoked.
func deleteOldSenders(tx *models.Tx, before time.Time) (bool, error) {
	old := tx.Model(&models.InboxSender{}).Where("created_at < ?", before).
		Where("NOT EXISTS (SELECT 1 FROM tokens WHERE principal = inbox_senders.id AND NOT revoked)")
	return deleteBatch(tx, old, deleteRows[models.InboxSender])
}

func deleteRows[Row any](tx *models.Tx, ids []string) error {
	return tx.Delete(new(Row), "id IN ?", ids).Error
}

type sweepTask struct{}

func (sweepTask) Kind() string { return "retention" }

// Schedule registers the tasks of this package, so it comes before the task runner is opened.
func (r *Retention) Schedule(rules config.Retention) {
	tasks.Handle(r.Tasks, r.runDiscardTask)
	tasks.Handle(r.Tasks, func(ctx context.Context, _ *river.Job[sweepTask]) error {
		ctx, cancel := context.WithTimeout(ctx, tasks.Timeout*3/4)
		defer cancel()
		err := r.Sweep(ctx, rules, r.Clock.Now())
		if errors.Is(err, context.DeadlineExceeded) { // the next sweep does the rest
			return nil
		}
		return err
	})
	r.Tasks.Every(sweepInterval, sweepTask{})
}
