package contract_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

// See encode.
const loneSurrogate, notUTF8 = "\ue000", "\ue001"

var (
	// likelyWords have a meaning somewhere that the contract types as any string.
	likelyWords = strings.Fields(
		`default bridge/default billing fix text function image image_url input_text input_image output_text
		message function_call function_call_output reasoning tool_use tool_result thinking enabled base64 allowed_tools a@example.com 1 {}`)
	awkwardStrings = []string{
		"", " ", "\x00", "a\x00b", "a\r\nBcc: b", "雪🙂\u202e", loneSurrogate, notUTF8, `'"<&>%_\`, `" OR * NEAR(`,
		"../..", "~", "{{input.task}}", "{{steps.",
		"-1", "999999999999999999", "null", "owner", "00000000-0000-0000-0000-000000000000",
		"FFFFFFFF-FFFF-4FFF-BFFF-FFFFFFFFFFFF",
		"0000-01-01T00:00:00Z", "9999-12-31T23:59:59-23:59", "2026-02-30T00:00:00Z", "data:image/png;base64,AAAA",
		strings.Repeat("long ", 2000),
	}
	awkwardNumbers = []json.Number{
		"0", "1", "-1", "2", "0.5", "1.0", "1e2", "2147483648", "9223372036854775807", "9223372036854775808", "1e300",
		"1e999",
	}
	wrongTypes = []any{nil, true, json.Number("7"), "seven", []any{}, []any{nil}, object{}, object{"": nil}}
)

// generator changes values in ways that their schema allows, and in ways that it does not.
type generator struct {
	*rand.Rand
	// endpoint is the only URL that a request ever carries.
	endpoint string
}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g generator) varyRequest(r request) request {
	r.parameters = maps.Clone(r.parameters)
	declared := r.declaredParameters()
	for range pick(g, 1, 1, 2, 3) {
		switch {
		case r.mediaType == "" || len(declared) > 0 && g.oneIn(4):
			parameter := pick(g, declared...).Value
			r.parameters[parameter.Name] = g.vary(parameter.Schema.Value, r.parameters[parameter.Name])
		case r.mediaType == jsonType:
			r.body = g.vary(r.bodySchema(), r.body)
		default:
			text := r.body.(string)
			at := g.IntN(len(text) + 1)
			r.body = text[:at] + plain(pick(g, awkwardStrings...)) + pick(g, text[at:], text[at:], text, "")
		}
	}
	if call, _ := r.body.(object); r.route.Operation.OperationID == "callA2A" {
		if params, ok := call["params"].(object); ok {
			params["configuration"] = object{"returnImmediately": true} // or it would wait for a person
		}
	}
	return r
}

// vary returns a copy of a value with one place in it changed.
func (g generator) vary(schema *openapi3.Schema, value any) any {
	if forms := slices.Concat(schema.OneOf, schema.AnyOf); len(forms) > 0 {
		form := pick(g, forms...).Value
		return g.vary(form, g.sample(form, 0))
	}
	if g.oneIn(14) {
		return pick(g, wrongTypes...)
	}
	if value == nil {
		if value = g.sample(schema, 0); g.oneIn(2) {
			return value
		}
	}
	switch value := value.(type) {
	case object:
		return g.varyObject(schema, maps.Clone(value))
	case []any:
		return g.varyArray(schema, slices.Clone(value))
	case bool:
		return !value
	case string:
		return g.varyString(schema, value)
	default:
		return g.varyNumber(schema)
	}
}

func (g generator) varyObject(schema *openapi3.Schema, value object) any {
	names := slices.Concat(slices.Sorted(maps.Keys(schema.Properties)), slices.Sorted(maps.Keys(value)))
	if len(names) == 0 || len(schema.Properties) == 0 && g.oneIn(4) {
		return g.awkwardObject()
	}
	switch name := pick(g, names...); g.IntN(16) {
	case 0:
		delete(value, name)
	case 1:
		value[pick(g, strings.ToUpper(name), pick(g, awkwardStrings...))] = value[name]
	default:
		value[name] = g.vary(orAny(schema.Properties[name]), value[name])
	}
	return value
}

// awkwardObject is for JSON of the caller's own, which is often a schema.
func (g generator) awkwardObject() any {
	return pick[any](g,
		object{"type": "object", "required": []any{"a"}}, object{"type": "text"}, object{"pattern": "("}, object{
			"properties": object{"a": false},
		},
		object{"$ref": "#"}, object{"$ref": g.endpoint}, object{"$schema": g.endpoint}, object{
			"$id": g.endpoint, "$dynamicRef": "other#a",
		},
		object{"\x00": "\x00" + loneSurrogate + notUTF8}, object{"minimum": json.Number("1e99999999")},
		json.RawMessage(strings.Repeat(`{"not":`, 100)+"{}"+strings.Repeat("}", 100)),
	)
}

func (g generator) varyArray(schema *openapi3.Schema, value []any) any {
	item := orAny(schema.Items)
	switch choice := g.IntN(10); {
	case len(value) == 0 || choice < 2:
		return append(value, g.sample(item, 0))
	case choice == 2:
		return []any{}
	case choice == 3:
		return append(value, value...)
	case choice == 4 && schema.MaxItems != nil:
		return slices.Repeat(value[:1], int(*schema.MaxItems)+g.IntN(2))
	}
	i := g.IntN(len(value))
	value[i] = g.vary(item, value[i])
	return value
}

func (g generator) varyString(schema *openapi3.Schema, value string) any {
	switch choice := g.IntN(10); {
	case choice < 2 || choice < 7 && schema.Enum != nil:
		return g.sample(schema, 0)
	case choice == 2:
		return pick(g, strings.ToUpper(value), value+" ", g.endpoint)
	case choice < 5 && schema.MaxLength != nil:
		return strings.Repeat(pick(g, "a", "🙂"), int(*schema.MaxLength)+g.IntN(2))
	}
	return pick(g, awkwardStrings...)
}

func (g generator) varyNumber(schema *openapi3.Schema) any {
	if bound := pick(g, schema.Min, schema.Max); bound != nil && g.oneIn(2) {
		return *bound + pick(g, -1.0, 0, 0, 1)
	}
	return pick(g, awkwardNumbers...)
}

// sample makes a value that fits a schema.
func (g generator) sample(schema *openapi3.Schema, depth int) any {
	switch forms := slices.Concat(schema.OneOf, schema.AnyOf); {
	case len(forms) > 0:
		return g.sample(pick(g, forms...).Value, depth)
	case schema.Enum != nil:
		return pick(g, schema.Enum...)
	case schema.Type.Includes("object"):
		value := object{}
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			if slices.Contains(schema.Required, name) || depth < 4 && g.oneIn(2) {
				value[name] = g.sample(schema.Properties[name].Value, depth+1)
			}
		}
		return value
	case schema.Type.Includes("array"):
		return []any{g.sample(schema.Items.Value, depth+1)}
	case schema.Type.Includes("boolean"):
		return g.oneIn(2)
	case schema.Type.Includes("integer"), schema.Type.Includes("number"):
		return json.Number("1")
	case schema.Format == "uuid":
		return "6f1c2a52-7f0e-4a53-9d0b-3f5f1e8c2b10"
	case schema.Format == "date-time":
		return "2026-01-01T00:00:00+01:00"
	}
	return pick(g, likelyWords...)
}

func orAny(schema *openapi3.SchemaRef) *openapi3.Schema {
	if schema == nil {
		return &openapi3.Schema{}
	}
	return schema.Value
}
