package workflows

import (
	"net/http"
	"regexp"

	"github.com/switchboard/switchboard/impl/platform/problem"
)

// maxPromptBytes bounds a step's prompt once its references are filled in.
const maxPromptBytes = 4 << 20

// reference also matches near misses, such as {{Inputs.x}}, so that they are refused and not sent to a model as text.
// Any other text in braces is left alone: a prompt may well be about a template language.
var reference = regexp.MustCompile(`(?i)\{\{\s*(inputs?|steps?)\.([^{}]*?)\s*\}\}`)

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
