package workflows

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/workspace"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// The timeouts of the steps that give none. An agent has its profile's.
const (
	commandTimeout  = time.Hour
	approvalTimeout = 7 * 24 * time.Hour
)

// DefaultRetries is how often an agent may try again after its check has failed, unless the step says.
const DefaultRetries = 3

// jobSpec describes a step's job, given the results of the steps before it.
func jobSpec(
	run models.WorkflowRun, step models.Step, principal access.Principal, results map[string]string,
) (spec jobs.Spec, err error) {
	spec = jobs.Spec{
		Principal: principal, Origin: models.OriginWorkflow, RunID: run.ID, StepID: step.ID, Node: run.Node,
		Profile: step.Profile, Execution: step.Execution(), Background: true,
		Folder: cmp.Or(run.Folders[step.ID], step.Folder), Worktree: step.Worktree, ReadOnly: step.ReadOnly || run.ReadOnly,
		Step: termsOf(run.Template, step), Fallback: step.Fallback, BudgetToken: run.BudgetToken,
	}
	if !filepath.IsAbs(spec.Folder) {
		spec.Folder = filepath.Join(run.Folder, spec.Folder)
	}
	if spec.Step.SharesWorktree {
		spec.Worktree, spec.Branch = true, branchOf(run)
	}
	if scriptOf(step) != "" {
		spec.Variables = variables(run, step, results)
	}
	switch spec.Execution {
	case models.ExecutionCommand:
		spec.Prompt = scriptOf(step)
	case models.ExecutionMerge:
		spec.Prompt, spec.Step.MergesInto = "Merge the work of "+run.Template.ID+" into "+run.BaseBranch, run.BaseBranch
	default:
		spec.Prompt, err = expand(step.Prompt+step.Approval, run.Inputs, results)
	}
	return spec, err
}

func branchOf(run models.WorkflowRun) string { return workspace.BranchFor(run.Template.ID, run.ID) }

func termsOf(template models.Template, step models.Step) models.StepTerms {
	terms := models.StepTerms{Timeout: duration(step.Timeout), SharesWorktree: step.Merge || inWorktree(template, step)}
	switch {
	case step.Run != "":
		terms.Timeout = cmp.Or(terms.Timeout, commandTimeout)
	case step.Approval != "":
		terms.Timeout = cmp.Or(terms.Timeout, approvalTimeout)
	case step.Check != nil:
		terms.Check, terms.Retries = scriptOf(step), step.Check.Retries
		terms.CheckTimeout = cmp.Or(duration(step.Check.Timeout), commandTimeout)
	}
	if terms.SharesWorktree {
		before := earlierSteps(template)
		terms.KeepsWorktree = slices.ContainsFunc(template.Steps, func(later models.Step) bool {
			return slices.Contains(before[later.ID], step.ID) && inWorktree(template, later)
		})
	}
	return terms
}

// mergeStep returns the id of the first step that merges, or nothing.
func mergeStep(template models.Template) string {
	if i := slices.IndexFunc(template.Steps, func(step models.Step) bool { return step.Merge }); i >= 0 {
		return template.Steps[i].ID
	}
	return ""
}

// inWorktree reports whether a step is an agent or a command that works in its run's worktree. One that is listed after
// the merge works in the folder itself, where the result is by then.
func inWorktree(template models.Template, step models.Step) bool {
	if !template.Worktree || step.Prompt == "" && step.Run == "" {
		return false
	}
	first := slices.IndexFunc(template.Steps, func(other models.Step) bool { return other.Merge || other.ID == step.ID })
	return !template.Steps[first].Merge
}

// scriptOf returns the step's command or its check, or nothing. A shell would take a carriage return for part of a word.
func scriptOf(step models.Step) string {
	return strings.ReplaceAll(cmp.Or(step.Run, cmp.Or(step.Check, &models.Check{}).Run), "\r\n", "\n")
}

// variableNames returns the names under which a command gets some inputs and then some steps' results.
func variableNames(inputs, steps []string) (names []string) {
	for _, input := range inputs {
		names = append(names, variableName("INPUT_", input))
	}
	for _, step := range steps {
		names = append(names, variableName("STEP_", step))
	}
	return names
}

func variableName(prefix, name string) string {
	return prefix + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

func variables(run models.WorkflowRun, step models.Step, results map[string]string) map[string]string {
	values := map[string]string{}
	for name, value := range run.Inputs {
		values[variableName("INPUT_", name)] = value
	}
	for _, earlier := range earlierSteps(run.Template)[step.ID] {
		values[variableName("STEP_", earlier)] = results[earlier]
	}
	return values
}
