// Package schema checks JSON against schemas that callers and owners supply.
// Such a schema is untrusted: it can load nothing, and its check is held to limits on time and size.
package schema

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const (
	location = "mem:///schema.json"
	// maxReported keeps the message for a badly wrong document readable.
	maxReported = 5
	// maxRemembered is the size of the largest schema that is kept compiled.
	maxRemembered = 16 << 10
	// maxRecursion bounds the validator's stack, whose overflow would end the process. At each level of
	// a value it can pass through every subschema, and it checks the deadline only on the way back.
	maxRecursion = 50_000
	// maxParts bounds a step of compiling that is quadratic, and does not check the deadline.
	maxParts = 10_000
)

// Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	mu       sync.Mutex // one check at a time owns the deadline
	deadline *deadline
	compiled *jsonschema.Schema
	deepest  int
}

// recent holds compiled schemas by their text, since an agent sends the same ones at every step.
var recent, _ = lru.New[string, *Schema](512) // fails only for a size below one

// Compile reads a schema of any draft; without $schema it is 2020-12. The error is fit to show to its author.
func Compile(raw []byte) (*Schema, error) {
	if s, known := recent.Get(string(raw)); known {
		return s, nil
	}
	s, err := compile(raw)
	if err == nil && len(raw) <= maxRemembered {
		recent.Add(string(raw), s)
	}
	return s, err
}

func compile(raw []byte) (*Schema, error) {
	document, err := read(raw)
	if err != nil {
		return nil, err
	}
	if document.parts > maxParts {
		return nil, fmt.Errorf("it holds more than %d objects and booleans", maxParts)
	}
	s := &Schema{deadline: &deadline{}, deepest: maxRecursion / max(1, document.parts)}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(s.deadline.compilePattern)
	compiler.RegisterVocabulary(s.deadline.vocabulary())
	compiler.AssertVocabs()
	compiler.AssertFormat()
	if err := compiler.AddResource(location, document.value); err != nil {
		return nil, explain(err)
	}
	err = s.deadline.run(func() (err error) {
		s.compiled, err = compiler.Compile(location)
		return err
	})
	if err != nil {
		return nil, explain(err)
	}
	return s, nil
}

// Validate checks one JSON document. The error names the fields at fault.
func (s *Schema) Validate(raw []byte) error {
	document, err := read(raw)
	if err != nil {
		return err
	}
	if err := checkNames(raw); err != nil {
		return err
	}
	if document.depth > s.deepest {
		return fmt.Errorf("it nests %d deep, and a schema of this size can check only %d", document.depth, s.deepest)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.deadline.run(func() error { return s.compiled.Validate(document.value) }); err != nil {
		return explain(err)
	}
	return nil
}

func explain(err error) error {
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return fmt.Errorf("refers to %s, but schemas are never loaded from elsewhere: put it under $defs", load.URL)
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		err = invalid.Err
	}
	if failed, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return errors.New(strings.Join(faults(failed, nil), "; "))
	}
	return errors.New(strings.ReplaceAll(err.Error(), location, ""))
}

var english = message.NewPrinter(language.English)

// faults appends the innermost errors, which are the ones that name a field.
func faults(err *jsonschema.ValidationError, found []string) []string {
	if _, named := err.ErrorKind.(*kind.PropertyNames); named || len(err.Causes) == 0 {
		text := err.ErrorKind.LocalizedString(english)
		if len(err.InstanceLocation) > 0 {
			text = strings.Join(err.InstanceLocation, ".") + ": " + text
		}
		if letters := []rune(text); len(letters) > 300 { // the reason often follows the value that it quotes
			text = string(letters[:200]) + "…" + string(letters[len(letters)-100:])
		}
		return append(found, text)
	}
	for _, cause := range err.Causes {
		if len(found) < maxReported {
			found = faults(cause, found)
		}
	}
	return found
}
