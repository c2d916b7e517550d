package inboxadmin

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/switchboard/switchboard/impl/platform/yamlfile"
)

// place says where in its file an action stands.
func place(action yamlfile.Entry) string {
	return fmt.Sprintf("line %d, action %.64q", action.Line, action.Key)
}

func readActionFile(text []byte) ([]yamlfile.Entry, error) {
	var file struct {
		Actions yaml.Node `yaml:"actions"`
	}
	err := yamlfile.Decode(text, &file)
	_, wrongType := errors.AsType[*yaml.TypeError](err)
	if wrongType || (err == nil && file.Actions.Kind != yaml.MappingNode) {
		return nil, errors.New("the file must have the one key `actions`, and under it each action's name with its fields")
	}
	if err != nil {
		return nil, err
	}
	return yamlfile.Entries(&file.Actions)
}
