package letters

import (
	_ "embed"
	"html/template"
	"strings"

	"github.com/switchboard/switchboard/impl/platform/mail"
)

// These two lines frame the sender's words, and are how a reply's copy of our mail is recognised.
const (
	openingLine = "An agent has written to your inbox."
	closingLine = "Switchboard routing details, not shown to the sender"
)

const earlierLine = "Earlier in this conversation, newest first"

// Page is what a person reads of one message. Its text and HTML forms have the same words in the same order.
type Page struct {
	Sender     []Row // who wrote, and how urgently
	Body       string
	Parameters []Row
	Metadata   []Row
	Routing    []Row // for staff only
	HowToReply string
	// Earlier is the conversation so far, newest first. It stands last, where a reply's copy of the page is cut off.
	Earlier []Row
}

// Row is one line of a table.
type Row struct{ Name, Value string }

var (
	//go:embed page.html
	pageSource string
	pageHTML   = template.Must(template.New("page").Funcs(template.FuncMap{"lines": splitLines}).Parse(pageSource))
)

// HTML renders the page for mail programs.
func (p Page) HTML() (string, error) {
	var out strings.Builder
	err := pageHTML.Execute(&out, struct {
		Page
		Opening, Closing, EarlierHeading string
	}{p, openingLine, closingLine, earlierLine})
	return out.String(), err
}

// Text renders the page as plain text.
func (p Page) Text() string { return p.senderPart() + p.staffPart() }

func (p Page) senderPart() string {
	text := openingLine + "\n\n" + table("", p.Sender)
	if p.Body != "" {
		text += strings.Join(splitLines(p.Body), "\n") + "\n\n"
	}
	return text + table("Parameters\n", p.Parameters) + table("Metadata\n", p.Metadata)
}

func (p Page) staffPart() string {
	text := table(closingLine+"\n", p.Routing) + p.HowToReply + "\n"
	if len(p.Earlier) > 0 {
		text += "\n" + earlierLine + "\n"
	}
	return text + passages(p.Earlier)
}

// passages sets each value below its name, and indents it so that none of its lines can pass for a name.
func passages(rows []Row) string {
	var out strings.Builder
	for _, row := range rows {
		out.WriteString("\n" + mail.OneLine(row.Name) + "\n    " + strings.Join(splitLines(row.Value), "\n    ") + "\n")
	}
	return out.String()
}

// table indents a value's later lines, so that none can pass for a row.
func table(heading string, rows []Row) string {
	if len(rows) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString(heading)
	for _, row := range rows {
		out.WriteString("  " + mail.OneLine(row.Name) + ": " + strings.Join(splitLines(row.Value), "\n      ") + "\n")
	}
	return out.String() + "\n"
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "")

func splitLines(text string) []string { return strings.Split(lineBreaks.Replace(text), "\n") }
