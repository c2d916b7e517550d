package turn

import "strings"

const (
	fence      = "```"
	whitespace = " \t\r\n"
	letters    = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// unfencer strips a Markdown fence and outer whitespace from JSON, however the text is split.
type unfencer struct {
	inside bool
	// held may be the opening fence or, once inside, the closing one.
	held string
}

func (u *unfencer) write(piece string) string {
	text := u.held + piece
	if !u.inside {
		body := afterOpening(text)
		if body == "" {
			u.held = text
			return ""
		}
		u.inside, text = true, body
	}
	// No JSON ends in a backtick, so whatever is still held at the end can be dropped.
	certain := strings.TrimRight(text, whitespace+"`")
	u.held = text[len(certain):]
	return certain
}

// afterOpening returns the text after any opening fence. It is empty while the text may still be only that fence.
func afterOpening(text string) string {
	text = strings.TrimLeft(text, whitespace)
	switch {
	case strings.HasPrefix(fence, text):
		return ""
	case strings.HasPrefix(text, fence):
		language := strings.TrimLeft(text, "`")
		return strings.TrimLeft(strings.TrimLeft(language, letters), whitespace)
	default:
		return text
	}
}
