package workflows

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// maxTimeout is the longest that a step may be given.
const maxTimeout = 90 * 24 * time.Hour

// check refuses a template that could not run, and names the step and the reason.
func (r *Runner) check(template models.Template) error {
	for i, input := range template.Inputs {
		if slices.Contains(template.Inputs[:i], input) {
			return InvalidTemplate("The input %s is listed twice.", input)
		}
	}
	before := earlierSteps(template)
	var listed []string
	for i, step := range template.Steps {
		if slices.Contains(listed, step.ID) {
			return InvalidTemplate("Two steps have the id %s.", step.ID)
		}
		if r.profiles.Named(step.Profile) == nil {
			return InvalidTemplate("Step %s names the profile %s. The profiles are: %s.", step.ID, step.Profile,
				strings.Join(r.profiles.Names(), ", "))
		}
		if err := checkWorker(step, r.profiles.Named(step.Profile)); err != nil {
			return err
		}
		for _, need := range Needs(template, i) {
			if !slices.Contains(listed, need) {
				return InvalidTemplate("Step %s needs %s, which must be a step listed before it.", step.ID, need)
			}
		}
		listed = append(listed, step.ID)
		err := cmp.Or(checkKind(step), checkPlace(template, step), checkTimeouts(step),
			checkPrompt(step, template.Inputs, before[step.ID]), checkScript(step, template.Inputs, before[step.ID]))
		if err != nil {
			return err
		}
	}
	return checkMerge(template, before)
}

func checkKind(step models.Step) error {
	kinds := slices.DeleteFunc([]bool{step.Prompt != "", step.Run != "", step.Approval != "", step.Merge},
		func(given bool) bool { return !given })
	isAgent := step.Execution() == models.ExecutionAgent
	switch {
	case len(kinds) != 1:
		return InvalidTemplate("Step %s must have exactly one of prompt, run, approval and merge.", step.ID)
	case !step.Merge && strings.TrimSpace(step.Prompt+step.Run+step.Approval) == "":
		return InvalidTemplate("Step %s has an empty prompt, command or question.", step.ID)
	case step.Check != nil && strings.TrimSpace(step.Check.Run) == "":
		return InvalidTemplate("Step %s has a check with an empty command.", step.ID)
	case step.Check != nil && !isAgent:
		return InvalidTemplate("Step %s has a check, but no prompt for an agent who could mend a failure.", step.ID)
	case step.ReadOnly && !isAgent:
		return InvalidTemplate("Step %s has readOnly, which can hold only an agent.", step.ID)
	case step.Fallback && !isAgent:
		return InvalidTemplate("Step %s has fallback, but no prompt for an agent.", step.ID)
	}
	return nil
}

func checkPlace(template models.Template, step models.Step) error {
	switch {
	case step.Merge && !template.Worktree:
		return InvalidTemplate("Step %s merges, so the template needs worktree: true.", step.ID)
	case step.Folder == "" && !step.Worktree:
		return nil
	case template.Worktree:
		return InvalidTemplate("Step %s has a folder or a worktree of its own, but the template has one for all steps.", step.ID)
	case step.Approval != "":
		return InvalidTemplate("Step %s asks a person, so it takes no folder or worktree.", step.ID)
	}
	return nil
}

func checkTimeouts(step models.Step) error {
	if step.Merge && step.Timeout != "" {
		return InvalidTemplate("Step %s merges, which is never broken off, so it takes no timeout.", step.ID)
	}
	for _, written := range []string{step.Timeout, cmp.Or(step.Check, &models.Check{}).Timeout} {
		if timeout := duration(written); written != "" && (timeout < time.Second || timeout > maxTimeout) {
			return InvalidTemplate("Step %s has the timeout %q. Write one such as 90s, 15m, 2h or 3d, of at most %.0fd.",
				step.ID, written, maxTimeout.Hours()/24)
		}
	}
	return nil
}

// duration reads a length of time, which may be in days. It returns zero for a text that it cannot read.
func duration(written string) time.Duration {
	written = strings.ToLower(strings.ReplaceAll(written, " ", ""))
	if days, err := strconv.ParseUint(strings.TrimSuffix(written, "d"), 10, 16); err == nil && strings.HasSuffix(written, "d") {
		return time.Duration(days) * 24 * time.Hour
	}
	parsed, _ := time.ParseDuration(written)
	return parsed
}

func checkPrompt(step models.Step, inputs, done []string) error {
	for _, match := range reference.FindAllStringSubmatch(step.Prompt+step.Approval, -1) {
		switch text, kind, name := match[0], match[1], match[2]; {
		case kind != "input" && kind != "steps":
			return InvalidTemplate("Step %s has %.100s. Write {{input.name}} or {{steps.id}}.", step.ID, text)
		case kind == "input" && !slices.Contains(inputs, name):
			return InvalidTemplate("Step %s has %.100s, which is not among the template's inputs.", step.ID, text)
		case kind == "steps" && !slices.Contains(done, name):
			return InvalidTemplate("Step %s has %.100s, which is not a step that it comes after.", step.ID, text)
		}
	}
	return nil
}

var (
	variableUse = regexp.MustCompile(`\$\{?((?:INPUT|STEP)_\w+)`)
	// assignment finds the variables that a script sets for itself.
	assignment = regexp.MustCompile(`\b((?:INPUT|STEP)_\w+):?[=-]`)
)

func checkScript(step models.Step, inputs, done []string) error {
	script := scriptOf(step)
	if script == "" {
		return nil
	}
	if text := reference.FindString(script); text != "" {
		return InvalidTemplate(`Step %s has %.100s in a command, where nothing is filled in. Write "$INPUT_NAME" for an `+
			`input, and "$STEP_ID" for a result.`, step.ID, text)
	}
	if err := checkPOSIX(script); err != nil {
		return InvalidTemplate("Step %s has a command that sh cannot read: %v. For bash, write bash -c '…'.", step.ID, err)
	}
	known := variableNames(inputs, done)
	sources := slices.Concat(inputs, done)
	for i, name := range known {
		if first := slices.Index(known, name); first < i {
			return InvalidTemplate("Step %s would get both %s and %s under one name, $%s. Rename one of them.",
				step.ID, sources[first], sources[i], name)
		}
	}
	for _, set := range assignment.FindAllStringSubmatch(script, -1) {
		known = append(known, set[1])
	}
	for _, use := range variableUse.FindAllStringSubmatch(script, -1) {
		if !slices.Contains(known, use[1]) {
			return InvalidTemplate("Step %s uses $%.100s, which is neither an input nor a step that it comes after. It has: %s.",
				step.ID, use[1], cmp.Or(strings.Join(known, ", "), "none"))
		}
	}
	return nil
}

// checkPOSIX also refuses the forms of bash's that sh reads as something else, and which would then let a failure pass.
func checkPOSIX(script string) error {
	if strings.Contains(script, "\x00") {
		return errors.New("it has a zero byte")
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(script), "")
	if err != nil {
		return err
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.TestClause, *syntax.ArithmCmd:
			err = errors.New("[[ ]] and (( )) are bash's own")
		case *syntax.Redirect:
			if node.Op == syntax.RdrAll || node.Op == syntax.AppAll {
				err = errors.New("&> is bash's own")
			}
		}
		return true
	})
	if err == nil {
		_, err = syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(script), "")
	}
	return err
}

// checkMerge makes sure that a merge waits for all the work and every test. A step that ran beside it could fail too late.
func checkMerge(template models.Template, before map[string][]string) error {
	merge := mergeStep(template)
	for _, step := range template.Steps {
		switch {
		case merge == "" || step.ID == merge:
		case step.Merge:
			return InvalidTemplate("Step %s merges, and so does %s. A run has one merge.", step.ID, merge)
		case !slices.Contains(before[merge], step.ID) && !slices.Contains(before[step.ID], merge):
			return InvalidTemplate("Step %s could merge before %s has succeeded. Add that to its needs.", merge, step.ID)
		}
	}
	if merge != "" && !slices.ContainsFunc(template.Steps, func(step models.Step) bool { return inWorktree(template, step) }) {
		return InvalidTemplate("Step %s has nothing to merge, since no agent or command comes before it.", merge)
	}
	return nil
}

// checkWorker refuses an agent step that its profile's worker could never run.
func checkWorker(step models.Step, p *profile.Profile) error {
	if step.Execution() != models.ExecutionAgent {
		return nil
	}
	if err := p.CheckTerms(step.ReadOnly); err != nil {
		return InvalidTemplate("Step %s could not run. %s", step.ID, problem.From(err).Message)
	}
	return nil
}
