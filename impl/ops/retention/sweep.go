package retention

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"
	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/tasks"
	"github.com/switchboard/switchboard/models"
)

// batch keeps each write short, since every other writer waits for it.
const batch = 50

// step deletes one batch from before a time, and reports whether it found any.
type step func(tx *models.Tx, before time.Time) (found bool, err error)

// Sweep deletes whatever is older than the rules allow at the time now. It also finishes a deletion that a crash cut short.
func Sweep(ctx context.Context, db *models.DB, rules config.Retention, now time.Time) error {
	for _, rule := range []struct {
		days int
		step step
	}{
		{rules.MessageDays, oldMessages}, {rules.MessageDays, oldStrayReplies}, {rules.MessageDays, oldSenders},
		{rules.JobDays, oldRuns}, {rules.JobDays, oldJobs},
		{
			rules.PayloadDays,
			func(tx *models.Tx, before time.Time) (bool, error) { return journal.DropPayloads(tx, before, batch) },
		},
	} {
		for more := rule.days > 0; more; {
			err := thoroughly(ctx, db, func(tx *models.Tx) (err error) {
				more, err = rule.step(tx, models.Stored(now).AddDate(0, 0, -rule.days))
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return db.CollectOrphans(ctx)
}

func deleteBatch(tx *models.Tx, chosen *gorm.DB, remove func(*models.Tx, []string) error) (bool, error) {
	var ids []string
	if err := chosen.Limit(batch).Pluck("id", &ids).Error; err != nil || len(ids) == 0 {
		return false, err
	}
	return true, remove(tx, ids)
}

// endedBefore goes by id first, which holds the time of creation and has an index. The condition on status is
// wrapped so that SQLite does not prefer that column's index, and read every job that has ever succeeded.
func endedBefore(rows *gorm.DB, before time.Time) *gorm.DB {
	return rows.Where("id < ? AND updated_at < ? AND ("+hasEnded+") IS TRUE", models.IDAt(before), before).Order("id")
}

// oldJobs keeps a probe that has verified a profile, which would otherwise have to be run again.
func oldJobs(tx *models.Tx, before time.Time) (bool, error) {
	return deleteBatch(tx, endedBefore(tx.Model(&models.Job{}), before).
		Where("run_id = '' AND NOT EXISTS (SELECT 1 FROM image_probes WHERE job_id = jobs.id AND verified_at "+
			"IS NOT NULL)"), deleteJobs)
}

func oldRuns(tx *models.Tx, before time.Time) (bool, error) {
	return deleteBatch(tx, endedBefore(tx.Model(&models.WorkflowRun{}), before), deleteRuns)
}

// oldMessages counts from a message's last response, and keeps one that something still has to be done for.
func oldMessages(tx *models.Tx, before time.Time) (bool, error) {
	return deleteBatch(tx,
		tx.Model(&models.InboxMessage{}).Order("received_at").Where("received_at < ? AND NOT ("+modelAtWork+")", before).
			Where("NOT EXISTS (SELECT 1 FROM inbox_responses WHERE message_id = inbox_messages.id AND created_at >= ?)",
				before).
			Where("NOT EXISTS (SELECT 1 FROM inbox_deliveries WHERE message_id = inbox_messages.id AND "+
				"inbox_deliveries.status = 'pending')"), deleteMessages)
}

// oldStrayReplies are incoming mails that belong to no message.
func oldStrayReplies(tx *models.Tx, before time.Time) (bool, error) {
	return deleteBatch(tx, tx.Model(&models.InboxReply{}).Where("message_id IS NULL AND created_at < ?", before),
		func(tx *models.Tx, ids []string) error {
			return tx.Delete(&models.InboxReply{}, "id IN ?", ids).Error
		})
}

// oldSenders are the registrations, with their contacts and addresses, of senders that have been revoked.
func oldSenders(tx *models.Tx, before time.Time) (bool, error) {
	const revoked = "NOT EXISTS (SELECT 1 FROM tokens WHERE principal = inbox_senders.id AND NOT revoked)"
	return deleteBatch(tx, tx.Model(&models.InboxSender{}).Where("created_at < ? AND "+revoked, before),
		func(tx *models.Tx, ids []string) error {
			return tx.Delete(&models.InboxSender{}, "id IN ?", ids).Error
		})
}

type sweepTask struct{}

func (sweepTask) Kind() string { return "retention" }

// Schedule sweeps every five minutes. What one sweep has no time for is left to the next.
func Schedule(runner *tasks.Runner, db *models.DB, rules config.Retention) {
	tasks.Handle(runner, func(ctx context.Context, _ *river.Job[sweepTask]) error {
		ctx, cancel := context.WithTimeout(ctx, tasks.Timeout*3/4)
		defer cancel()
		if err := Sweep(ctx, db, rules, time.Now()); !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		return nil
	})
	runner.Every(5*time.Minute, sweepTask{})
}
