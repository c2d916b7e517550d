package mail

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxHTML = 2 << 20 // bytes, without embedded pictures
	// maxQuoteDepth keeps a small mail from growing large, since each line of a quote starts with a ">" for each level.
	maxQuoteDepth = 8
)

var (
	embeddedData = regexp.MustCompile(`;base64,[A-Za-z0-9+/=\s]{200,}`)
	hiddenStyle  = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
	keepsSpace   = regexp.MustCompile(`(?i)white-space\s*:\s*pre`)
	// indentStyle is how Gmail and Apple Mail indent a writer's own text: with a blockquote that has no bar.
	indentStyle = regexp.MustCompile(`(?i)border\s*:\s*(medium\s+)?(none|medium)\s*(;|$)`)
)

// readHTML returns the text that a reader sees. General converters add marks of their own, such as asterisks for bold
// text and spaces between elements, which would end up in a person's answer.
func readHTML(source string) body {
	if len(source) > maxHTML {
		source = embeddedData.ReplaceAllString(source, "")
	}
	source = strings.ToValidUTF8(source[:min(len(source), maxHTML)], "")
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return body{damaged: true}
	}
	var w textWriter
	w.writeChildren(root)
	shown := body{text: strings.TrimRight(w.out.String(), "\n"), fromHTML: true}
	shown.placePictures(root, false)
	return shown
}

// textWriter lays HTML out as plain text.
type textWriter struct {
	out        strings.Builder
	quoteDepth int
	// preformatted counts the enclosing elements in which white space is shown as it is.
	preformatted int
	// lineStarted says that the current line has text, and afterBlank that the line before it is empty.
	lineStarted, afterBlank bool
	// gap is written before the next word, if that is on the same line.
	gap string
	// bullet is written before the next word, at the start of a list's item.
	bullet string
	// item is the number of the last item in the innermost numbered list.
	item int
}

func attribute(node *html.Node, name string) (value string, present bool) {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func (w *textWriter) writeChildren(node *html.Node) {
	for child := range node.ChildNodes() {
		switch child.Type {
		case html.TextNode:
			w.writeText(child.Data)
		case html.ElementNode:
			w.writeElement(child)
		default: // comments and the doctype are not shown
		}
	}
}

func (w *textWriter) writeElement(node *html.Node) {
	style, _ := attribute(node, "style")
	if _, hidden := attribute(node, "hidden"); hidden || hiddenStyle.MatchString(style) {
		return
	}
	if node.DataAtom == atom.Pre || keepsSpace.MatchString(style) {
		w.preformatted++
		defer func() { w.preformatted-- }()
	}
	switch node.DataAtom {
	case atom.Head, atom.Title, atom.Style, atom.Script, atom.Template:
	case atom.Br:
		w.breakLine()
	case atom.Hr:
		w.endLine()
		w.writeText(strings.Repeat("_", 32))
		w.endLine()
	case atom.Img:
		w.writePicture(node)
	case atom.A:
		w.writeLink(node)
	case atom.Blockquote:
		w.writeQuote(node, style)
	case atom.Ol, atom.Ul:
		w.writeList(node)
	case atom.Li:
		w.writeItem(node)
	case atom.Td, atom.Th:
		w.writeChildren(node)
		w.gap = "\t"
	case atom.P, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		w.writeParagraph(node)
	case atom.Div, atom.Pre, atom.Table, atom.Tr, atom.Dt, atom.Dd, atom.Center, atom.Address, atom.Section,
		atom.Article, atom.Header, atom.Footer:
		w.writeBlock(node)
	default:
		w.writeChildren(node)
	}
}

func (w *textWriter) writeBlock(node *html.Node) {
	w.endLine()
	w.writeChildren(node)
	w.endLine()
}

// writeParagraph sets a paragraph off with empty lines. Outlook's paragraphs have no margins, and are mere lines.
func (w *textWriter) writeParagraph(node *html.Node) {
	if class, _ := attribute(node, "class"); strings.Contains(class, "Mso") {
		w.writeBlock(node)
		return
	}
	w.leaveBlankLine()
	w.writeChildren(node)
	w.leaveBlankLine()
}

func (w *textWriter) writeQuote(node *html.Node, style string) {
	if indentStyle.MatchString(style) && !strings.Contains(style, "border-left") {
		w.writeBlock(node)
		return
	}
	w.endLine()
	w.quoteDepth++
	w.writeBlock(node)
	w.quoteDepth--
}

func (w *textWriter) writeList(node *html.Node) {
	outer := w.item
	w.item = 0
	start, _ := attribute(node, "start")
	if first, err := strconv.Atoi(start); err == nil {
		w.item = first - 1
	}
	w.writeBlock(node)
	w.item = outer
}

func (w *textWriter) writeItem(node *html.Node) {
	w.endLine()
	w.bullet = "- "
	if node.Parent.DataAtom == atom.Ol {
		w.item++
		w.bullet = fmt.Sprint(w.item, ". ")
	}
	w.writeBlock(node)
	w.bullet = ""
}

// writeLink adds a link's address unless its text already shows it.
func (w *textWriter) writeLink(node *html.Node) {
	start := w.out.Len()
	w.writeChildren(node)
	label := strings.TrimSpace(w.out.String()[start:])
	address, _ := attribute(node, "href")
	scheme, rest, _ := strings.Cut(address, "://")
	if label == "" || (scheme != "http" && scheme != "https") || strings.Contains(label, strings.TrimSuffix(rest, "/")) {
		return
	}
	w.writeText(" <" + address + ">")
}

// writePicture writes only the pictures that stand for text: emoji, and the icon of a reaction in Outlook.
func (w *textWriter) writePicture(node *html.Node) {
	alternative, _ := attribute(node, "alt")
	source, _ := attribute(node, "src")
	switch {
	case strings.Contains(source, "/assets/reaction/"):
		w.writeText("[" + alternative + "] ")
	case !strings.ContainsFunc(alternative, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
		w.writeText(alternative)
	}
}

func (w *textWriter) writeText(text string) {
	for _, r := range text {
		switch {
		case r == '\ufeff' || r == '\r': // Apple Mail starts a quote with a byte order mark
		case r == '\n' && w.preformatted > 0:
			w.breakLine()
		case w.preformatted == 0 && (r == ' ' || r == '\n' || r == '\t'):
			if w.gap == "" {
				w.gap = " "
			}
		case r == '\u00a0' && !w.lineStarted && strings.TrimSpace(text) == "": // how Outlook writes an empty line
			w.breakLine()
			return
		case r == '\u00a0':
			w.writeRune(' ')
		default:
			w.writeRune(r)
		}
	}
}

func (w *textWriter) writeRune(r rune) {
	if w.lineStarted {
		w.out.WriteString(w.gap)
	} else if w.quoteDepth > 0 {
		w.out.WriteString(w.quotePrefix() + " ")
	}
	w.out.WriteString(w.bullet)
	w.out.WriteRune(r)
	w.gap, w.bullet, w.lineStarted = "", "", true
}

func (w *textWriter) quotePrefix() string {
	return strings.Repeat(">", min(w.quoteDepth, maxQuoteDepth))
}

// breakLine starts a new line, even if the current one is empty.
func (w *textWriter) breakLine() {
	if !w.lineStarted {
		w.out.WriteString(w.quotePrefix())
	}
	w.out.WriteString("\n")
	w.afterBlank = !w.lineStarted
	w.gap, w.lineStarted = "", false
}

// endLine starts a new line, unless the current one is empty.
func (w *textWriter) endLine() {
	if w.lineStarted {
		w.breakLine()
	}
}

func (w *textWriter) leaveBlankLine() {
	w.endLine()
	if !w.afterBlank && w.out.Len() > 0 {
		w.breakLine()
	}
}
