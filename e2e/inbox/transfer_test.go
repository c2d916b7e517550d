package inbox_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/client"
)

func (s *site) importYAML(file string, prune bool) (*client.ImportInboxActionsResponse, error) {
	return s.staff.ImportInboxActionsWithBodyWithResponse(s.t.Context(), &api.ImportInboxActionsParams{Prune: &prune},
		"application/yaml", strings.NewReader(file))
}

func (s *site) importCSV(file string) (*client.ImportInboxExamplesResponse, error) {
	return s.staff.ImportInboxExamplesWithBodyWithResponse(s.t.Context(), "text/csv", strings.NewReader(file))
}

func (s *site) action(name string) api.InboxAction {
	s.t.Helper()
	action := *ok(s.staff.GetInboxActionWithResponse(s.t.Context(), name)).in(s.t).JSON200
	action.UpdatedAt = time.Time{}
	return action
}

func (s *site) export() string {
	s.t.Helper()
	return string(ok(s.staff.ExportInboxActionsWithResponse(s.t.Context())).in(s.t).Body)
}

func TestAnExportImportsAsItWas(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	s.putAction("404", api.InboxActionRequest{
		Description: " Two\n\tlines ", Email: "a@example.com", AutoReply: "no", Repliers: []string{"@example.org"},
		Examples: []string{"true", "1042", "2027-01-04", "null", "a: b # c", "🙂 返金", "one\n  two \nthree"},
		Parameters: json.RawMessage(
			`{"properties":{"z":{"const":9007199254740993},"a":{"enum":[1.10,null,"1",{}]},"1":{}},"required":[]}`),
	})
	before, file := s.action("404"), s.export()
	assert.Equal(t, []string{"404", "billing", "quote"}, ok(s.importYAML("actions: {}", true)).in(t).JSON200.Deleted)
	ok(s.importYAML("\ufeff"+strings.ReplaceAll(file, "\n", "\r\n"), false)).in(t)
	assert.Equal(t, before, s.action("404"))
	assert.Equal(t, file, s.export())

	ok(
		s.importYAML("actions:\n  a: &a {description: A, email: a@example.com, examples: }\n  b: {<<: "+
			"*a, description: B}\n", false)).in(t)
	assert.Equal(t, api.InboxAction{
		Name: "b", Description: "B", Email: "a@example.com", Examples: []string{},
	}, s.action("b"))
}

func TestAWrongFileOfActionsChangesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	before := s.export()
	const good = "actions:\n  good: {description: Good, email: good@example.com}\n"
	var bomb strings.Builder
	bomb.WriteString(good + "  bomb:\n    l0: &l0 " + strings.Repeat("x", 1000) + "\n")
	for i := range 40 {
		fmt.Fprintf(&bomb, "    l%d: &l%[1]d [*l%d, *l%[2]d]\n", i+1, i)
	}
	for file, words := range map[string]string{
		good + "  bad: {description: Bad}":                              `line 3, action \"bad\": email`,
		good + "  bad: {description: Bad, email: a@example.com, to: x}": "to",
		good + "  bad name: {description: Bad, email: a@example.com}":   "letters, digits",
		good + "  good: {}":          "given twice",
		good + "---\n" + good:        "second document",
		good + "\tbad: 1":            "line",
		good + "  loop: &x {a: *x}":  "limits",
		good + "  loop: &x {<<: *x}": "limits",
		"- name: good":               "the one key",
		"":                           "the one key",
		good + "  caf\xe9: {}":       "UTF-8",
		bomb.String():                "limits",
	} {
		refused(s.importYAML(file, true)).with(t, http.StatusBadRequest, words)
	}
	assert.Equal(t, before, s.export())
}

func TestExamplesAreReadAsSpreadsheetsSaveThem(t *testing.T) {
	t.Parallel()
	s := newSite(t, nil)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String("text\taction\r\nDunning, café\tbilling\r\n")
	require.NoError(t, err)
	for _, file := range []string{
		"text,action\n\"Dunning, café\",billing",
		"\ufeffAction;Text;\r\n;;\r\n Billing ;Dunning, café;\r\n\r\n",
		"sep=;\rOur \"best\" examples\r\rid;category;example\r1;billing;Dunning, café\r",
		"text, action\n\"Dunning, café\", \"billing\"\n",
		wide,
	} {
		s.putAction("billing", billing)
		assert.Equal(t, 1, ok(s.importCSV(file)).in(t).JSON200.Added, file)
		assert.Equal(t, []string{"I was charged twice", "Dunning, café"}, s.action("billing").Examples)
	}
	assert.Equal(t, "billing", s.classify("dunning").Action)
	assert.Equal(t, api.InboxExamplesImport{AlreadyKnown: 1}, *ok(s.importCSV(wide)).in(t).JSON200)

	const good = "action,text\nbilling,New\n"
	for file, words := range map[string]string{
		"billing,New":             "header row",
		good + "sales,Price":      "line 3: there is no action",
		good + "billing,One, two": "line 3: it has more cells",
		good + "billing,":         "line 3: it needs both",
		good + "billing,\"Open":   "line 3",
		good + "billing,caf\xe9":  "CSV UTF-8",
	} {
		refused(s.importCSV(file)).with(t, http.StatusBadRequest, words)
	}
	assert.Len(t, s.action("billing").Examples, 2)
}
