package inboxadmin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/switchboard/switchboard/impl/contract"
	"github.com/switchboard/switchboard/impl/yamlfile"
)

// YAML and JSON are turned into each other by hand, because a trip through Go's maps would sort the
// keys of an action's schemas, which set the order of a form's fields.

// maxExpanded bounds what aliases can make of a small file, in bytes of JSON.
const maxExpanded = 16 << 20

// actionEntry is one action of a file.
type actionEntry struct {
	name string
	line int
	json []byte
}

func (e actionEntry) place() string { return fmt.Sprintf("line %d, action %.64q", e.line, e.name) }

func readActionFile(text []byte) ([]actionEntry, error) {
	var file struct {
		Actions yaml.Node `yaml:"actions"`
	}
	err := yamlfile.Decode(text, &file)
	if _, misshapen := errors.AsType[*yaml.TypeError](err); misshapen || err == nil && file.Actions.Kind != yaml.MappingNode {
		return nil, errors.New("the file must have the one key `actions`, and under it each action's name with its fields")
	}
	if err != nil {
		return nil, err
	}
	var out converter
	var entries []actionEntry
	members, err := out.members(&file.Actions, 0)
	for _, member := range members {
		start := out.Len()
		if err := out.write(member.value, 0); err != nil {
			return nil, err
		}
		entries = append(entries, actionEntry{name: member.key.Value, line: member.key.Line, json: out.Bytes()[start:]})
	}
	return entries, err
}

// converter writes YAML as JSON.
type converter struct {
	bytes.Buffer
	merged int
}

func (c *converter) within(node *yaml.Node, depth int) error {
	if depth > contract.MaxDepth || c.Len()+c.merged > maxExpanded {
		return fmt.Errorf("line %d: the limits are %d levels and, with aliases written out, %d MiB", node.Line, contract.MaxDepth, maxExpanded>>20)
	}
	return nil
}

func (c *converter) write(node *yaml.Node, depth int) error {
	if err := c.within(node, depth); err != nil {
		return err
	}
	switch node.Kind {
	case yaml.AliasNode:
		return c.write(node.Alias, depth+1)
	case yaml.MappingNode:
		return c.writeObject(node, depth)
	case yaml.SequenceNode:
		c.WriteByte('[')
		for i, item := range node.Content {
			c.separate(i)
			if err := c.write(item, depth+1); err != nil {
				return err
			}
		}
		return c.WriteByte(']')
	default:
		return c.writeScalar(node)
	}
}

func (c *converter) separate(position int) {
	if position > 0 {
		c.WriteByte(',')
	}
}

func (c *converter) writeObject(node *yaml.Node, depth int) error {
	members, err := c.members(node, depth)
	if err != nil {
		return err
	}
	c.WriteByte('{')
	written := 0
	for _, member := range members {
		if depth == 0 && member.value.ShortTag() == "!!null" {
			continue // a field of an action with nothing after its colon
		}
		c.separate(written)
		written++
		_ = c.writeScalar(textNode(member.key.Value)) // text is always JSON
		c.WriteByte(':')
		if err := c.write(member.value, depth+1); err != nil {
			return err
		}
	}
	return c.WriteByte('}')
}

func (c *converter) writeScalar(node *yaml.Node) error {
	var value any = node.Value
	switch tag := node.ShortTag(); {
	case (tag == "!!int" || tag == "!!float") && json.Valid([]byte(node.Value)):
		value = json.RawMessage(node.Value)
	case tag != "!!str" && tag != "!!timestamp":
		if err := node.Decode(&value); err != nil {
			return err
		}
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("line %d: %.40s cannot be written as JSON", node.Line, node.Value)
	}
	c.Write(encoded)
	return nil
}

type member struct{ key, value *yaml.Node }

// members lists a mapping's own keys, and then those that `<<` brings in.
func (c *converter) members(mapping *yaml.Node, depth int) (all []member, err error) {
	c.merged += len(mapping.Content) + 1
	if err := c.within(mapping, depth); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	var sources []*yaml.Node
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		switch key, value := mapping.Content[i], mapping.Content[i+1]; {
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			sources = append(sources, value.Content...)
		case key.ShortTag() == "!!merge":
			sources = append(sources, value)
		case seen[key.Value]:
			return nil, fmt.Errorf("line %d: %.64q is given twice", key.Line, key.Value)
		default:
			all, seen[key.Value] = append(all, member{key, value}), true
		}
	}
	for _, source := range sources {
		if source.Kind == yaml.AliasNode {
			source = source.Alias
		}
		inherited, err := c.members(source, depth+1)
		if err != nil {
			return nil, err
		}
		for _, m := range inherited {
			if !seen[m.key.Value] {
				all, seen[m.key.Value] = append(all, m), true
			}
		}
	}
	return all, nil
}

func toYAML(value gjson.Result) *yaml.Node {
	switch {
	case value.Type == gjson.String:
		return textNode(value.Str)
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
			node.Content = append(node.Content, textNode(key.Str))
		}
		node.Content = append(node.Content, toYAML(item))
		return true
	})
	return node
}

// textNode quotes what the library would write in a form that reads back otherwise.
func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	if text == "<<" || text != strings.TrimSpace(text) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
