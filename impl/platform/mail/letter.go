package mail

import (
	"cmp"
	"fmt"
	"io"
	netmail "net/mail"
	"net/textproto"
	"strings"
	"time"
	"unicode"

	gomail "github.com/wneessen/go-mail"
)

// ownHeader marks our mail, which comes back to us when IMAP reads the mailbox that it is sent to.
const ownHeader = "X-Switchboard"

const maxSubject = 200

// Letter is one outgoing mail. Message ids are given without angle brackets.
type Letter struct {
	From       netmail.Address
	To         string
	ReplyTo    string
	Subject    string
	Text, HTML string
	ID         string
	InReplyTo  string
	References []string
	Date       time.Time
	Priority   string // low, normal, high or urgent
	Files      []Enclosure
}

// Enclosure is a file in an outgoing mail. Its content is read only while the mail is being sent.
type Enclosure struct {
	Name, ContentType string
	Size              int64
	Open              func() io.Reader
}

// isLarge reports whether the mail would keep a connection busy for long.
func (l Letter) isLarge() bool {
	var size int64
	for _, file := range l.Files {
		size += file.Size
	}
	return size > 1<<20
}

func (e Enclosure) file() *gomail.File {
	contentType := gomail.ContentType(e.ContentType)
	// These types may not be sent in base64, and a mail server may change any other encoding.
	if strings.HasPrefix(e.ContentType, "message/") || strings.HasPrefix(e.ContentType, "multipart/") {
		contentType = gomail.TypeAppOctetStream
	}
	return &gomail.File{
		Name: strings.ReplaceAll(e.Name, "=?", "=_"), ContentType: contentType, Header: textproto.MIMEHeader{},
		Writer: func(to io.Writer) (int64, error) { return io.Copy(to, e.Open()) },
	}
}

var importance = map[string]gomail.Importance{
	"low": gomail.ImportanceLow, "high": gomail.ImportanceHigh, "urgent": gomail.ImportanceUrgent,
}

func (l Letter) message() (*gomail.Msg, error) {
	m := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	m.FromMailAddress(&netmail.Address{Name: OneLine(l.From.Name), Address: l.From.Address})
	if err := m.To(l.To); err != nil {
		return nil, err
	}
	if l.ReplyTo != "" {
		if err := m.ReplyTo(l.ReplyTo); err != nil {
			return nil, err
		}
	}
	// A mail program decodes "=?…?=" anywhere in a subject, which could make it show a line break. A space of no width
	// between the two characters prevents that.
	subject := fmt.Sprintf("%.*s", maxSubject, OneLine(l.Subject))
	m.Subject(strings.ReplaceAll(subject, "=?", "=\u200b?"))
	m.SetDateWithValue(cmp.Or(l.Date, time.Now()))
	m.SetMessageIDWithValue(l.ID)
	if l.InReplyTo != "" {
		m.SetGenHeader(gomail.HeaderInReplyTo, "<"+l.InReplyTo+">")
	}
	if len(l.References) > 0 {
		m.SetGenHeader(gomail.HeaderReferences, "<"+strings.Join(l.References, "> <")+">")
	}
	if level, marked := importance[l.Priority]; marked {
		m.SetImportance(level)
	}
	m.SetGenHeader(ownHeader, "1")
	m.SetGenHeader("Auto-Submitted", "auto-generated")
	m.SetGenHeader("X-Auto-Response-Suppress", "OOF, AutoReply, RN, NRN")
	m.SetGenHeader("X-MS-Reactions", "disallow") // Outlook then offers no reaction, which would not count as an answer
	m.SetBodyString(gomail.TypeTextPlain, l.Text)
	if l.HTML != "" {
		m.AddAlternativeString(gomail.TypeTextHTML, l.HTML)
	}
	files := make([]*gomail.File, len(l.Files))
	for i, enclosure := range l.Files {
		files[i] = enclosure.file()
	}
	m.SetAttachments(files)
	return m, nil
}

// OneLine turns line breaks and other control characters into single spaces.
func OneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

// Tagged puts a tag into an address: inbox@example.com becomes inbox+tag@example.com.
func Tagged(address, tag string) string {
	at := strings.LastIndexByte(address, '@')
	return address[:at] + "+" + tag + address[at:]
}

// Domain returns the part of an address after the @, in lower case.
func Domain(address string) string {
	return strings.ToLower(address[strings.LastIndexByte(address, '@')+1:])
}
