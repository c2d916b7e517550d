package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/yamlfile"
)

// output prints a command's result on standard output, and remarks for people on standard error.
type output struct {
	stdout, stderr io.Writer
	asJSON         bool
}

func outputOf(command *cobra.Command) output {
	return output{
		stdout: command.OutOrStdout(), stderr: command.ErrOrStderr(),
		asJSON: command.Flag(flagJSON).Value.String() == "true",
	}
}

// show prints a value as JSON with --json, and otherwise the text for people.
func (o output) show(value any, text string) error {
	if !o.asJSON {
		return o.write(endLine(text))
	}
	encoder := json.NewEncoder(escapeControls{o.stdout})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// showYAML shows people a value in the form in which they would write it.
func (o output) showYAML(value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	text, err := yamlfile.Encode(yamlfile.FromJSON(gjson.ParseBytes(encoded)))
	if err != nil {
		return err
	}
	return o.show(value, text.String())
}

// showDeleted is the outcome of a call that deletes something.
func (o output) showDeleted(name string, err error) error {
	if err != nil {
		return err
	}
	return o.show(api.Deleted{Deleted: true}, "Deleted "+name+".")
}

func (o output) write(text string) error {
	_, err := io.WriteString(o.stdout, harmless(text))
	return err
}

func (o output) notef(format string, args ...any) {
	fmt.Fprint(o.stderr, endLine(harmless(fmt.Sprintf(format, args...))))
}

// noteMore says how to get a list's next page, if it has one.
func (o output) noteMore(cursor string) {
	if cursor != "" && !o.asJSON {
		o.notef("There are more: add --cursor %s", cursor)
	}
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// harmless keeps what a model or a sender wrote from steering the terminal.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// escapeControls escapes the control characters that encoding/json lets through. It is given whole values.
type escapeControls struct{ io.Writer }

var highControl = regexp.MustCompile(`[\x{7f}-\x{9f}]`)

func (w escapeControls) Write(encoded []byte) (int, error) {
	_, err := w.Writer.Write(highControl.ReplaceAllFunc(bytes.ToValidUTF8(encoded, []byte("\ufffd")),
		func(control []byte) []byte {
			return fmt.Appendf(nil, `\u%04x`, bytes.Runes(control)[0])
		}))
	return len(encoded), err
}

// oneLine keeps a value in its row and column, and cuts it at a number of characters.
func oneLine(text string, limit int) string {
	line := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " "))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}

// cellWidth is the most characters in one cell of a table.
const cellWidth = 72

// table lays out one row for each item, under column names that have spaces between them.
func table[T any](columns string, items []T, row func(T) []any) string {
	rows := [][]string{strings.Fields(columns)}
	for _, item := range items {
		var cells []string
		for _, cell := range row(item) {
			cells = append(cells, oneLine(fmt.Sprint(cell), cellWidth))
		}
		rows = append(rows, cells)
	}
	return align(rows)
}

// facts lays out pairs of a name and a value. A pair with no value is left out.
func facts(pairs ...string) string {
	var rows [][]string
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			rows = append(rows, []string{pairs[i], oneLine(pairs[i+1], len(pairs[i+1]))})
		}
	}
	return align(rows)
}

var trailingSpaces = regexp.MustCompile(`(?m) +$`)

func align(rows [][]string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	columns.Flush()
	return trailingSpaces.ReplaceAllString(text.String(), "")
}

// quoted sets text that someone else wrote apart from our own lines.
func quoted(heading string, texts ...string) string {
	var block strings.Builder
	block.WriteString("\n" + oneLine(heading, 200) + "\n")
	for _, text := range texts {
		for line := range strings.Lines(endLine(text)) {
			block.WriteString("  " + line)
		}
	}
	return block.String()
}

// filled is a JSON object as text, or nothing when it is empty.
func filled(object json.RawMessage) string {
	if text := string(object); text != "{}" && text != "null" {
		return text
	}
	return ""
}

func when(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func percent(fraction float64) string { return fmt.Sprintf("%.0f%%", fraction*100) }

func join[Word ~string](words []Word) string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = string(word)
	}
	return strings.Join(plain, ",")
}
