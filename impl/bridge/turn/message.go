package turn

import (
	"slices"
	"strings"
)

// Text joins the message's pieces of text with line breaks.
func (m Message) Text() string {
	var texts []string
	for _, part := range m.Parts {
		if part.Image == nil {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// HasImage reports whether any part is a picture.
func (m Message) HasImage() bool {
	return slices.ContainsFunc(m.Parts, func(part Part) bool { return part.Image != nil })
}
