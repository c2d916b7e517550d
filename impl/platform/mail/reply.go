package mail

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Reply is Trim for an answer to this page. Knowing what was sent, it finds answers written into an unquoted copy,
// and leaves nothing of the copy but the sender's own lines above such answers. No line that holds secret survives.
func (p Page) Reply(text, secret string) string {
	lines := p.quoteCopy(read(text))
	lines = p.dropOurLines(lines)
	return trim(slices.DeleteFunc(lines, func(l line) bool { return strings.Contains(strings.ToLower(l.text), secret) }))
}

var link = regexp.MustCompile(`<(mailto|tel):[^>]*>|\( mailto:[^)]*\)|https?://\S+`)

// gist is what is left of text however a mail program wraps, quotes and decorates it.
func gist(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, link.ReplaceAllString(text, ""))
}

var (
	// The lines' first words, which no wrapping parts.
	openingGist = gist(openingLine)[:len("anagenthaswrittentoyour")]
	closingGist = gist(closingLine)[:len("switchboardroutingdetails")]
)

func opens(l line) bool  { return strings.Contains(gist(l.text), openingGist) }
func closes(l line) bool { return strings.Contains(gist(l.text), closingGist) }

// distinctive is the length from which a gist is not the same as another by chance.
const distinctive = 12

// quoteCopy deals with programs that put our mail below the reply with no ">": it marks the copy's lines
// as quoted, and ends the text where the routing details start.
func (p Page) quoteCopy(lines []line) []line {
	if end := slices.IndexFunc(lines, func(l line) bool { return !l.isQuoted() && closes(l) }); end >= 0 {
		lines = append(lines[:end], line{text: "> " + closingLine, role: quoted})
	}
	start := slices.IndexFunc(lines, opens)
	if start < 0 || lines[start].isQuoted() {
		return lines
	}
	rest := gist(p.senderPart())
	for i := start; i < len(lines); i++ {
		own := gist(lines[i].text)
		at := strings.Index(rest, own)
		switch {
		case strings.TrimSpace(lines[i].text) == "":
			lines[i].role = blank
		case at == 0 || at > 0 && len(own) >= distinctive:
			lines[i], rest = line{text: "> " + lines[i].text, role: quoted}, rest[at+len(own):]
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
	for i := first + 1; end-first >= 3 && i <= end; i++ {
		lines[i].role = marker
	}
	return lines
}

// dropOurLines goes through each run of quoted lines. Of a run that holds any of our words, only the sender's stay.
func (p Page) dropOurLines(lines []line) []line {
	sent, staff, body := gist(p.senderPart()), gist(p.staffPart()), gist(p.Body+table("", p.Parameters))
	isOurs := func(l line) bool {
		own := gist(l.text)
		return opens(l) || closes(l) ||
			len(own) >= distinctive && strings.Contains(staff, own) && !strings.Contains(sent, own)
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
		case slices.ContainsFunc(run, opens) && slices.ContainsFunc(run, closes):
			kept = append(dropMarkersAtEnd(kept), line{}) // the whole mail, with nothing written into it
		default:
			run = slices.DeleteFunc(run, func(l line) bool {
				own := gist(l.text)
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
		if last := lines[len(lines)-1]; last.role != marker && last.role != blank &&
			(last.role != written || !ruleLine.MatchString(last.text)) {
			break
		}
		lines = lines[:len(lines)-1]
	}
	return lines
}
