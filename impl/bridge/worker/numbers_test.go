package worker_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

func TestOnlyNumbersThatAFloatWouldChangeAreQuoted(t *testing.T) {
	t.Parallel()
	const exact = `[0,-0.0,0.1,1.50,1e21,9007199254740992,1850000000000000000,"\"9007199254740993"]`
	for document, want := range map[string]string{
		exact:                                    exact,
		`{"a":[9007199254740993,2]}`:             `{"a":["9007199254740993",2]}`,
		`[-0.12345678901234567891,1e999,1e-999]`: `["-0.12345678901234567891","1e999","1e-999"]`,
	} {
		assert.Equal(t, want, string(worker.QuoteLongNumbers(json.RawMessage(document))))
	}
}

func TestKeywordsWithLongNumbersAreLeftToTheDescription(t *testing.T) {
	t.Parallel()
	const schema = `{"anyOf":[{"type":"integer","minimum":1,"maximum":9223372036854775807},{"enum":[9007199254740993]}]}`
	got := worker.Function{Schema: json.RawMessage(schema)}.WithSchemaInDescription()
	assert.JSONEq(t, `{"anyOf":[{"type":"integer","minimum":1},{}]}`, string(got.Schema))
	assert.Contains(t, got.Description, schema)
}
