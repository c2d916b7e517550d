package yamlfile

import (
	"bytes"
	"math"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
)

// Encode writes a file.
func Encode(document any) (*bytes.Buffer, error) {
	var file bytes.Buffer
	encoder := yaml.NewEncoder(&file)
	encoder.SetIndent(2)
	return &file, encoder.Encode(document)
}

// FromJSON converts a value so that it reads back the same.
func FromJSON(value gjson.Result) *yaml.Node {
	switch {
	case value.Type == gjson.String:
		return Text(value.Str)
	case value.Type == gjson.Number && math.IsInf(value.Num, 0): // untagged, it would be read back as text
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!float", Value: value.Raw}
	case value.Type != gjson.JSON:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value.Raw}
	}
	node := &yaml.Node{Kind: yaml.SequenceNode}
	if value.IsObject() {
		node.Kind = yaml.MappingNode
	}
	value.ForEach(func(key, item gjson.Result) bool {
		if node.Kind == yaml.MappingNode {
			node.Content = append(node.Content, Text(key.Str))
		}
		node.Content = append(node.Content, FromJSON(item))
		return true
	})
	return node
}

// Text quotes what the library would write in a form that reads back otherwise.
func Text(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if text == "<<" || text != strings.TrimSpace(text) || strings.ContainsAny(text, "\u0085\u2028\u2029") {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
