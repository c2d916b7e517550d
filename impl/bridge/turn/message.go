package turn

import (
	"slices"
	"strings"
)

// IsText reports whether the part is text, and not an attachment.
func (p Part) IsText() bool { return p.Image == nil && p.PDF == nil }

// Text joins the message's pieces of text with line breaks.
func (m Message) Text() string {
	var texts []string
	for _, part := range m.Parts {
		if part.IsText() {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// HasImage reports whether any part is a picture.
func (m Message) HasImage() bool {
	return slices.ContainsFunc(m.Parts, func(part Part) bool { return part.Image != nil })
}

// HasPDF reports whether any part is a PDF.
func (m Message) HasPDF() bool {
	return slices.ContainsFunc(m.Parts, func(part Part) bool { return part.PDF != nil })
}
