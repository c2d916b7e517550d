package workflows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Spec is a run that someone wants.
type Spec struct {
	Principal access.Principal
	// Origin is models.OriginAPI when it is empty.
	Origin     models.Origin
	TemplateID string
	Inputs     map[string]string
	Folder     string
	// ReadOnly lets no step change anything.
	ReadOnly bool
}

// Prepared is a run whose every step has been checked, so that none is refused hours later.
type Prepared struct{ run models.WorkflowRun }

// Submit starts a run, or finds the one that the key has started.
func (r *Runner) Submit(ctx context.Context, spec Spec, key idempotency.Key) (*Run, error) {
	// A refusal counts only if the key is new: the template may have gone since the first request was accepted.
	prepared, refused := r.Prepare(ctx, spec)
	var id string
	err := r.db.Write(ctx, func(tx *models.Tx) (err error) {
		id, _, err = key.Once(tx, func() (string, error) {
			if refused != nil {
				return "", refused
			}
			return r.Start(tx, prepared)
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return r.Run(ctx, spec.Principal, id)
}

// Prepare checks a run. It looks at each step's folder and repository, so it belongs outside a transaction.
func (r *Runner) Prepare(ctx context.Context, spec Spec) (*Prepared, error) {
	template, err := r.Template(ctx, spec.TemplateID)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(slices.Sorted(maps.Keys(spec.Inputs)), slices.Sorted(slices.Values(template.Inputs))) {
		return nil, problem.New(http.StatusBadRequest, "invalid_inputs",
			"The inputs must be exactly the template's: [%s].", strings.Join(template.Inputs, ", "))
	}
	run := models.WorkflowRun{
		Principal: spec.Principal.ID, Origin: cmp.Or(spec.Origin, models.OriginAPI), Template: template,
		Folder: spec.Folder, ReadOnly: spec.ReadOnly, Inputs: map[string]string{}, Folders: map[string]string{},
	}
	maps.Copy(run.Inputs, spec.Inputs)

	// No step has a result yet, so each is given some text in its place.
	results := map[string]string{}
	for _, step := range template.Steps {
		results[step.ID] = "…"
	}
	for _, step := range template.Steps {
		if run.Folders[step.ID], err = r.checkStep(run, step, spec.Principal, results); err != nil {
			return nil, inStep(step, err)
		}
	}
	return &Prepared{run}, nil
}

// checkStep returns the real path of the step's folder.
func (r *Runner) checkStep(
	run models.WorkflowRun, step models.Step, principal access.Principal, results map[string]string,
) (string, error) {
	spec, err := jobSpec(run, step, principal, results)
	if err != nil {
		return "", err
	}
	prepared, err := r.engine.Prepare(spec)
	if err != nil {
		return "", err
	}
	return prepared.Folder(), nil
}

// inStep names the step in a refusal.
func inStep(step models.Step, err error) error {
	refusal, ok := errors.AsType[*problem.Error](err)
	if !ok {
		return err
	}
	named := *refusal
	named.Message = cannotStart(step.ID, refusal.Message)
	return &named
}

func cannotStart(stepID, why string) string {
	return fmt.Sprintf("Step %s could not start. %s", stepID, why)
}

// Start begins a run in the caller's transaction, and returns its id.
func (r *Runner) Start(tx *models.Tx, prepared *Prepared) (string, error) {
	run := prepared.run
	if err := r.engine.CheckRoom(tx, run.Principal); err != nil {
		return "", err
	}
	run.ID, run.CreatedAt = models.NewID()
	r.advanceAtEnd(tx, run.ID, "")
	return run.ID, tx.Create(&run).Error
}

// jobSpec describes a step's job, given the results of the steps before it.
func jobSpec(
	run models.WorkflowRun, step models.Step, principal access.Principal, results map[string]string,
) (jobs.Spec, error) {
	prompt, err := expand(step.Prompt, run.Inputs, results)
	folder := cmp.Or(run.Folders[step.ID], step.Folder)
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(run.Folder, folder)
	}
	return jobs.Spec{
		Principal: principal, Origin: models.OriginWorkflow, RunID: run.ID, StepID: step.ID,
		Profile: step.Profile, Execution: models.ExecutionAgent, Background: true,
		Prompt: prompt, Folder: folder, Worktree: step.Worktree, ReadOnly: step.ReadOnly || run.ReadOnly,
	}, err
}
