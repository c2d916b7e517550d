package mail

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jhillyerd/enmime/v2"
)

// Kind says who or what wrote a mail.
type Kind int

// The kinds of incoming mail.
const (
	// Human is a mail that a person wrote.
	Human Kind = iota
	// Doubtful is marked as a program's, but in a way that help desks and calendars also mark what people write.
	Doubtful
	// Automatic has no written answer: an out-of-office note, a receipt, a reaction or a calendar's reply.
	Automatic
	// Bounce is a report that our mail was not delivered.
	Bounce
	// Own is a copy of a mail that we sent.
	Own
)

var (
	absenceSubject = regexp.MustCompile(`(?i)^\s*(` +
		`auto(matic|mated)?[ -]?(reply|response)|out of (the )?office( auto-?reply)?|automatische antwort|` +
		`abwesenheitsnotiz|réponse automatique|respuesta automática|resposta automática|risposta automatica|` +
		`automatisch antwoord|автоматический ответ|自动回复|自動応答|auto)\s*([:：]|re:|$)`)
	// outlookReaction is the first line of what Outlook sends to someone outside Exchange, in any language. For example:
	// "[like] Ann reacted to your message:".
	outlookReaction = regexp.MustCompile(
		`(?i)^\s*(\[(like|heart|celebrate|laugh|surprised|sad)\]\s[^\n]*[:：]|[^\n]{0,100} reacted to your message:)\s*(\n|$)`)
)

// kindOf judges a mail that is not a report.
func kindOf(h headers, subject string, shown body) (kind Kind, evidence string) {
	autoSubmitted := h.keyword("Auto-Submitted")
	switch {
	case h.keyword(ownHeader) != "":
		return Own, "it is our own mail"
	case absenceSubject.MatchString(subject):
		return Automatic, "its subject marks it as an automatic reply"
	case autoSubmitted == "auto-replied", h.keyword("Precedence") == "auto_reply",
		h.keyword("X-Autoreply") != "", h.keyword("X-Autorespond") != "":
		return Automatic, "its headers mark it as an automatic reply"
	case h.keyword("Return-Path") == "<>":
		return Automatic, "it has an empty Return-Path"
	case shown.reaction, outlookReaction.MatchString(shown.text):
		return Automatic, "it is a reaction with an emoji"
	case shown.calendarMethod == "REPLY":
		return Automatic, "it is a calendar's answer to an invitation"
	case shown.calendarMethod != "":
		return Doubtful, "it was sent by a calendar"
	case autoSubmitted != "" && autoSubmitted != "no":
		return Doubtful, "it has an Auto-Submitted header"
	}
	return Human, ""
}

var (
	reportedID     = regexp.MustCompile(`(?im)^(?:Original-)?Message-ID:\s*<([^<>\s]+)>`)
	reportedAction = regexp.MustCompile(`(?im)^Action:\s*(\w+)`)
	diagnostic     = regexp.MustCompile(`(?im)^Diagnostic-Code:\s*(.+)`)
	delaySubject   = regexp.MustCompile(`(?i)^\s*(warning:|delayed mail|delivery delayed)|\(delay\)`)
)

func isReport(root *enmime.Part, from string) bool {
	if strings.HasPrefix(from, "mailer-daemon@") || root.Header.Get("X-Failed-Recipients") != "" {
		return true
	}
	// A gateway that signs mail or adds a footer wraps the report in another part.
	return root.DepthMatchFirst(func(part *enmime.Part) bool { return part.ContentType == "multipart/report" }) != nil
}

// readReport tells a failure (RFC 3464) from a delay or a read receipt (RFC 8098), and finds the mail that is meant.
func (in *Incoming) readReport(root *enmime.Part) {
	var allParts strings.Builder
	structured := false
	for _, part := range root.DepthMatchAll(func(*enmime.Part) bool { return true }) {
		fmt.Fprintf(&allParts, "%.*s\n", maxText, part.Content)
		structured = structured || part.ContentType == "multipart/report"
	}
	report := allParts.String()
	for _, match := range reportedID.FindAllStringSubmatch(report, 10) {
		in.References = append(in.References, match[1])
	}

	actions := reportedAction.FindAllStringSubmatch(report, -1)
	failed := slices.ContainsFunc(actions, func(match []string) bool { return strings.EqualFold(match[1], "failed") })
	if len(actions) == 0 && !structured { // an older mail server's report, which is only prose
		failed = !delaySubject.MatchString(in.Subject)
	}
	if !failed {
		in.Kind, in.Evidence = Automatic, "it is a receipt or a warning of delay"
		return
	}
	in.Kind, in.Evidence = Bounce, cmp.Or(in.Subject, "no reason was given")
	if match := diagnostic.FindStringSubmatch(report); match != nil {
		in.Evidence = fmt.Sprintf("%.300s", OneLine(strings.ToValidUTF8(match[1], "")))
	}
}
