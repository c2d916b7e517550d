package router

import (
	"strings"
	"unicode"
)

// A passage ends with the first sentence that makes it this long, or at maxPassage, in bytes.
const (
	minPassage  = 24
	wrappedLine = 100 // a line break in a shorter text may be mere wrapping
	maxPassage  = 240
)

// passages cuts a body into pieces of about a sentence, so that one request is not drowned by the text around it.
func passages(body string) []string {
	var found []string
	start := 0
	var previous rune
	for i, r := range body {
		length := i - start
		sentenceEnded := r == '\n' && length >= wrappedLine || strings.ContainsRune("。！？", previous) ||
			unicode.IsSpace(r) && strings.ContainsRune(".!?।؟", previous)
		paragraphEnded := r == '\n' && previous == '\n' && length > 2
		if paragraphEnded || length >= minPassage && sentenceEnded ||
			length >= maxPassage && (r == ' ' || length >= 2*maxPassage) {
			found = append(found, body[start:i])
			start = i
		}
		if r != '\r' {
			previous = r
		}
	}
	return append(found, body[start:])
}
