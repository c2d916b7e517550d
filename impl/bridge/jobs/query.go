package jobs

import (
	"context"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/history"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// These are spelt out, not bound, so that the database can see which of its indexes apply.
const (
	isQueued = "status = 'queued'"
	isLive   = "status IN ('running', 'pause_requested', 'cancel_requested')"
)

func load(db *gorm.DB, id string) (*models.Job, error) {
	var job models.Job
	if err := db.Take(&job, "id = ?", strings.ToLower(id)).Error; err != nil {
		return nil, problem.OrNotFound(err, "job")
	}
	return &job, nil
}

// each visits the jobs of a query, oldest first.
func each(query *gorm.DB, visit func(*models.Job) error) error {
	var jobs []*models.Job
	err := query.Order("id").Find(&jobs).Error
	for i := 0; err == nil && i < len(jobs); i++ {
		err = visit(jobs[i])
	}
	return err
}

// Job returns a job that the caller may see.
func (e *Engine) Job(ctx context.Context, caller access.Principal, id string) (*models.Job, error) {
	return load(caller.Visible(e.db.Read(ctx)), id)
}

// Await returns a job as soon as it has ended, or as it is when patience ends.
func (e *Engine) Await(ctx, patience context.Context, caller access.Principal, id string) (job *models.Job, err error) {
	err = e.changed.Await(patience, strings.ToLower(id), func() (bool, error) {
		job, err = e.Job(ctx, caller, id)
		return err == nil && job.Status.Ended(), err
	})
	return job, err
}

// Request returns what an inference job was asked.
func (e *Engine) Request(ctx context.Context, job *models.Job) (turn.Request, error) {
	return history.Load(e.db.Read(ctx), job.Request)
}

// Attempts returns a job's attempts, oldest first.
func (e *Engine) Attempts(ctx context.Context, job *models.Job) (attempts []models.Attempt, err error) {
	err = e.db.Read(ctx).Order("id").Find(&attempts, "job_id = ?", job.ID).Error
	return attempts, err
}

// Filter chooses a page of jobs. A zero field chooses nothing.
type Filter struct {
	Statuses     []models.JobStatus
	Profile      string
	Principal    string
	Since, Until time.Time

	NewestFirst bool
	// After is the id of the last job of the page before.
	After string
	Limit int
}

// Jobs returns a page of the jobs that the caller may see.
func (e *Engine) Jobs(
	ctx context.Context, caller access.Principal, filter Filter,
) (jobs []*models.Job, more bool, err error) {
	query := caller.Visible(e.db.Read(ctx)).Where(&models.Job{Profile: filter.Profile, Principal: filter.Principal})
	if len(filter.Statuses) > 0 {
		query = query.Where("status IN ?", filter.Statuses)
	}
	if !filter.Since.IsZero() {
		query = query.Where("id > ?", models.IDAt(filter.Since))
	}
	if !filter.Until.IsZero() {
		query = query.Where("id < ?", models.IDAt(filter.Until))
	}
	order, beyond := "id", "id > ?"
	if filter.NewestFirst {
		order, beyond = "id DESC", "id < ?"
	}
	if filter.After != "" {
		query = query.Where(beyond, filter.After)
	}
	return models.Page[*models.Job](query.Order(order), filter.Limit)
}

// Load counts the caller's jobs that are under way, and those that wait to start.
func (e *Engine) Load(ctx context.Context, caller access.Principal) (active, queued int64, err error) {
	var principals []string // chosen here, since the database would go through all the caller's jobs to find the few
	if err = e.db.Read(ctx).Model(&models.Job{}).Where(isLive).Pluck("principal", &principals).Error; err != nil {
		return 0, 0, err
	}
	for _, principal := range principals {
		if caller.Sees(principal) {
			active++
		}
	}
	err = caller.Visible(e.db.Read(ctx)).Model(&models.Job{}).Where(isQueued).Count(&queued).Error
	return active, queued, err
}
