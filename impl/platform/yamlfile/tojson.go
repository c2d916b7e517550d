package yamlfile

import (
	"bytes"
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// YAML and JSON are turned into each other by hand, because a trip through Go's maps would sort the
// keys of a schema, which set the order of a form's fields, and would rewrite dates.

const (
	maxDepth = 128
	// maxExpanded bounds what aliases can make of a small file, in bytes of JSON.
	maxExpanded = 16 << 20
)

// ToJSON converts a value.
func ToJSON(node *yaml.Node) ([]byte, error) {
	var out converter
	err := out.write(node, 0)
	return out.Bytes(), err
}

// Entry is one key of a mapping.
type Entry struct {
	Key  string
	Line int
	JSON []byte
}

// Entries converts each value of a mapping, under one limit for them all.
func Entries(mapping *yaml.Node) (entries []Entry, err error) {
	var out converter
	members, err := out.members(mapping, 0)
	for _, member := range members {
		start := out.Len()
		if err := out.write(member.value, 0); err != nil {
			return nil, err
		}
		entries = append(entries, Entry{Key: member.key.Value, Line: member.key.Line, JSON: out.Bytes()[start:]})
	}
	return entries, err
}

// converter writes YAML as JSON.
type converter struct {
	bytes.Buffer
	merged int
}

func (c *converter) within(node *yaml.Node, depth int) error {
	if depth > maxDepth || c.Len()+c.merged > maxExpanded {
		return fmt.Errorf("line %d: the limits are %d levels and, with aliases written out, %d MiB", node.Line,
			maxDepth, maxExpanded>>20)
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
			continue // a field with nothing after its colon
		}
		c.separate(written)
		written++
		_ = c.writeScalar(Text(member.key.Value)) // text is always JSON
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
		case key.Kind == yaml.MappingNode:
			return nil, fmt.Errorf("line %d: %s", key.Line, quoteBraces)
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
