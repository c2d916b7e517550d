package mail

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/textproto"
	"regexp"
	"slices"
	"strings"

	"github.com/jhillyerd/enmime/v2"
)

const (
	// MaxSize is the most of one incoming mail that is read, in bytes.
	MaxSize   = 32 << 20
	maxHeader = 1 << 20 // bytes
	maxParts  = 500
	maxText   = 500_000 // characters, quotes included
)

// Incoming is what is read from a mail. Addresses are in lower case.
type Incoming struct {
	ID      string
	From    string
	Subject string
	// Text is what a mail program would show, as plain text. Quoted lines start with ">".
	Text string
	// Files are what the author attached or pasted, without the pictures of a signature or a quote.
	Files      []File
	Recipients []string
	// References are the ids of the mails that this one answers or reports on, the nearest first.
	References []string

	Kind Kind
	// Evidence says in words why the mail is of its Kind. For a bounce it is the reason that the report gives.
	Evidence  string
	Forwarded bool
	// Forged is set when the receiving server found that the From address fails DMARC.
	Forged bool
	// Encrypted is set when the mail has content that only the holder of a private key can read.
	Encrypted bool
	// Incomplete is set when some of the text or the files may be missing, because the mail is damaged or too large.
	Incomplete bool
}

var parser = enmime.NewParser(
	enmime.DisableCharacterDetection(true), // guessing would override a charset that the mail states correctly
	enmime.SkipMalformedParts(true),
	enmime.MaxMIMEParts(maxParts),
	enmime.SetReadPartErrorPolicy(isFile), // a damaged file is no reason to doubt the text
	enmime.SetCustomParseMediaType(keepCharsetUndecoded),
)

func isFile(part *enmime.Part, _ error) bool {
	return part.Disposition == "attachment" || !strings.HasPrefix(cmp.Or(part.ContentType, "text/plain"), "text/")
}

var (
	addressLike     = regexp.MustCompile(`[^<>\s,]+@[^<>\s,]+`)
	forwardPrefix   = regexp.MustCompile(`(?i)^\s*(fwd?|wg|tr|rv|enc|doorst|转发|轉寄)\s*[:：]`)
	contentTypeLine = regexp.MustCompile(`(?im)^Content-Type:`)
	reportTypeLine  = regexp.MustCompile(`(?im)^Content-Type:\s*multipart/report`)
)

// Parse reads a mail of any structure, charset and encoding.
func Parse(raw []byte) (Incoming, error) {
	mayBeCut := len(raw) >= MaxSize
	raw = bytes.TrimLeft(raw, "\ufeff\r\n")
	root, err := readParts(raw)
	if err != nil {
		return Incoming{}, fmt.Errorf("not a readable mail: %w", err)
	}
	headers := headers(root.Header)
	if headers.get("From") == "" {
		return Incoming{}, errors.New("not a mail: it has no From header")
	}

	shown := readBody(root, headers.get("List-Id") != "")
	in := Incoming{
		ID:         addressLike.FindString(headers.get("Message-ID")),
		From:       headers.author(),
		Subject:    OneLine(headers.get("Subject")),
		Text:       fmt.Sprintf("%.*s", maxText, shown.text),
		Files:      filesOf(shown),
		Recipients: headers.addresses("To", "Cc", "Delivered-To", "X-Original-To", "Envelope-To"),
		References: addressLike.FindAllString(headers.get("References")+" "+headers.get("In-Reply-To"), -1),
		Forged:     strings.Contains(strings.ToLower(headers.get("Authentication-Results")), "dmarc=fail"),
		Encrypted:  shown.encrypted,
		Incomplete: shown.damaged || mayBeCut,
	}
	slices.Reverse(in.References)
	in.Forwarded = forwardPrefix.MatchString(in.Subject)
	if isReport(root, in.From) {
		in.readReport(root)
	} else {
		in.Kind, in.Evidence = kindOf(headers, in.Subject, shown)
	}
	return in, nil
}

// ParseHeaders reads a mail's headers alone. It cannot tell a bounce from other reports, and calls them all bounces.
func ParseHeaders(raw []byte) (Incoming, error) {
	// The Content-Type is renamed, since the parts that it announces are not here.
	in, err := Parse(contentTypeLine.ReplaceAll(raw, []byte("X-$0")))
	if in.Kind != Own && reportTypeLine.Match(raw) {
		in.Kind = Bounce
	}
	return in, err
}

func readParts(raw []byte) (*enmime.Part, error) {
	if headerSize(raw) > maxHeader {
		return nil, errors.New("its headers are over 1 MiB")
	}
	return parser.ReadParts(bytes.NewReader(raw))
}

// headerSize counts the bytes that are slow to parse: a mail's own header, and the Content- fields of its parts.
func headerSize(raw []byte) (size int) {
	const prefix = "Content-"
	inTopHeader, counting := true, true
	for line := range bytes.Lines(raw) {
		switch line[0] {
		case '\r', '\n':
			inTopHeader, counting = false, false
		case ' ', '\t': // the field of the line before goes on
		default:
			isContentField := len(line) > len(prefix) && bytes.EqualFold(line[:len(prefix)], []byte(prefix))
			counting = inTopHeader || isContentField
		}
		if counting {
			size += len(line)
		}
	}
	return size
}

// headers are those of a mail or of one of its parts.
type headers textproto.MIMEHeader

// get returns a header's first value, decoded.
func (h headers) get(name string) string {
	return strings.ToValidUTF8(enmime.DecodeRFC2047(textproto.MIMEHeader(h).Get(name)), "\ufffd")
}

// keyword returns a header's value in lower case, without its parameters or comment.
func (h headers) keyword(name string) string {
	value := h.get(name)
	if end := strings.IndexAny(value, ";("); end >= 0 {
		value = value[:end]
	}
	return strings.ToLower(strings.TrimSpace(value))
}

// author is empty unless From holds exactly one address.
func (h headers) author() string {
	from, _ := enmime.ParseAddressList(strings.ToValidUTF8(textproto.MIMEHeader(h).Get("From"), "\ufffd"))
	if len(from) != 1 {
		return ""
	}
	return strings.ToLower(from[0].Address)
}

// addresses takes whatever looks like one, since a single odd name would fail a strict parse of the whole list.
func (h headers) addresses(names ...string) []string {
	var found []string
	for _, name := range names {
		for _, value := range textproto.MIMEHeader(h).Values(name) {
			found = append(found, addressLike.FindAllString(strings.ToLower(value), -1)...)
		}
	}
	return found
}
