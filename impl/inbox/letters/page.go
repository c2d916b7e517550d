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

// Page is what a person reads of one message. Its text and HTML forms have the same words in the same order.
type Page struct {
	Sender     []Row // who wrote, and how urgently
	Body       string
	Parameters []Row
	Metadata   []Row
	Routing    []Row // for staff only
	HowToReply string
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
		Opening, Closing string
	}{p, openingLine, closingLine})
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
	return table(closingLine+"\n", p.Routing) + p.HowToReply + "\n"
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
