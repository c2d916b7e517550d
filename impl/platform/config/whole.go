package config

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/switchboard/switchboard/impl/platform/yamlfile"
)

// checkWholeNumbers refuses a fraction for a key that takes a whole number. The YAML library would drop the fraction, and
// so turn 0.5 into the 0 that often means no limit. It does refuse text for such a key, so the document, which must have been
// decoded without complaint, is decoded once more with its fractions as text.
func checkWholeNumbers(text []byte, of reflect.Type) error {
	var document yaml.Node
	if err := yamlfile.Decode(text, &document); err != nil {
		return err
	}
	quoteFractions(&document)
	refusal, ok := errors.AsType[*yaml.TypeError](document.Decode(reflect.New(of).Interface()))
	if !ok {
		return nil
	}
	refusal.Errors = slices.DeleteFunc(refusal.Errors, func(complaint string) bool { return !strings.Contains(complaint, " into int") })
	if len(refusal.Errors) == 0 {
		return nil
	}
	return refusal
}

func quoteFractions(node *yaml.Node) {
	var number float64
	if node.Kind == yaml.ScalarNode && node.ShortTag() == "!!float" && node.Decode(&number) == nil && number != math.Trunc(number) {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		quoteFractions(child)
	}
}
