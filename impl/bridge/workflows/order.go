package workflows

import (
	"slices"

	"github.com/switchboard/switchboard/models"
)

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

// earlierSteps lists, by step id, every step that has succeeded by the time that one starts.
func earlierSteps(template models.Template) map[string][]string {
	before := map[string][]string{}
	for i, step := range template.Steps {
		var done []string
		for _, need := range Needs(template, i) {
			done = slices.Concat(done, before[need], []string{need})
		}
		before[step.ID] = slices.Compact(slices.Sorted(slices.Values(done)))
	}
	return before
}

// ResultStep returns the id of the step whose answer is a run's result: the last agent or command, if there is one.
func ResultStep(template models.Template) string {
	for _, step := range slices.Backward(template.Steps) {
		if step.Prompt != "" || step.Run != "" {
			return step.ID
		}
	}
	return template.Steps[len(template.Steps)-1].ID
}
