package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	maxDepth = 128
	// maxDigits bounds a number's length and its exponent. It is past what a float64 holds. The validator
	// does exact arithmetic, on which 1e999999 costs a megabyte, and a larger exponent makes it panic.
	maxDigits = 400
)

// document is a schema, or a value to check.
type document struct {
	value any
	depth int
	// parts counts the objects and booleans, each of which can be a subschema.
	parts int
}

func read(raw []byte) (d document, err error) {
	d.value, err = jsonschema.UnmarshalJSON(bytes.NewReader(raw))
	if err != nil {
		return d, fmt.Errorf("not JSON: %w", err)
	}
	err = d.measure(d.value, 0)
	return d, err
}

func (d *document) measure(value any, depth int) error {
	d.depth = max(d.depth, depth)
	if depth > maxDepth {
		return fmt.Errorf("it nests more than %d deep", maxDepth)
	}
	var children []any
	switch value := value.(type) {
	case json.Number:
		return checkNumber(string(value))
	case bool:
		d.parts++
	case []any:
		children = value
	case map[string]any:
		d.parts++
		children = slices.Collect(maps.Values(value))
	}
	for _, child := range children {
		if err := d.measure(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// checkNames refuses a name that an object has twice. The validator sees only its last value, and another reader may
// take the first.
func checkNames(raw []byte) error {
	err := jsontext.NewDecoder(bytes.NewBuffer(raw), jsontext.AllowInvalidUTF8(true)).SkipValue()
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return fmt.Errorf("%.200s: it is given twice", strings.Join(slices.Collect(fault.JSONPointer.Tokens()), "."))
	}
	return err
}

func checkNumber(number string) error {
	exponent := 0
	if at := strings.IndexAny(number, "eE"); at >= 0 {
		exponent, _ = strconv.Atoi(number[at+1:]) // out of range, it gives the nearest int
	}
	if len(number) > maxDigits || exponent > maxDigits || exponent < -maxDigits {
		return fmt.Errorf("the number %.20s has more than %d digits", number, maxDigits)
	}
	return nil
}
