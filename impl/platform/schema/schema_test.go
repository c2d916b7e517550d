package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/impl/platform/schema"
)

func nested(depth int) string { return strings.Repeat("[", depth) + "0" + strings.Repeat("]", depth) }

func TestValidate(t *testing.T) {
	t.Parallel()
	const tree = `{"$schema":"http://json-schema.org/draft-07/schema#","$ref":"#/definitions/n",
		"definitions":{"n":{"type":"object","properties":{"kids":{"type":"array","items":{"$ref":"#/definitions/n"}}}}}}`
	for _, c := range []struct{ name, schema, good, bad, fault string }{
		{"lookahead", `{"pattern":"^(?!tmp)[a-z]+$"}`, `"oak"`, `"tmpx"`, "does not match"},
		{"unicode class", `{"pattern":"^\\p{L}+$"}`, `"雪"`, `"1"`, "does not match"},
		{"needless escape", `{"pattern":"^a\\-\\_b$"}`, `"a-_b"`, `"ab"`, "does not match"},
		{"format", `{"properties":{"to":{"format":"email"}}}`, `{"to":"a@example.com"}`, `{"to":"a"}`, "to: "},
		{"recursion", tree, `{"kids":[{"kids":[]}]}`, `{"kids":[{"kids":[4]}]}`, "kids.0.kids.0: got number"},
		{"missing field", `{"required":["sku"]}`, `{"sku":1}`, `{}`, "missing property 'sku'"},
		{"large integer", `{"maximum":9007199254740992}`, `9007199254740992`, `9007199254740993`, "maximum"},
		{"long text", `{"pattern":"^(ab|c)*$"}`, `"` + strings.Repeat("c", 50_000) + `"`, `"a"`, "does not match"},
		{"vast number", `{"minimum":1}`, `1e400`, `1e99999999`, "more than 400 digits"},
		{"tiny number", `{"multipleOf":1e-400}`, `1e-400`, `1E-99999999999999999999`, "more than 400 digits"},
		{"long number", `{"minimum":1}`, strings.Repeat("7", 400), strings.Repeat("7", 401), "more than 400 digits"},
		{"deep value", `{"items":{"$ref":"#"}}`, nested(128), nested(129), "more than 128 deep"},
		{
			"deep value for a large schema",
			`{"items":{"$ref":"#"},"examples":[` + strings.Repeat("true,", 497) + `true]}`, nested(100), nested(101),
			"can check only 100",
		},
		{"repeated name", `{}`, `{"a":{"n":1},"b":{"n":1}}`, `{"a":{"n":"x","\u006e":1}}`, "a.n: it is given twice"},
		{"trailing text", `{}`, `{}`, `{} and more`, "not JSON"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			compiled, err := schema.Compile([]byte(c.schema))
			require.NoError(t, err)
			require.NoError(t, compiled.Validate([]byte(c.good)))
			require.ErrorContains(t, compiled.Validate([]byte(c.bad)), c.fault)
		})
	}
}

func TestCompileRefuses(t *testing.T) {
	t.Parallel()
	for raw, fault := range map[string]string{
		`{"$ref":"http://127.0.0.1:1/s.json"}`:                                         "never loaded",
		`{"$ref":"file:///s.json"}`:                                                    "never loaded",
		`{"$ref":"#/$defs/absent"}`:                                                    "$defs/absent",
		`{"$schema":"file:///s.json"}`:                                                 "never loaded",
		`{"multipleOf":1e99999999}`:                                                    "400 digits",
		`{"allOf":[` + strings.Repeat("true,", 9999) + `true]}`:                        "more than 10000 objects",
		`{"pattern":"` + strings.Repeat("(", 3000) + strings.Repeat(")*", 3000) + `"}`: "250 groups",
		`{"type":"text"}`:                                                              "type: ",
		`{"pattern":"("}`:                                                              "pattern",
	} {
		_, err := schema.Compile([]byte(raw))
		require.ErrorContains(t, err, fault, "%.80s", raw)
	}
}

func TestRunawaySchemasAreStopped(t *testing.T) {
	t.Parallel()
	var tower strings.Builder
	for level := range 60 {
		fmt.Fprintf(&tower, `"d%d":{"allOf":[{"$ref":"#/$defs/d%[2]d"},{"$ref":"#/$defs/d%[2]d"}]},`, level, level+1)
	}
	for _, raw := range []string{
		`{"$ref":"#/$defs/d0","$defs":{` + tower.String() + `"d60":{"type":"string"}}}`,
		`{"pattern":"^(a|a?)+(?=b)\\1$"}`,
	} {
		compiled, err := schema.Compile([]byte(raw))
		require.NoError(t, err)
		require.EqualError(t, compiled.Validate([]byte(`"`+strings.Repeat("a", 80)+`"`)), schema.ErrTooSlow.Error())
	}
}
