package notify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/models"
)

// The first few ends in an hour are mailed singly. The rest are gathered until the background work is over, and for an
// hour at most.
const (
	singleMails  = 3
	digestPeriod = time.Hour
	// quietTime must have passed since the last end, so that jobs which are started one after another count as one batch.
	quietTime = 30 * time.Second
	// maxListed is how many ends a digest describes. It counts them all.
	maxListed = 200
)

func (n *Notifier) mailOrGather(tx *models.Tx, notification api.Notification) error {
	if notification.Event != api.NotificationEventJobEnded {
		return n.queue(tx, sendTask{Notification: notification, ByMail: true})
	}
	now := models.Stored(n.opts.Clock.Now())
	if err := tx.Delete(&models.EndNotice{}, "mailed AND created_at < ?", now.Add(-digestPeriod)).Error; err != nil {
		return err
	}
	var recent int64
	if err := tx.Model(&models.EndNotice{}).Count(&recent).Error; err != nil {
		return err
	}
	if recent < singleMails {
		if err := tx.Create(&models.EndNotice{Mailed: true, CreatedAt: now}).Error; err != nil {
			return err
		}
		return n.queue(tx, sendTask{Notification: notification, ByMail: true})
	}
	gathered := models.EndNotice{Title: notification.Title, Text: textOf(notification), CreatedAt: now}
	if err := tx.Create(&gathered).Error; err != nil {
		return err
	}
	_, err := n.opts.Tasks.Add(tx, digestTask{Seq: gathered.Seq}, &river.InsertOpts{Queue: queue, ScheduledAt: now.Add(quietTime)})
	return err
}

// digestTask follows each notice that was gathered. That of the newest waits for the digest's time.
type digestTask struct {
	Seq int64 `json:"seq"`
}

func (digestTask) Kind() string { return "notify_digest" }

func (n *Notifier) sendDigest(ctx context.Context, task *river.Job[digestTask]) error {
	var wait bool
	err := n.opts.DB.Write(ctx, func(tx *models.Tx) error {
		var oldest, newest models.EndNotice
		err := cmp.Or(tx.Order("seq").Limit(1).Find(&oldest, "NOT mailed").Error,
			tx.Order("seq DESC").Limit(1).Find(&newest, "NOT mailed").Error)
		if err != nil || oldest.Seq == 0 {
			return err
		}
		if n.opts.Clock.Now().Sub(oldest.CreatedAt) < digestPeriod {
			if newest.Seq != task.Args.Seq {
				return nil
			}
			if wait, err = jobs.BackgroundWorkGoesOn(tx); err != nil || wait {
				return err
			}
		}
		return n.queueDigest(tx)
	})
	if err == nil && wait {
		return river.JobSnooze(quietTime)
	}
	return err
}

func (n *Notifier) queueDigest(tx *models.Tx) error {
	var gathered []models.EndNotice
	if err := tx.Order("seq").Find(&gathered, "NOT mailed").Error; err != nil {
		return err
	}
	counts := map[string]int{}
	for _, notice := range gathered {
		counts[notice.Title]++
	}
	// The rarest outcomes come first, since they are the ones to look at.
	slices.SortStableFunc(gathered, func(a, b models.EndNotice) int { return cmp.Compare(counts[a.Title], counts[b.Title]) })
	var text strings.Builder
	for _, title := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(&text, "%d × %s\n", counts[title], title)
	}
	for _, notice := range gathered[:min(len(gathered), maxListed)] {
		text.WriteString("\n" + strings.Replace(notice.Text, "\n\n", "\n", 1))
	}
	digest := n.newNotification(Notice{
		Event: api.NotificationEventJobEnded, Title: fmt.Sprintf("%d more job(s) or run(s) ended", len(gathered)),
		Detail: text.String(), Page: "jobs",
	})
	err := tx.Model(&models.EndNotice{}).Where("NOT mailed").Select("mailed", "title", "text").
		Updates(&models.EndNotice{Mailed: true}).Error
	if err != nil {
		return err
	}
	return n.queue(tx, sendTask{Notification: digest, ByMail: true})
}
