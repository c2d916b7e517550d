package contract

import (
	"bytes"
	"errors"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/switchboard/switchboard/impl/platform/problem"
)

// MaxDepth is how deep a request's JSON may nest.
const MaxDepth = 128

// MaxTokens is how many names, values and brackets a request's JSON may hold. Decoded, an empty object
// takes a hundred times its size, so the limit on bytes alone does not bound the memory.
const MaxTokens = 1_000_000

// decode reads a body into the value that the validator checks, guided by its schema.
//
// The handler's decoder matches names in any letter case and lets a repeated name overwrite or merge with the first,
// so either would let a value past the validator. Both are refused here. What the schema does not describe is
// only walked over, which keeps callers' own schemas and unknown fields cheap.
func decode(body []byte, schema *openapi3.Schema, nullIsAbsent bool) (any, error) {
	d := &decoder{
		// JavaScript clients send half a surrogate pair when they cut a string; that must not fail a request.
		Decoder: jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowInvalidUTF8(true),
			jsontext.AllowDuplicateNames(true)),
		nullIsAbsent: nullIsAbsent,
	}
	value, err := d.value(formsOf(schema))
	if err == nil {
		if _, err = d.ReadToken(); errors.Is(err, io.EOF) {
			return value, nil
		}
		return nil, problem.New(http.StatusBadRequest, "invalid_json", "The body goes on after its JSON ends.")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, problem.New(http.StatusBadRequest, "invalid_json", "The body is not JSON: %.200s, at byte %d.",
			syntax.Err, syntax.ByteOffset)
	}
	return nil, err
}

type decoder struct {
	*jsontext.Decoder
	nullIsAbsent bool
	tokens       int
}

func (d *decoder) token() (jsontext.Token, error) {
	token, err := d.ReadToken()
	if d.StackDepth() > MaxDepth {
		return token, problem.New(http.StatusBadRequest, "json_too_deep",
			"The body's JSON is nested too deeply: the limit is %d levels.", MaxDepth)
	}
	d.tokens++
	if d.tokens > MaxTokens {
		return token, problem.New(http.StatusBadRequest, "json_too_large",
			"The body's JSON has too many parts: the limit is %d names, values and brackets.", MaxTokens)
	}
	return token, err
}

func (d *decoder) value(schemas forms) (any, error) {
	if len(schemas) == 0 {
		return nil, d.skip()
	}
	token, err := d.token()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return d.object(schemas)
	case '[':
		return d.array(schemas)
	case '"':
		return token.String(), nil
	case '0':
		number, err := strconv.ParseFloat(token.String(), 64)
		if err != nil {
			return nil, problem.Invalid("%.200s: the number is too large.", d.field())
		}
		return number, nil
	case 't', 'f':
		return token.Bool(), nil
	default:
		return nil, nil
	}
}

func (d *decoder) skip() error {
	depth := d.StackDepth()
	for {
		if _, err := d.token(); err != nil {
			return err
		}
		if d.StackDepth() == depth {
			return nil
		}
	}
}

func (d *decoder) array(schemas forms) (any, error) {
	items, limit := schemas.items()
	list := []any{}
	for d.PeekKind() != ']' {
		if len(list) > limit { // one too many is all that the validator needs to see
			if err := d.skip(); err != nil {
				return nil, err
			}
			continue
		}
		item, err := d.value(items)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	_, err := d.token()
	return list, err
}

func (d *decoder) object(schemas forms) (any, error) {
	object := map[string]any{}
	var nulls []string
	for d.PeekKind() != '}' {
		token, err := d.token()
		if err != nil {
			return nil, err
		}
		name := token.String()
		member, spelt := schemas.member(name)
		if spelt != name {
			return nil, problem.Invalid("%.200s: write it as %q.", d.field(), spelt)
		}
		if _, repeated := object[name]; repeated && len(member) > 0 {
			return nil, problem.Invalid("%.200s: it is given twice.", d.field())
		}
		if d.nullIsAbsent && d.PeekKind() == 'n' {
			nulls = append(nulls, name)
		}
		if object[name], err = d.value(member); err != nil {
			return nil, err
		}
	}
	for _, name := range nulls {
		delete(object, name)
	}
	_, err := d.token()
	return object, err
}

func (d *decoder) field() string { return fieldName(slices.Collect(d.StackPointer().Tokens())) }

// forms is a schema together with every member of its unions.
type forms []*openapi3.Schema

func formsOf(schema *openapi3.Schema) forms {
	all := forms{schema}
	for _, member := range slices.Concat(schema.OneOf, schema.AnyOf, schema.AllOf) {
		all = append(all, formsOf(member.Value)...)
	}
	return all
}

// items returns the forms of an array's items, and the most items that any form allows.
func (f forms) items() (items forms, limit int) {
	for _, schema := range f {
		if schema.Items != nil {
			items = append(items, formsOf(schema.Items.Value)...)
			if schema.MaxItems == nil {
				limit = math.MaxInt
			} else {
				limit = max(limit, int(*schema.MaxItems))
			}
		}
	}
	return items, limit
}

// member returns the forms of an object's member, and its name as the contract spells it.
func (f forms) member(name string) (member forms, spelt string) {
	for _, schema := range f {
		if property := schema.Properties[name]; property != nil {
			member = append(member, formsOf(property.Value)...)
		}
	}
	if len(member) > 0 {
		return member, name
	}
	for _, schema := range f {
		for known := range schema.Properties {
			if strings.EqualFold(known, name) {
				return nil, known
			}
		}
		if other := schema.AdditionalProperties.Schema; other != nil {
			member = append(member, formsOf(other.Value)...)
		}
	}
	return member, name
}
