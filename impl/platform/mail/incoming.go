package mail

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"
)

const (
	// MaxSize is the most of one incoming mail that is read, in bytes.
	MaxSize   = 32 << 20
	maxHeader = 1 << 20 // bytes
	maxParts  = 500
	maxText   = 500_000 // characters, quotes included
)

// Kind says who or what wrote a mail.
type Kind int

// The kinds of incoming mail.
const (
	Human     Kind = iota
	Automatic      // an out-of-office note, a receipt or a warning of delay
	Bounce         // a report that our mail was not delivered
	Own            // a copy of mail that we sent
)

// Incoming is a mail as far as the inbox cares. Addresses are in lower case.
type Incoming struct {
	ID          string
	From        string
	Subject     string
	Text        string
	Attachments int
	Recipients  []string
	// References are the ids of the mails that this one answers or reports on, the nearest first.
	References []string
	Kind       Kind
	Why        string // what gave away its kind
	Forwarded  bool
	Forged     bool // the receiving server found that From fails DMARC
}

// Guessing would override a charset that the mail states correctly.
var parser = enmime.NewParser(enmime.DisableCharacterDetection(true), enmime.SkipMalformedParts(true),
	enmime.MaxMIMEParts(maxParts),
	enmime.DisableTextConversion(true))

var (
	addressLike    = regexp.MustCompile(`[^<>\s,]+@[^<>\s,]+`)
	reportedID     = regexp.MustCompile(`(?im)^Message-ID:\s*<([^<>\s]+)>`)
	reportedAction = regexp.MustCompile(`(?im)^Action:\s*(\w+)`)
	diagnostic     = regexp.MustCompile(`(?im)^Diagnostic-Code:\s*(.+)`)
	contentType    = regexp.MustCompile(`(?im)^Content-Type:`)
	reportType     = regexp.MustCompile(`(?im)^Content-Type:\s*multipart/report`)
	forwardPrefix  = regexp.MustCompile(`(?i)^\s*(fwd?|wg|tr|rv|enc|doorst|转发|轉寄)\s*[:：]`)
	absencePrefix  = regexp.MustCompile(
		`(?i)^\s*(auto(matic|mated)?[ -]?(reply|response)|out of (the )?office( auto-?reply)?|automatische antwort|abwesenheitsnotiz|` +
			`réponse automatique|respuesta automática|resposta automática|risposta automatica|automatisch antwoord|автоматический ответ|自动回复|自動応答|auto)\s*([:：]|re:|$)`)
)

// Parse reads a mail in any charset. One that has only HTML is turned into text.
func Parse(raw []byte) (Incoming, error) {
	raw = bytes.TrimLeft(raw, "\ufeff\r\n")
	if headerSize(raw) > maxHeader {
		return Incoming{}, errors.New("not a readable mail: its headers are over 1 MiB")
	}
	envelope, err := readEnvelope(raw)
	if err != nil {
		return Incoming{}, fmt.Errorf("not a readable mail: %w", err)
	}
	if envelope.GetHeader("From") == "" {
		return Incoming{}, errors.New("not a mail: it has no From header")
	}
	if envelope.Text == "" {
		envelope.Text = textOf(envelope.HTML)
	}
	in := Incoming{
		ID:          addressLike.FindString(envelope.GetHeader("Message-ID")),
		Subject:     OneLine(strings.ToValidUTF8(envelope.GetHeader("Subject"), "\ufffd")),
		Text:        fmt.Sprintf("%.*s", maxText, strings.ToValidUTF8(envelope.Text, "\ufffd")),
		Attachments: len(envelope.Attachments),
		Recipients:  addresses(envelope, "To", "Cc", "Delivered-To", "X-Original-To", "Envelope-To"),
		References:  addressLike.FindAllString(envelope.GetHeader("References")+" "+envelope.GetHeader("In-Reply-To"), -1),
		Forged:      strings.Contains(strings.ToLower(envelope.GetHeader("Authentication-Results")), "dmarc=fail"),
	}
	slices.Reverse(in.References)
	if from, _ := envelope.AddressList("From"); len(from) == 1 {
		in.From = strings.ToLower(from[0].Address)
	}
	in.Forwarded = forwardPrefix.MatchString(in.Subject)
	if isReport(envelope, in.From) {
		in.readReport(envelope)
	} else {
		in.Kind, in.Why = kindOf(envelope, in.Subject)
	}
	return in, nil
}

// headerSize counts the bytes that are slow to parse: a mail's own header, and the Content- fields of its parts.
func headerSize(raw []byte) (size int) {
	const prefix = "Content-"
	top, counted := true, true
	for line := range bytes.Lines(raw) {
		switch line[0] {
		case '\r', '\n':
			top, counted = false, false
		case ' ', '\t': // the field goes on
		default:
			counted = top || len(line) > len(prefix) && bytes.EqualFold(line[:len(prefix)], []byte(prefix))
		}
		if counted {
			size += len(line)
		}
	}
	return size
}

// readEnvelope takes a mail or a part that states no type for plain text, as RFC 2045 does, and for UTF-8 if it can be.
func readEnvelope(raw []byte) (*enmime.Envelope, error) {
	root, err := parser.ReadParts(bytes.NewReader(raw))
	if err == nil && root.Header.Get("Content-Type") == "" && utf8.Valid(raw) {
		root, err = parser.ReadParts(io.MultiReader(strings.NewReader("Content-Type: text/plain; charset=utf-8\r\n"),
			bytes.NewReader(raw)))
	}
	if err != nil {
		return nil, err
	}
	for _, part := range root.DepthMatchAll(func(part *enmime.Part) bool { return part.ContentType == "" }) {
		part.ContentType = "text/plain"
	}
	return parser.EnvelopeFromPart(root)
}

// ParseHeaders reads a mail's headers alone. It cannot tell a bounce from other reports.
func ParseHeaders(headers []byte) (Incoming, error) {
	in, err := Parse(contentType.ReplaceAll(headers, []byte("X-$0"))) // the parts that it promises are not here
	if in.Kind != Own && reportType.Match(headers) {
		in.Kind = Bounce
	}
	return in, err
}

// addresses takes whatever looks like one, since a single odd name would fail a strict parse of the whole list.
func addresses(envelope *enmime.Envelope, headers ...string) []string {
	var found []string
	for _, header := range headers {
		for _, value := range envelope.GetHeaderValues(header) {
			found = append(found, addressLike.FindAllString(strings.ToLower(value), -1)...)
		}
	}
	return found
}

func kindOf(envelope *enmime.Envelope, subject string) (Kind, string) {
	header := func(name string) string {
		value, _, _ := strings.Cut(envelope.GetHeader(name), ";")
		return strings.ToLower(strings.TrimSpace(value))
	}
	switch {
	case header(ownHeader) != "":
		return Own, "it is our own mail"
	case header("Auto-Submitted") != "" && header("Auto-Submitted") != "no":
		return Automatic, "it has an Auto-Submitted header"
	case header("X-Autoreply") != "" || header("X-Autorespond") != "" || header("Precedence") == "auto_reply":
		return Automatic, "its headers mark it as an automatic reply"
	case header("Return-Path") == "<>":
		return Automatic, "it has an empty Return-Path"
	case absencePrefix.MatchString(subject):
		return Automatic, "its subject marks it as an automatic reply"
	}
	return Human, ""
}

func isReport(envelope *enmime.Envelope, from string) bool {
	return envelope.Root.ContentType == "multipart/report" || envelope.GetHeader("X-Failed-Recipients") != "" ||
		strings.HasPrefix(from, "mailer-daemon@")
}

// readReport tells a failure from a delay or a receipt (RFC 3464), and finds the mail that is meant.
func (in *Incoming) readReport(envelope *enmime.Envelope) {
	var report strings.Builder
	for _, part := range envelope.Root.DepthMatchAll(func(*enmime.Part) bool { return true }) {
		fmt.Fprintf(&report, "%.*s\n", maxText, part.Content)
	}
	for _, match := range reportedID.FindAllStringSubmatch(report.String(), 10) {
		in.References = append(in.References, match[1])
	}
	actions := reportedAction.FindAllStringSubmatch(report.String(), -1)
	failed := slices.ContainsFunc(actions, func(match []string) bool { return strings.EqualFold(match[1], "failed") })
	if !failed && (len(actions) > 0 || envelope.Root.ContentType == "multipart/report") {
		in.Kind, in.Why = Automatic, "it is a receipt or a warning of delay"
		return
	}
	in.Kind, in.Why = Bounce, cmp.Or(in.Subject, "no reason was given")
	if match := diagnostic.FindStringSubmatch(report.String()); match != nil {
		in.Why = fmt.Sprintf("%.300s", OneLine(strings.ToValidUTF8(match[1], "")))
	}
}
