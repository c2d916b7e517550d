// Package yamlfile reads and writes the YAML files that people write: the config, actions and templates.
package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"
)

const quoteBraces = "put quotes around a value that starts with {{"

var (
	bareBraces = regexp.MustCompile(`(?m)^[^#"'\n]*: +\{\{`)
	// unlikeYAML finds where JSON is not YAML: an escaped pair of surrogates, and the controls that need no escape.
	unlikeYAML = regexp.MustCompile(`(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|[\x{7f}-\x{9f}]`)
)

func escapeForYAML(found []byte) []byte {
	var character string
	_ = json.Unmarshal(fmt.Appendf(nil, `"%s"`, found), &character) // it comes from a valid string
	return fmt.Appendf(nil, `\U%08x`, []rune(character)[0])
}

// Decode reads a file's one document, and leaves into as it is if there is none.
// An unknown key, or a value of the wrong kind, is a *yaml.TypeError.
func Decode(text []byte, into any) error {
	if json.Valid(text) {
		text = unlikeYAML.ReplaceAllFunc(text, escapeForYAML)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(into)
	if _, misshapen := errors.AsType[*yaml.TypeError](err); misshapen {
		return err
	}
	if err != nil && !errors.Is(err, io.EOF) {
		if bareBraces.Match(text) {
			return fmt.Errorf("%w. The file is not valid YAML: %s", err, quoteBraces)
		}
		return fmt.Errorf(
			"%w. The file is not valid YAML: look for a tab, a no-break space or a stray line such as ```", err)
	}
	var more any
	if err := decoder.Decode(&more); more != nil || err != nil && !errors.Is(err, io.EOF) {
		return errors.New("there is a second document after ---, and a file holds only one")
	}
	return nil
}
