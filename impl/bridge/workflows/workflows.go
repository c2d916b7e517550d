// Package workflows runs workflows. A run has no goroutine of its own: it advances inside the transaction that changes
// one of its jobs.
package workflows

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

const topicRun models.Topic = "run"

// Runner keeps templates and advances their runs.
type Runner struct {
	db       *models.DB
	engine   *jobs.Engine
	journal  *journal.Journal
	profiles profile.Set
	hooks    []func(*models.Tx, *Run) error
	changed  wake.Signals // by run id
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

// Run is a workflow run with its jobs, oldest first.
type Run struct {
	models.WorkflowRun
	Jobs []*models.Job
}

// Job returns nil for a step that has not started.
func (run *Run) Job(stepID string) *models.Job {
	if i := slices.IndexFunc(run.Jobs, func(job *models.Job) bool { return job.StepID == stepID }); i >= 0 {
		return run.Jobs[i]
	}
	return nil
}

// Spec is a run that someone wants.
type Spec struct {
	Principal  access.Principal
	TemplateID string
	Inputs     map[string]string
	Folder     string
	// ReadOnly lets no step change anything.
	ReadOnly bool
}

// Submit starts a run, or finds the one that the key has started.
func (r *Runner) Submit(ctx context.Context, spec Spec, key idempotency.Key) (*Run, error) {
	var id string
	err := r.db.Write(ctx, func(tx *models.Tx) (err error) {
		id, _, err = key.Once(tx, func() (string, error) { return r.Start(tx, spec) })
		return err
	})
	if err != nil {
		return nil, err
	}
	return r.Run(ctx, spec.Principal, id)
}

// Start begins a run in the caller's transaction and returns its id. Every step is checked now, so that none is refused
// hours later.
func (r *Runner) Start(tx *models.Tx, spec Spec) (string, error) {
	run := &Run{
		WorkflowRun: models.WorkflowRun{
			Principal: spec.Principal.ID, Inputs: map[string]string{}, Folder: spec.Folder, ReadOnly: spec.ReadOnly,
		},
	}
	if err := tx.Take(&run.Template, "id = ?", spec.TemplateID).Error; err != nil {
		return "", problem.OrNotFound(err, "template")
	}
	if !slices.Equal(slices.Sorted(maps.Keys(spec.Inputs)), slices.Sorted(slices.Values(run.Template.Inputs))) {
		return "", problem.New(http.StatusBadRequest, "invalid_inputs",
			"The inputs must be exactly the template's: [%s].", strings.Join(run.Template.Inputs, ", "))
	}
	maps.Copy(run.Inputs, spec.Inputs)
	for _, step := range run.Template.Steps {
		if _, err := r.prepare(run, step, spec.Principal, nil); err != nil {
			return "", err
		}
	}
	if err := r.engine.CheckRoom(tx, run.Principal); err != nil {
		return "", err
	}
	run.ID, run.CreatedAt = models.NewID()
	r.advanceLater(tx, run.ID, "")
	return run.ID, tx.Create(&run.WorkflowRun).Error
}

// Run returns a run that the caller may see.
func (r *Runner) Run(ctx context.Context, caller access.Principal, id string) (*Run, error) {
	return load(r.db.Read(ctx), caller, id)
}

// Await returns a run as soon as it has ended, or as it is when patience ends.
func (r *Runner) Await(ctx, patience context.Context, caller access.Principal, id string) (run *Run, err error) {
	err = r.changed.Await(patience, strings.ToLower(id), func() (bool, error) {
		run, err = r.Run(ctx, caller, id)
		return err == nil && run.Status.Ended(), err
	})
	return run, err
}

// Runs returns a page of the runs that the caller may see, newest first. Their jobs hold only ids and statuses.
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
	runs, err = withJobs(r.db.Read(ctx).Select("id", "run_id", "step_id", "status"), rows...)
	return runs, more, err
}

var anyone = access.Principal{ID: access.OwnerID}

func load(db *gorm.DB, caller access.Principal, id string) (*Run, error) {
	var row models.WorkflowRun
	if err := caller.Visible(db).Take(&row, "id = ?", strings.ToLower(id)).Error; err != nil {
		return nil, problem.OrNotFound(err, "workflow run")
	}
	runs, err := withJobs(db, row)
	return runs[0], err
}

func withJobs(db *gorm.DB, rows ...models.WorkflowRun) ([]*Run, error) {
	runs, byID := make([]*Run, len(rows)), make(map[string]*Run, len(rows))
	for i, row := range rows {
		runs[i] = &Run{WorkflowRun: row}
		byID[row.ID] = runs[i]
	}
	var jobs []*models.Job
	err := db.Find(&jobs, "run_id <> '' AND run_id IN ?", slices.Collect(maps.Keys(byID))).Error
	slices.SortFunc(jobs, func(a, b *models.Job) int { return strings.Compare(a.ID, b.ID) })
	for _, job := range jobs {
		byID[job.RunID].Jobs = append(byID[job.RunID].Jobs, job)
	}
	return runs, err
}
