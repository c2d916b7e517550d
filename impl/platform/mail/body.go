package mail

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/jhillyerd/enmime/v2"
	"github.com/smallstep/pkcs7"
)

// body is what a mail program shows of a mail, or of one of its parts.
type body struct {
	text string
	// fromHTML is set if any of the text was HTML.
	fromHTML bool
	// files are the parts that are not text, and embedded those that belong to an HTML part.
	files, embedded []*enmime.Part
	// pictures says how the HTML shows each picture, by its Content-ID.
	pictures  map[string]placement
	encrypted bool
	damaged   bool
	reaction  bool
	// calendarMethod is the iTIP method (RFC 5546) of a mail that a calendar sent, such as REQUEST or REPLY.
	calendarMethod string
}

// add appends a part that is shown after those that b already has.
func (b *body) add(next body) {
	switch {
	case isBlank(next.text):
	case isBlank(b.text):
		b.text = next.text
	case len(b.text) < 4*maxText: // more could not be within maxText characters
		b.text = strings.TrimRight(b.text, " \t\r\n") + "\n\n" + strings.TrimLeft(next.text, "\r\n")
	}
	b.fromHTML = b.fromHTML || next.fromHTML
	b.files, b.embedded = append(b.files, next.files...), append(b.embedded, next.embedded...)
	for id, placed := range next.pictures {
		b.place(id, placed)
	}
	b.encrypted = b.encrypted || next.encrypted
	b.damaged = b.damaged || next.damaged
	b.reaction = b.reaction || next.reaction
	b.calendarMethod = cmp.Or(b.calendarMethod, next.calendarMethod)
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// bodyReader walks the parts of one mail.
type bodyReader struct {
	// viaList is set for a mail that came through a mailing list, which may have added a footer.
	viaList bool
	// unwrapped is set once an S/MIME envelope has been opened. Only one is, which bounds the work for one mail.
	unwrapped bool
}

func readBody(root *enmime.Part, viaList bool) body {
	reader := bodyReader{viaList: viaList}
	return reader.read(root)
}

func childrenOf(part *enmime.Part) (children []*enmime.Part) {
	for child := part.FirstChild; child != nil; child = child.NextSibling {
		children = append(children, child)
	}
	return children
}

func (r *bodyReader) read(part *enmime.Part) body {
	if !strings.HasPrefix(part.ContentType, "multipart/") {
		return r.readLeaf(part)
	}
	var shown body
	switch children := childrenOf(part); {
	case len(children) == 0:
	case part.ContentType == "multipart/alternative":
		shown = r.readAlternatives(children)
	case part.ContentType == "multipart/related": // the other parts are pictures and the like that the root refers to
		root := rootOfRelated(part, children)
		shown = r.read(root)
		shown.embedded = append(shown.embedded, slices.DeleteFunc(children, func(child *enmime.Part) bool {
			return child == root || child.FirstChild != nil
		})...)
	case part.ContentType == "multipart/signed": // the second part is the signature
		shown = r.read(children[0])
	case part.ContentType == "multipart/encrypted":
		shown.encrypted = true
	default: // RFC 2046 has every other subtype read as multipart/mixed
		shown = r.readInOrder(children)
	}
	wasSkipped := func(fault *enmime.Error) bool { return fault.Name == enmime.ErrorMalformedChildPart }
	shown.damaged = shown.damaged || slices.ContainsFunc(part.Errors, wasSkipped)
	return shown
}

// listFooter matches the start of the part that Mailman and Google Groups append.
var listFooter = regexp.MustCompile(`^\s*(_{20,}|-- ?)\r?\n`)

func (r *bodyReader) readInOrder(parts []*enmime.Part) (shown body) {
	for i, part := range parts {
		next := r.read(part)
		if r.viaList && i > 0 && i == len(parts)-1 && listFooter.MatchString(next.text) {
			continue
		}
		shown.add(next)
	}
	return shown
}

// rootOfRelated returns the part that the parameter "start" names, or else the first (RFC 2387).
func rootOfRelated(related *enmime.Part, children []*enmime.Part) *enmime.Part {
	start := strings.Trim(typeParameters(related)["start"], "<> ")
	for _, child := range children {
		if start != "" && child.ContentID == start {
			return child
		}
	}
	return children[0]
}

// readAlternatives takes the last alternative that has text, as a mail program does. If a plain alternative says the
// same, that one is used, because its quotes and signature are marked more reliably than those in HTML.
func (r *bodyReader) readAlternatives(parts []*enmime.Part) (shown body) {
	var last, plain body
	for _, part := range parts {
		alternative := r.read(part)
		if !isBlank(alternative.text) {
			last = alternative
			if !alternative.fromHTML {
				plain = alternative
			}
		}
		shown.add(body{
			encrypted: alternative.encrypted, reaction: alternative.reaction, calendarMethod: alternative.calendarMethod,
			embedded: alternative.embedded, pictures: alternative.pictures,
		})
		// An alternative that is itself no text, such as a calendar's form of the mail, is not a file.
		if part.FirstChild != nil && len(alternative.files) > len(shown.files) {
			shown.files = alternative.files
		}
	}
	if !isBlank(plain.text) && hasTheWordsOf(plain.text, last.text) {
		last = plain
	}
	shown.add(body{text: last.text, fromHTML: last.fromHTML, damaged: last.damaged})
	return shown
}

// hasTheWordsOf reports whether plain starts as shown does, and has its first words. It does not if it is a mere note
// such as "This mail needs a program that shows HTML".
func hasTheWordsOf(plain, shown string) bool {
	const comparedWords, comparedBytes = 300, 30_000
	wordsOf := func(text string) []string {
		start := strings.ToLower(text[:min(len(text), comparedBytes)])
		return strings.FieldsFunc(start, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	plainWords, words := wordsOf(plain), wordsOf(shown)
	if len(plainWords) == 0 || len(words) == 0 || plainWords[0] != words[0] {
		return false
	}
	// The words are joined, since plain text may be wrapped in the middle of one.
	letters := strings.Join(plainWords, "")
	for _, word := range words[:min(len(words), comparedWords)] {
		if !strings.Contains(letters, word) {
			return false
		}
	}
	return true
}

func (r *bodyReader) readLeaf(part *enmime.Part) body {
	switch contentType := cmp.Or(part.ContentType, "text/plain"); {
	case part.Disposition == "reaction", contentType == "text/vnd.google.email-reaction+json": // RFC 9078, and Gmail
		return body{reaction: true}
	case contentType == "text/calendar":
		return readCalendar(part)
	case contentType == "application/pkcs7-mime", contentType == "application/x-pkcs7-mime":
		return r.readSMIME(part)
	case isAttachedFile(part):
		return body{files: []*enmime.Part{part}}
	case contentType == "text/plain":
		return readPlain(part)
	case contentType == "text/html":
		return readHTML(decodeText(part))
	default: // a picture, an attached mail, or any other file
		return body{files: []*enmime.Part{part}}
	}
}

// exchangeContinuation is the name that Exchange gives to text which followed an inline picture, when it turns that text
// into an attachment.
var exchangeContinuation = regexp.MustCompile(`^ATT\d{5}\.(txt|htm)$`)

func isAttachedFile(part *enmime.Part) bool {
	if exchangeContinuation.MatchString(part.FileName) {
		return false
	}
	// A text file that is shown inline is still a file, unless it is all that the mail has.
	return part.Disposition == "attachment" || (part.FileName != "" && part.Parent != nil)
}

var calendarMethodLine = regexp.MustCompile(`(?im)^METHOD:\s*(\w+)`)

// readCalendar tells a mail that a calendar sent from one to which a person has attached an event.
func readCalendar(part *enmime.Part) body {
	method := typeParameters(part)["method"]
	if match := calendarMethodLine.FindSubmatch(part.Content); match != nil {
		method = string(match[1])
	}
	method = strings.ToUpper(method)
	if method == "" || method == "PUBLISH" || (method != "REPLY" && isAttachedFile(part)) {
		return body{files: []*enmime.Part{part}}
	}
	return body{calendarMethod: method}
}

// readSMIME opens a mail whose content is inside its signature, as Outlook can send it. The signature is not checked.
func (r *bodyReader) readSMIME(part *enmime.Part) body {
	if r.unwrapped {
		return body{encrypted: true}
	}
	r.unwrapped = true
	envelope, err := pkcs7.Parse(part.Content)
	if err != nil || len(envelope.Content) == 0 {
		return body{encrypted: true}
	}
	inner, err := readParts(envelope.Content)
	if err != nil {
		return body{damaged: true}
	}
	return r.read(inner)
}
