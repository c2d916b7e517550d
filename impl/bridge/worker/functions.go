package worker

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

var (
	acceptedName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	oddCharacter = regexp.MustCompile(`[^a-zA-Z0-9_-]`)
)

// AnyObject is the schema that takes any arguments.
var AnyObject = json.RawMessage(`{"type":"object","properties":{}}`)

// Function is a caller's tool as a CLI takes it. Both CLIs use these field names.
type Function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"inputSchema"`
}

// WithSchemaInDescription adds the schema to the description, for a CLI that would lose some of it. Keywords with a
// long number are then left to the description, since the CLI would show the model other digits.
func (f Function) WithSchemaInDescription() Function {
	f.Description = strings.TrimSpace(f.Description + "\n\nThe arguments must be valid under this JSON Schema: " +
		string(f.Schema))
	f.Schema = json.RawMessage(withoutLongNumbers(gjson.ParseBytes(f.Schema)))
	return f
}

// Names translates between the caller's names for its functions and those that the model sees.
// They differ only where a CLI or its provider would mangle, refuse or drop the caller's.
type Names struct {
	reserved []string
	callers  map[string]string // by the model's name
}

// NewNames knows the functions in the request's tools and history. The reserved names are those that the CLI keeps
// for itself.
func NewNames(request turn.Request, reserved []string) Names {
	n := Names{reserved: reserved, callers: map[string]string{}}
	for _, message := range request.Messages {
		for _, call := range message.Calls {
			n.callers[n.ForModel(call.Name)] = call.Name
		}
	}
	for _, tool := range request.Tools {
		n.callers[n.ForModel(tool.Name)] = tool.Name
	}
	return n
}

// ForModel returns the name that the model sees. It depends on the name alone, so it is the same at every step of a
// conversation.
func (n Names) ForModel(name string) string {
	if acceptedName.MatchString(name) && name != "mcp" && !strings.HasPrefix(name, "mcp__") &&
		!slices.Contains(n.reserved, name) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("fn_%.52s_%x", oddCharacter.ReplaceAllString(name, "_"), sum[:4])
}

// ForCaller returns the name under which the caller gets a call.
func (n Names) ForCaller(name string) string {
	if callers, ok := n.callers[name]; ok {
		return callers
	}
	return name
}

// Known reports whether the model means a function of the caller's, if perhaps in the wrong letter case.
func (n Names) Known(name string) bool {
	for _, callers := range n.callers {
		if strings.EqualFold(callers, name) {
			return true
		}
	}
	return false
}

// Function returns the tool under the model's name for it, with a schema that says it takes an object.
func (n Names) Function(tool turn.Tool) Function {
	f := Function{Name: n.ForModel(tool.Name), Description: tool.Description, Schema: tool.Parameters}
	if f.Name != tool.Name {
		f.Description = strings.TrimSpace(fmt.Sprintf("%s\n\nInstructions may call this function %q.", f.Description,
			tool.Name))
	}
	var keywords map[string]json.RawMessage
	if json.Unmarshal(f.Schema, &keywords) != nil || len(keywords) == 0 {
		f.Schema = AnyObject
	} else if string(keywords["type"]) != `"object"` {
		keywords["type"] = json.RawMessage(`"object"`)
		f.Schema, _ = json.Marshal(keywords)
	}
	return f
}
