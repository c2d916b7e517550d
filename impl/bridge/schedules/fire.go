package schedules

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/riverqueue/river"

	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// lookEvery is how often the schedules are looked at even though no task is due, in case one was lost.
const lookEvery = 10 * time.Minute

var owner = access.Principal{ID: access.OwnerID}

// fireTask starts whatever is due.
type fireTask struct{}

func (fireTask) Kind() string { return "fire_schedules" }

// saveWithNextTime counts from now, so however many times have been missed, they are made up for by one run.
func (s *Schedules) saveWithNextTime(tx *models.Tx, schedule *models.Schedule) error {
	times, err := ParseTimes(schedule.Cron, schedule.Timezone)
	if err != nil {
		return err
	}
	schedule.NextAt = new(models.Stored(times.Next(s.clock.Now())))
	if _, err := s.tasks.Add(tx, fireTask{}, &river.InsertOpts{ScheduledAt: *schedule.NextAt}); err != nil {
		return err
	}
	return tx.Save(schedule).Error
}

func (s *Schedules) fireDue(ctx context.Context, task *river.Job[fireTask]) error {
	// River goes by the database's clock, which may be a little ahead of this node's.
	s.clock.Sleep(ctx, s.clock.Until(task.ScheduledAt))
	var due []models.Schedule
	err := s.db.Read(ctx).Order("id").Find(&due, "next_at <= ?", models.Stored(s.clock.Now())).Error
	for _, schedule := range due {
		err = errors.Join(err, s.fire(ctx, schedule))
	}
	return err
}

var errChanged = errors.New("the schedule was changed as it came due")

func (s *Schedules) fire(ctx context.Context, seen models.Schedule) error {
	prepared, refused := s.runner.Prepare(ctx, specOf(seen))
	return s.db.Write(ctx, func(tx *models.Tx) error {
		var schedule models.Schedule
		err := tx.Limit(1).Find(&schedule, "id = ?", seen.ID).Error
		if err != nil || schedule.NextAt == nil || !schedule.NextAt.Equal(*seen.NextAt) {
			return err // it has been fired elsewhere, paused or deleted
		}
		if ETag(schedule) != ETag(seen) {
			return errChanged // the task is tried again
		}
		schedule.Missed = ""
		if _, refusal := s.start(tx, prepared, refused); refusal != nil {
			if err := s.noteMissed(tx, &schedule, refusal); err != nil {
				return err
			}
		}
		return s.saveWithNextTime(tx, &schedule)
	})
}

// noteMissed records why no run was started. It returns a fault of the server's own instead, so that the task is retried.
func (s *Schedules) noteMissed(tx *models.Tx, schedule *models.Schedule, refusal error) error {
	why := problem.From(refusal)
	if why.Status >= http.StatusInternalServerError {
		return refusal
	}
	schedule.Missed = why.Message
	for _, hook := range s.hooks {
		if err := hook(tx, *schedule); err != nil {
			return err
		}
	}
	return nil
}

// RunNow starts a run apart from the schedule's times, or finds the one that the key has started.
func (s *Schedules) RunNow(ctx context.Context, id string, key idempotency.Key) (*workflows.Run, error) {
	schedule, err := load(s.db.Read(ctx), id)
	if err != nil {
		return nil, err
	}
	return s.runner.Submit(ctx, specOf(schedule), key)
}

func specOf(schedule models.Schedule) workflows.Spec {
	return workflows.Spec{
		Principal: owner, TemplateID: schedule.TemplateID, Inputs: schedule.Inputs, Folder: schedule.Folder,
		ScheduleID: schedule.ID,
	}
}

// start takes the outcome of preparing a run. The runner refuses one while an earlier one of the schedule has not ended.
func (s *Schedules) start(tx *models.Tx, prepared *workflows.Prepared, refused error) (string, error) {
	if refused != nil {
		return "", refused
	}
	return s.runner.Start(tx, prepared)
}
