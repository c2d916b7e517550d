package inboxadmin

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/platform/yamlfile"
)

func FuzzActionFile(f *testing.F) {
	f.Add("actions:\n  a: &a {description: x, examples: [1, 0x1f, .5, ~, 2027-01-04, !!binary aGk=]}\n  b:\n    <<: " +
		"[*a]\n    email:\n")
	f.Add("actions: &all\n  a: *all\n")
	f.Fuzz(func(t *testing.T, file string) {
		entries, err := readActionFile([]byte(file))
		for i := 0; err == nil && i < len(entries); i++ {
			assert.True(t, json.Valid(entries[i].JSON), "%s", entries[i].JSON)
		}
	})
}

// Any schema or example must come back from an export as it went in.
func FuzzExportThenImport(f *testing.F) {
	f.Add(`{"b":[1.10,9007199254740993123,null,"null","<<"],"a":{"":" x\n"}}`)
	f.Add(`["no","1e3","a\n  b\n\nc","- x: y # z",1E400]`)
	f.Fuzz(func(t *testing.T, value string) {
		decode := func(text string) (decoded any) {
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.UseNumber()
			require.NoError(t, decoder.Decode(&decoded), text)
			return decoded
		}
		if !json.Valid([]byte(value)) || strings.Count(value, "[")+strings.Count(value, "{") > 20 {
			return
		}
		stored, err := json.Marshal([]any{decode(value)}) // as the contract leaves it: UTF-8, and no key twice
		require.NoError(t, err)
		file, err := yamlfile.Encode(yamlfile.FromJSON(gjson.Parse(`{"actions":{"a":` + string(stored) + `}}`)))
		require.NoError(t, err)
		text, err := readText(bytes.NewReader(file.Bytes()))
		require.NoError(t, err)
		entries, err := readActionFile(text)
		require.NoError(t, err, file.String())
		assert.Equal(t, decode(string(stored)), decode(string(entries[0].JSON)), file.String())
	})
}

func FuzzExamples(f *testing.F) {
	f.Add("My export\n\nLabel;Text\r\nbilling;\"a;b\"\r\n;\n", "Say \"when\", twice")
	f.Add("text\taction\n\"a\tb\n", "one\ntwo")
	f.Fuzz(func(t *testing.T, file, text string) {
		examples, _ := readExamples([]byte(file))
		for _, e := range examples {
			assert.True(t, e.action != "" && e.text != "" && e.line > 1, "%+v", e)
		}
		if text = strings.TrimSpace(text); text == "" || !utf8.ValidString(text) || strings.Contains(text, "\r") {
			return
		}
		var written bytes.Buffer
		require.NoError(t, csv.NewWriter(&written).WriteAll([][]string{{"text", "action"}, {text, "billing"}}))
		examples, err := readExamples(written.Bytes())
		require.NoError(t, err)
		assert.Equal(t, []example{{line: 2, action: "billing", text: text}}, examples)
	})
}
