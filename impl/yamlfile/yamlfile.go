// Package yamlfile reads the YAML files that people write: the config, actions and templates.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// Decode reads a file's one document, and leaves into as it is if there is none.
// An unknown key, or a value of the wrong kind, is a *yaml.TypeError.
func Decode(text []byte, into any) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	err := decoder.Decode(into)
	if _, misshapen := errors.AsType[*yaml.TypeError](err); misshapen {
		return err
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%w. The file is not valid YAML: look for a tab, a no-break space or a stray line such as ```", err)
	}
	var more any
	if err := decoder.Decode(&more); more != nil || err != nil && !errors.Is(err, io.EOF) {
		return errors.New("there is a second document after ---, and a file holds only one")
	}
	return nil
}
