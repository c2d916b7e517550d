package letters

import (
	"slices"
	"strings"
)

// role is the part that a line plays in a reply.
type role int

const (
	blank role = iota
	written
	code // inside a ``` fence, where nothing is a marker
	quoted
	marker // introduces an earlier mail
)

type line struct {
	text string
	role role
}

func (l line) isWritten() bool { return l.role == written || l.role == code }
func (l line) isQuoted() bool  { return l.role == quoted }

// Trim returns what the writer of a reply wrote, without the earlier mails or a signature.
// Quotes stay only where an answer follows them.
func Trim(text string) string { return trim(read(text)) }

func trim(lines []line) string {
	lines = dropEarlierMail(dropSignatures(lines))
	if first := slices.IndexFunc(lines, line.isWritten); first >= 0 {
		for len(lines) > first+1 && isTrailing(lines[len(lines)-1]) {
			lines = lines[:len(lines)-1]
		}
	} else if slices.ContainsFunc(lines, func(l line) bool { return wrote.MatchString(l.text) }) {
		return "" // earlier mails and nothing else
	}
	var texts []string
	for _, l := range lines {
		if len(texts) > 0 || l.role != blank {
			texts = append(texts, l.text)
		}
	}
	return strings.TrimRight(strings.Join(texts, "\n"), " \t\n")
}

// isTrailing reports whether a line is dropped when it comes last.
func isTrailing(l line) bool {
	const maxDeviceLine = 120
	if l.role != written {
		return l.role != code
	}
	return ruleLine.MatchString(l.text) || (len(l.text) < maxDeviceLine && deviceLine.MatchString(l.text))
}

// read splits a text into lines, and gives each its role.
func read(text string) []line {
	var lines []line
	fenced := false
	for _, text := range splitLines(strings.TrimPrefix(text, "\ufeff")) {
		l, bare := line{text: text, role: written}, strings.TrimSpace(text)
		switch fence := strings.HasPrefix(bare, "```") && strings.Count(bare, "```") == 1; {
		case strings.HasPrefix(bare, ">") && !fenced:
			l.role = quoted
		case fence || fenced:
			l.role = code
			if fence {
				fenced = !fenced
			}
		case bare == "":
			l.role = blank
		}
		lines = append(lines, l)
	}
	findMarkers(lines)
	return lines
}

func findMarkers(lines []line) {
	mark := func(start, end int) {
		for i := start; i <= end; i++ {
			lines[i].role = marker
		}
	}
	for i, l := range lines {
		if l.role != written && l.role != quoted {
			continue
		}
		if start, found := attributionEndingAt(lines, i); found {
			mark(start, i)
		} else if end, found := headersStartingAt(lines, i); found {
			mark(i, end)
		} else if l.role == written && len(l.text) < maxMarkerLength && ruledMarker.MatchString(l.text) {
			mark(i, i)
		}
	}
}

// nextRole is the role of the first line from start on that is neither blank nor a marker.
func nextRole(lines []line, start int) role {
	for _, l := range lines[start:min(len(lines), start+3*maxHeaderLines)] {
		if l.role != blank && l.role != marker {
			return l.role
		}
	}
	return blank
}

// dropSignatures removes each "-- " line and what follows it, up to the next earlier mail.
func dropSignatures(lines []line) []line {
	inside := false
	return slices.DeleteFunc(lines, func(l line) bool {
		if l.role == written && strings.TrimSpace(l.text) == "--" {
			inside = true
		} else if l.role == marker || l.role == quoted {
			inside = false
		}
		return inside
	})
}

// dropEarlierMail removes the markers and, where a marker is followed by unquoted text, all of that text.
func dropEarlierMail(lines []line) []line {
	var kept []line
	wroteAbove := false
	for i := 0; i < len(lines); i++ {
		switch l := lines[i]; {
		case l.role != marker:
			kept = append(kept, l)
			wroteAbove = wroteAbove || l.isWritten()
		case wroteAbove && nextRole(lines, i) != quoted:
			return kept
		case !wroteAbove && nextRole(lines, i) == quoted:
			// One answer below one quote needs no context.
			answer := slices.IndexFunc(lines[i:], line.isWritten)
			if answer < 0 {
				return nil
			}
			if !answersAQuote(lines[i+answer:]) {
				i += answer - 1
			}
		}
	}
	return kept
}

// answersAQuote reports whether written text follows a quoted line.
func answersAQuote(lines []line) bool {
	quote := slices.IndexFunc(lines, line.isQuoted)
	return quote >= 0 && slices.ContainsFunc(lines[quote:], line.isWritten)
}
