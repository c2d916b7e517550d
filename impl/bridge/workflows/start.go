package workflows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/workspace"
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
	// ScheduleID names the schedule that starts the run, if one does.
	ScheduleID string
	// CheckTemplate may refuse the template, which it sees exactly as the run will have it.
	CheckTemplate func(models.Template) error
}

// Prepared is a run whose every step has been checked, so that none is refused hours later.
type Prepared struct {
	run    models.WorkflowRun
	caller access.Principal
}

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
	if spec.CheckTemplate != nil {
		if err := spec.CheckTemplate(template); err != nil {
			return nil, err
		}
	}
	if !slices.Equal(slices.Sorted(maps.Keys(spec.Inputs)), slices.Sorted(slices.Values(template.Inputs))) {
		return nil, problem.New(http.StatusBadRequest, "invalid_inputs",
			"The inputs must be exactly the template's: [%s].", strings.Join(template.Inputs, ", "))
	}
	if spec.ReadOnly {
		if err := CheckReadOnly(template); err != nil {
			return nil, err
		}
	}
	run := models.WorkflowRun{
		Node: r.engine.Node(), ScheduleID: spec.ScheduleID, Profiles: r.profiles.For(spec.Principal).Names(),
		Principal: spec.Principal.ID, Origin: cmp.Or(spec.Origin, models.OriginAPI), Template: template,
		Folder: spec.Folder, ReadOnly: spec.ReadOnly, Inputs: map[string]string{}, Folders: map[string]string{},
	}
	maps.Copy(run.Inputs, spec.Inputs)
	run.ID, run.CreatedAt = models.NewID()

	// No step has a result yet, so each is given some text in its place.
	results := map[string]string{}
	for _, step := range template.Steps {
		results[step.ID] = "…"
	}
	for _, step := range template.Steps {
		if run.Folders[step.ID], err = r.checkStep(run, step, spec.Principal, results); err != nil {
			return nil, inStep(step, err)
		}
		if template.Worktree { // the other steps work where the first does, whatever their own workspaces are
			run.Folder = cmp.Or(run.Folders[step.ID], run.Folder)
		}
	}
	if mergeStep(template) != "" {
		if run.BaseBranch = workspace.CurrentBranch(run.Folder); run.BaseBranch == "" {
			return nil, problem.New(http.StatusConflict, "checkout_dirty",
				"%s is on no branch, so the run would have none to merge into.", run.Folder)
		}
	}
	return &Prepared{run, spec.Principal}, nil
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
func (r *Runner) Start(tx *models.Tx, prepared *Prepared) (_ string, err error) {
	run := prepared.run
	if err := r.engine.CheckRoom(tx, run.Principal); err != nil {
		return "", err
	}
	if run.ScheduleID != "" {
		if err := checkScheduleIsFree(tx, run.ScheduleID); err != nil {
			return "", err
		}
	}
	var calls int64
	for _, step := range run.Template.Steps {
		if step.Execution().UsesModel() {
			calls++
		}
	}
	if run.BudgetToken, err = r.engine.Budgets.Charge(tx, prepared.caller, calls); err != nil {
		return "", err
	}
	r.advanceAtEnd(tx, run.ID, "")
	return run.ID, tx.Create(&run).Error
}
