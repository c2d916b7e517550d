// Package schedules starts workflow runs at set times. A task wakes a node when a schedule is due, and may do so more than
// once. The run begins in the one transaction that moves the schedule's next time on.
package schedules

import (
	"context"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/precondition"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/tasks"
	"github.com/switchboard/switchboard/models"
)

// Schedules keeps the schedules and starts their runs.
type Schedules struct {
	db     *models.DB
	runner *workflows.Runner
	tasks  *tasks.Runner
	clock  *clock.Clock
	hooks  []func(*models.Tx, models.Schedule) error
}

// New registers the tasks of this package, so it comes before the task runner is opened.
func New(db *models.DB, runner *workflows.Runner, t *tasks.Runner, c *clock.Clock) *Schedules {
	s := &Schedules{db: db, runner: runner, tasks: t, clock: c}
	tasks.Handle(t, s.fireDue)
	t.Every(lookEvery, fireTask{})
	return s
}

// OnMissed adds a hook that runs in the transaction in which a schedule comes due and starts no run.
func (s *Schedules) OnMissed(hook func(*models.Tx, models.Schedule) error) {
	s.hooks = append(s.hooks, hook)
}

// Schedule is a schedule with its newest run. That has no id if there is none.
type Schedule struct {
	models.Schedule
	LastRun models.WorkflowRun
}

// ETag changes with what the owner has set, and not with the schedule's runs.
func ETag(schedule models.Schedule) string {
	schedule.NextAt, schedule.Missed = nil, ""
	return precondition.ETag(schedule)
}

// List returns every schedule, by id.
func (s *Schedules) List(ctx context.Context) ([]Schedule, error) {
	var rows []models.Schedule
	if err := s.db.Read(ctx).Order("id").Find(&rows).Error; err != nil {
		return nil, err
	}
	all := make([]Schedule, len(rows))
	for i, row := range rows {
		var err error
		if all[i], err = s.withLastRun(ctx, row); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Get returns one schedule.
func (s *Schedules) Get(ctx context.Context, id string) (Schedule, error) {
	row, err := load(s.db.Read(ctx), id)
	if err != nil {
		return Schedule{}, err
	}
	return s.withLastRun(ctx, row)
}

func (s *Schedules) withLastRun(ctx context.Context, row models.Schedule) (Schedule, error) {
	schedule := Schedule{Schedule: row}
	err := s.db.Read(ctx).Select("id", "status", "created_at").Where("schedule_id <> '' AND schedule_id = ?", row.ID).
		Order("id DESC").Limit(1).Find(&schedule.LastRun).Error
	return schedule, err
}

func load(db *gorm.DB, id string) (schedule models.Schedule, err error) {
	err = db.Take(&schedule, "id = ?", id).Error
	return schedule, problem.OrNotFound(err, "schedule")
}

// Put checks and stores a schedule, if the one that it replaces meets the condition.
func (s *Schedules) Put(ctx context.Context, schedule models.Schedule, condition precondition.Condition) (Schedule, error) {
	if _, err := ParseTimes(schedule.Cron, schedule.Timezone); err != nil {
		return Schedule{}, err
	}
	if _, err := s.runner.Prepare(ctx, specOf(schedule)); err != nil {
		return Schedule{}, err
	}
	err := s.db.Write(ctx, func(tx *models.Tx) error {
		var stored []models.Schedule
		if err := tx.Find(&stored, "id = ?", schedule.ID).Error; err != nil {
			return err
		}
		if err := precondition.Check(condition, "schedule", stored, ETag); err != nil {
			return err
		}
		for _, old := range stored {
			// With the same times it stays due, so that a save at the very moment loses no run.
			if old.NextAt == nil || old.Cron == schedule.Cron && old.Timezone == schedule.Timezone {
				schedule.NextAt = old.NextAt
				return tx.Save(&schedule).Error
			}
		}
		return s.saveWithNextTime(tx, &schedule)
	})
	if err != nil {
		return Schedule{}, err
	}
	return s.withLastRun(ctx, schedule)
}

// Delete leaves the schedule's runs as they are.
func (s *Schedules) Delete(ctx context.Context, id string) error {
	return s.db.Write(ctx, func(tx *models.Tx) error {
		schedule, err := load(tx.DB, id)
		if err != nil {
			return err
		}
		return tx.Delete(&schedule).Error
	})
}

// SetPaused pauses a schedule, or lets it go on from now.
func (s *Schedules) SetPaused(ctx context.Context, id string, paused bool) (Schedule, error) {
	err := s.db.Write(ctx, func(tx *models.Tx) error {
		schedule, err := load(tx.DB, id)
		switch {
		case err != nil || paused == (schedule.NextAt == nil):
			return err
		case paused:
			return tx.Model(&schedule).Update("next_at", nil).Error
		default:
			return s.saveWithNextTime(tx, &schedule)
		}
	})
	if err != nil {
		return Schedule{}, err
	}
	return s.Get(ctx, id)
}
