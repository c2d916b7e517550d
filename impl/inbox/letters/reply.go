package letters

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Reply is Trim for an answer to this page. Because it knows what was sent, it also finds answers that were written into
// an unquoted copy of the page. Of the copy, it keeps only the sender's lines that such answers refer to. It drops every
// line that holds secret.
func (p Page) Reply(text, secret string) string {
	lines := p.quoteCopy(read(text))
	lines = p.dropOurLines(lines)
	return trim(slices.DeleteFunc(lines, func(l line) bool { return strings.Contains(strings.ToLower(l.text), secret) }))
}

var link = regexp.MustCompile(`<(mailto|tel):[^>]*>|\( mailto:[^)]*\)|https?://\S+`)

// lettersOf returns the letters and digits of a text, without links. They stay the same however a mail program wraps, quotes
// and decorates the text.
func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, link.ReplaceAllString(text, ""))
}

var (
	// Only the first words of these lines are compared, since a mail program may wrap the rest.
	openingLetters = lettersOf(openingLine)[:len("anagenthaswrittentoyour")]
	closingLetters = lettersOf(closingLine)[:len("switchboardroutingdetails")]
)

func isOpening(l line) bool { return strings.Contains(lettersOf(l.text), openingLetters) }
func isClosing(l line) bool { return strings.Contains(lettersOf(l.text), closingLetters) }

// minDistinctLength is the length from which two lines do not have the same letters by chance.
const minDistinctLength = 12

// quoteCopy deals with programs that put our mail below the reply with no ">": it marks the copy's lines
// as quoted, and ends the text where the routing details start.
func (p Page) quoteCopy(lines []line) []line {
	if end := slices.IndexFunc(lines, func(l line) bool { return !l.isQuoted() && isClosing(l) }); end >= 0 {
		lines = append(lines[:end], line{text: "> " + closingLine, role: quoted})
	}
	start := slices.IndexFunc(lines, isOpening)
	if start < 0 || lines[start].isQuoted() {
		return lines
	}
	rest := lettersOf(p.senderPart())
	for i := start; i < len(lines); i++ {
		own := lettersOf(lines[i].text)
		at := strings.Index(rest, own)
		switch {
		case strings.TrimSpace(lines[i].text) == "":
			lines[i].role = blank
		case at == 0, at > 0 && len(own) >= minDistinctLength:
			lines[i] = line{text: "> " + lines[i].text, role: quoted}
			rest = rest[at+len(own):]
		case lines[i].isQuoted() || lines[i].role == marker:
		default:
			lines[i].role = written
		}
	}
	return markHeaders(lines, start)
}

var labelled = regexp.MustCompile(`^[^:：]{1,30}[:：]`)

// markHeaders marks the "Label: value" lines just above a copy, in whatever language they are.
func markHeaders(lines []line, start int) []line {
	end := start - 1
	for end >= 0 && lines[end].role == blank {
		end--
	}
	first := end
	for first >= 0 && lines[first].role == written && labelled.MatchString(lines[first].text) {
		first--
	}
	const minHeaders = 3 // fewer such lines may be the writer's own
	if end-first >= minHeaders {
		for i := first + 1; i <= end; i++ {
			lines[i].role = marker
		}
	}
	return lines
}

// dropOurLines goes through each run of quoted lines. Of a run that holds any of our words, only the sender's stay.
func (p Page) dropOurLines(lines []line) []line {
	sent, staff, body := lettersOf(p.senderPart()), lettersOf(p.staffPart()), lettersOf(p.Body+table("", p.Parameters))
	isOurs := func(l line) bool {
		own := lettersOf(l.text)
		onlyForStaff := len(own) >= minDistinctLength && strings.Contains(staff, own) && !strings.Contains(sent, own)
		return isOpening(l) || isClosing(l) || onlyForStaff
	}
	var kept []line
	for len(lines) > 0 {
		length := slices.IndexFunc(lines, func(l line) bool { return l.role != quoted && l.role != blank })
		if length < 0 {
			length = len(lines)
		}
		run := lines[:max(length, 1)]
		lines = lines[len(run):]
		switch {
		case length == 0 || !slices.ContainsFunc(run, isOurs):
			kept = append(kept, run...)
		case slices.ContainsFunc(run, isOpening) && slices.ContainsFunc(run, isClosing):
			kept = append(dropMarkersAtEnd(kept), line{}) // the whole mail, with nothing written into it
		default:
			run = slices.DeleteFunc(run, func(l line) bool {
				own := lettersOf(l.text)
				return l.isQuoted() && (own == "" || isOurs(l) || !strings.Contains(body, own))
			})
			kept = append(dropMarkersAtEnd(kept),
				slices.CompactFunc(run, func(a, b line) bool { return a.role == blank && b.role == blank })...)
		}
	}
	return kept
}

// dropMarkersAtEnd removes what introduced a quote that has been dealt with.
func dropMarkersAtEnd(lines []line) []line {
	for len(lines) > 0 {
		last := lines[len(lines)-1]
		isRule := last.role == written && ruleLine.MatchString(last.text)
		if last.role != marker && last.role != blank && !isRule {
			break
		}
		lines = lines[:len(lines)-1]
	}
	return lines
}
