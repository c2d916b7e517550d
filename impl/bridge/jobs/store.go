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

// The conditions on jobs that queries share. They are spelt out, not bound, so that the database can see which of its
// indexes apply.
const (
	isQueued = "status = 'queued'"
	isPaused = "status = 'paused'"
	// onWorker leaves out channel jobs, which run in their hosts, and approval steps. Neither has a process or a slot here.
	onWorker = "execution NOT IN ('channel', 'approval')"
)

var (
	isLive         = models.LiveStatuses.SQL()
	isLiveOnWorker = isLive + " AND " + onWorker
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
	if err := query.Order("id").Find(&jobs).Error; err != nil {
		return err
	}
	for _, job := range jobs {
		if err := visit(job); err != nil {
			return err
		}
	}
	return nil
}

// Store reads jobs. It changes nothing.
type Store struct{ DB *models.DB }

// Job returns a job that the caller may see.
func (s Store) Job(ctx context.Context, caller access.Principal, id string) (*models.Job, error) {
	return load(caller.Visible(s.DB.Read(ctx)), id)
}

// Request returns what an inference job was asked.
func (s Store) Request(ctx context.Context, job *models.Job) (turn.Request, error) {
	return history.Load(s.DB.Read(ctx), job.Request)
}

// Attempts returns a job's attempts, oldest first.
func (s Store) Attempts(ctx context.Context, job *models.Job) (attempts []models.Attempt, err error) {
	err = s.DB.Read(ctx).Order("id").Find(&attempts, "job_id = ?", job.ID).Error
	return attempts, err
}

// Messages returns the conversations of agent and channel jobs by job id, each in order.
func (s Store) Messages(ctx context.Context, jobs ...*models.Job) (map[string][]models.JobMessage, error) {
	var ids []string
	for _, job := range jobs {
		if job.Execution != models.ExecutionInference {
			ids = append(ids, job.ID)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	var all []models.JobMessage
	err := s.DB.Read(ctx).Order("position").Find(&all, "job_id IN ?", ids).Error
	byJob := make(map[string][]models.JobMessage, len(ids))
	for _, message := range all {
		byJob[message.JobID] = append(byJob[message.JobID], message)
	}
	return byJob, err
}

// Filter chooses a page of jobs. A zero field leaves no job out.
type Filter struct {
	// Search is what a person typed into a search box.
	Search       string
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
func (s Store) Jobs(ctx context.Context, caller access.Principal, filter Filter) (jobs []*models.Job, more bool, err error) {
	query := caller.Visible(s.DB.Read(ctx)).Where(&models.Job{Profile: filter.Profile, Principal: filter.Principal})
	query = models.SearchJobs(query, filter.Search)
	if len(filter.Statuses) > 0 {
		query = query.Where("status IN ?", filter.Statuses)
	}
	if !filter.Since.IsZero() {
		query = query.Where("id > ?", models.IDAt(filter.Since))
	}
	if !filter.Until.IsZero() {
		query = query.Where("id < ?", models.IDAt(filter.Until))
	}
	order, pastCursor := "id", "id > ?"
	if filter.NewestFirst {
		order, pastCursor = "id DESC", "id < ?"
	}
	if filter.After != "" {
		query = query.Where(pastCursor, filter.After)
	}
	return models.Page[*models.Job](query.Order(order), filter.Limit)
}

// Counts says how many of a caller's jobs have not ended.
type Counts struct{ Live, Queued, Paused int64 }

// Count counts the jobs that the caller may see.
func (s Store) Count(ctx context.Context, caller access.Principal) (counts Counts, err error) {
	// The caller's live jobs are picked out here, since the database would go through all the caller's jobs to find them.
	var principals []string
	if err = s.DB.Read(ctx).Model(&models.Job{}).Where(isLive).Pluck("principal", &principals).Error; err != nil {
		return counts, err
	}
	for _, principal := range principals {
		if caller.Sees(principal) {
			counts.Live++
		}
	}
	visible := caller.Visible(s.DB.Read(ctx)).Model(&models.Job{}).Session(&gorm.Session{})
	if err := visible.Where(isQueued).Count(&counts.Queued).Error; err != nil {
		return counts, err
	}
	err = visible.Where(isPaused).Count(&counts.Paused).Error
	return counts, err
}

// RunningTimes returns, by job id, how long each job's finished attempts took together.
func (s Store) RunningTimes(ctx context.Context, jobs ...*models.Job) (map[string]time.Duration, error) {
	ids := make([]string, len(jobs))
	for i, job := range jobs {
		ids[i] = job.ID
	}
	var attempts []models.Attempt
	err := s.DB.Read(ctx).Select("job_id", "status", "created_at", "updated_at").Find(&attempts, "job_id IN ?", ids).Error
	times := map[string]time.Duration{}
	for _, attempt := range attempts {
		// An interrupted attempt is ended when the crash is noticed, which may be days after it stopped.
		if !attempt.Status.Live() && attempt.Status != models.JobInterrupted {
			times[attempt.JobID] += attempt.UpdatedAt.Sub(attempt.CreatedAt)
		}
	}
	return times, err
}

// BackgroundWorkGoesOn reports whether a job that nobody waits for is queued or at work. One that waits for a person is not.
func BackgroundWorkGoesOn(tx *models.Tx) (busy bool, err error) {
	err = tx.Raw("SELECT EXISTS (SELECT 1 FROM jobs WHERE " + isQueued + " AND background AND " + onWorker + ") OR " +
		"EXISTS (SELECT 1 FROM jobs WHERE " + isLiveOnWorker + " AND background AND NOT asking)").Scan(&busy).Error
	return busy, err
}
