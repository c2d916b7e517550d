// Package workflows keeps templates and runs them. A run has no goroutine of its own: it advances inside the transaction
// that changes one of its steps.
package workflows

import (
	"context"
	"maps"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

const topicRun models.Topic = "run" // by id

// Runner keeps templates and advances their runs.
type Runner struct {
	db       *models.DB
	engine   *jobs.Engine
	journal  *journal.Journal
	profiles profile.Set
	hooks    []func(*models.Tx, *Run) error
	// changed is signalled by run id.
	changed wake.Signals
}

// New hooks a Runner into an engine that has not started.
func New(db *models.DB, e *jobs.Engine, j *journal.Journal, profiles profile.Set) *Runner {
	r := &Runner{db: db, engine: e, journal: j, profiles: profiles}
	e.OnChange(r.jobChanged)
	db.Listen(topicRun, r.changed.Send)
	return r
}

// OnChange adds a hook that runs inside the transaction of every change of a run's status.
func (r *Runner) OnChange(hook func(*models.Tx, *Run) error) { r.hooks = append(r.hooks, hook) }

// Run is a workflow run with the steps that have started, oldest first.
type Run struct {
	models.WorkflowRun
	Steps []models.StepRun
	// Jobs are the jobs of those steps. A listed run has none.
	Jobs []*models.Job
}

// Step returns nil for a step that has not started.
func (run *Run) Step(stepID string) *models.StepRun {
	if i := slices.IndexFunc(run.Steps, func(step models.StepRun) bool { return step.StepID == stepID }); i >= 0 {
		return &run.Steps[i]
	}
	return nil
}

// Job returns nil for a step that has not started.
func (run *Run) Job(stepID string) *models.Job {
	if i := slices.IndexFunc(run.Jobs, func(job *models.Job) bool { return job.StepID == stepID }); i >= 0 {
		return run.Jobs[i]
	}
	return nil
}

// JobIDs lists the ids of the steps' jobs, oldest first. It is never nil.
func (run *Run) JobIDs() []string {
	ids := []string{}
	for _, step := range run.Steps {
		ids = append(ids, step.JobID)
	}
	return ids
}

// Run returns a run that the caller may see.
func (r *Runner) Run(ctx context.Context, caller access.Principal, id string) (*Run, error) {
	return load(r.db.Read(ctx), caller, id)
}

// Await returns a run as soon as it has ended, or as it is when the wait ends.
func (r *Runner) Await(ctx, wait context.Context, caller access.Principal, id string) (run *Run, err error) {
	err = r.changed.Await(wait, strings.ToLower(id), func() (bool, error) {
		run, err = r.Run(ctx, caller, id)
		return err == nil && run.Status.Ended(), err
	})
	return run, err
}

// Runs returns a page of the runs that the caller may see, newest first.
func (r *Runner) Runs(
	ctx context.Context, caller access.Principal, after string, limit int,
) (runs []*Run, more bool, err error) {
	query := caller.Visible(r.db.Read(ctx)).Order("id DESC")
	if after != "" {
		query = query.Where("id < ?", after)
	}
	rows, more, err := models.Page[models.WorkflowRun](query, limit)
	if err != nil {
		return nil, false, err
	}
	runs, err = withSteps(r.db.Read(ctx), rows...)
	return runs, more, err
}

// owner may see every run.
var owner = access.Principal{ID: access.OwnerID}

func load(db *gorm.DB, caller access.Principal, id string) (*Run, error) {
	var row models.WorkflowRun
	if err := caller.Visible(db).Take(&row, "id = ?", strings.ToLower(id)).Error; err != nil {
		return nil, problem.OrNotFound(err, "workflow run")
	}
	runs, err := withSteps(db, row)
	if err != nil {
		return nil, err
	}
	run := runs[0]
	return run, db.Order("id").Find(&run.Jobs, "id IN ?", run.JobIDs()).Error
}

func withSteps(db *gorm.DB, rows ...models.WorkflowRun) ([]*Run, error) {
	runs := make([]*Run, len(rows))
	byID := make(map[string]*Run, len(rows))
	for i, row := range rows {
		runs[i] = &Run{WorkflowRun: row}
		byID[row.ID] = runs[i]
	}
	var steps []models.StepRun
	err := db.Order("job_id").Find(&steps, "run_id IN ?", slices.Collect(maps.Keys(byID))).Error
	for _, step := range steps {
		byID[step.RunID].Steps = append(byID[step.RunID].Steps, step)
	}
	return runs, err
}
