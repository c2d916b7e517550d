package workflows

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/platform/precondition"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// maxPromptBytes bounds a step's prompt once its references are filled in.
const maxPromptBytes = 4 << 20

// reference also matches near misses, such as {{Inputs.x}}, so that they are refused and not sent to a model as text.
// Any other text in braces is left alone: a prompt may well be about a template language.
var reference = regexp.MustCompile(`(?i)\{\{\s*(inputs?|steps?)\.([^{}]*?)\s*\}\}`)

// PutTemplate checks and stores a template, if the one that it replaces meets the condition.
func (r *Runner) PutTemplate(ctx context.Context, template models.Template, condition precondition.Condition) error {
	if err := r.check(template); err != nil {
		return err
	}
	return r.db.Write(ctx, func(tx *models.Tx) error {
		var stored []models.Template
		if err := tx.Find(&stored, "id = ?", template.ID).Error; err != nil {
			return err
		}
		if err := precondition.Check(condition, "template", stored, precondition.ETag); err != nil {
			return err
		}
		return tx.Save(&template).Error
	})
}

// DeleteTemplate leaves the runs of the template as they are.
func (r *Runner) DeleteTemplate(ctx context.Context, id string) error {
	return r.db.Write(ctx, func(tx *models.Tx) error {
		deleted := tx.Delete(&models.Template{}, "id = ?", id)
		if deleted.Error == nil && deleted.RowsAffected == 0 {
			return problem.NotFound("template")
		}
		return deleted.Error
	})
}

// Template returns one template.
func (r *Runner) Template(ctx context.Context, id string) (template models.Template, err error) {
	err = r.db.Read(ctx).Take(&template, "id = ?", id).Error
	return template, problem.OrNotFound(err, "template")
}

// Templates returns every template, by id.
func (r *Runner) Templates(ctx context.Context) (templates []models.Template, err error) {
	err = r.db.Read(ctx).Order("id").Find(&templates).Error
	return templates, err
}

// InvalidTemplate is the refusal of a template that could not run.
func InvalidTemplate(format string, args ...any) error {
	return problem.New(http.StatusBadRequest, "invalid_template", format, args...)
}

// Needs lists the steps that must succeed before the step at an index starts.
func Needs(template models.Template, index int) []string {
	switch needs := template.Steps[index].Needs; {
	case needs != nil:
		return needs
	case index == 0:
		return []string{}
	default:
		return []string{template.Steps[index-1].ID}
	}
}

func (r *Runner) check(template models.Template) error {
	for i, input := range template.Inputs {
		if slices.Contains(template.Inputs[:i], input) {
			return InvalidTemplate("The input %s is listed twice.", input)
		}
	}
	// before holds, for each step so far, every step that has succeeded by the time it starts.
	before := map[string][]string{}
	for i, step := range template.Steps {
		if _, taken := before[step.ID]; taken {
			return InvalidTemplate("Two steps have the id %s.", step.ID)
		}
		if r.profiles.Named(step.Profile) == nil {
			return InvalidTemplate("Step %s names the profile %s. The profiles are: %s.", step.ID, step.Profile,
				strings.Join(r.profiles.Names(), ", "))
		}
		if strings.TrimSpace(step.Prompt) == "" {
			return InvalidTemplate("Step %s has an empty prompt.", step.ID)
		}
		var done []string
		for _, need := range Needs(template, i) {
			earlier, exists := before[need]
			if !exists {
				return InvalidTemplate("Step %s needs %s, which must be a step listed before it.", step.ID, need)
			}
			done = slices.Concat(done, earlier, []string{need})
		}
		before[step.ID] = slices.Compact(slices.Sorted(slices.Values(done)))
		if err := checkPrompt(step, template.Inputs, before[step.ID]); err != nil {
			return err
		}
	}
	return nil
}

func checkPrompt(step models.Step, inputs, done []string) error {
	for _, match := range reference.FindAllStringSubmatch(step.Prompt, -1) {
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

// expand fills in a prompt's references in one pass, so that what it puts in is never expanded.
func expand(prompt string, inputs, results map[string]string) (string, error) {
	size := len(prompt)
	expanded := reference.ReplaceAllStringFunc(prompt, func(text string) string {
		match := reference.FindStringSubmatch(text)
		value := results[match[2]]
		if match[1] == "input" {
			value = inputs[match[2]]
		}
		size += len(value)
		if size > maxPromptBytes {
			return ""
		}
		return value
	})
	if size > maxPromptBytes {
		return "", problem.New(http.StatusRequestEntityTooLarge, "prompt_too_large",
			"With its references filled in, the prompt passes the limit of %d MiB.", maxPromptBytes>>20)
	}
	return expanded, nil
}
