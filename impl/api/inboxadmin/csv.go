package inboxadmin

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The names that the two columns may have, the likeliest first.
var (
	textColumns   = []string{"text", "example", "message", "utterance", "subject"}
	actionColumns = []string{"action", "category", "intent", "label"}
)

// maxTitleRows is how far down the header may stand.
const maxTitleRows = 20

type example struct {
	line         int
	action, text string
}

// readExamples goes by the header to find the separator, and skips whatever stands above it.
func readExamples(file []byte) ([]example, error) {
	file = bytes.ReplaceAll(bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(bytes.NewReader(file))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		for range maxTitleRows {
			header, _ := reader.Read() // a title need not be good CSV
			if column(header, textColumns) >= 0 && column(header, actionColumns) >= 0 {
				return readRows(reader, header)
			}
		}
	}
	return nil, errors.New(
		"the file needs a header row with the columns text and action, separated by commas, semicolons or tabs")
}

// column returns the position of the first of the names that the header has, or -1.
func column(header, names []string) int {
	for _, name := range names {
		for i, cell := range header {
			if strings.EqualFold(strings.TrimSpace(cell), name) {
				return i
			}
		}
	}
	return -1
}

func readRows(reader *csv.Reader, header []string) (examples []example, err error) {
	text, action := column(header, textColumns), column(header, actionColumns)
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return examples, nil
		}
		if err != nil {
			return nil, fmt.Errorf(`%w. Put the cell in double quotes, and write each " inside it as ""`, err)
		}
		line, _ := reader.FieldPos(0)
		if isBlank(row) || slices.Equal(row, header) {
			continue
		}
		row = append(row, make([]string, len(header))...)
		found := example{line: line, action: strings.TrimSpace(row[action]), text: strings.TrimSpace(row[text])}
		switch {
		case !isBlank(row[len(header):]):
			return nil, fmt.Errorf(
				"line %d: it has more cells than the header. Put text that holds %q in double quotes", line, reader.Comma)
		case found.action == "" || found.text == "":
			return nil, fmt.Errorf("line %d: it needs both a text and an action", line)
		}
		examples = append(examples, found)
	}
}

func isBlank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }
