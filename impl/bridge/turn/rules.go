package turn

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/platform/schema"
)

// ForModel returns the request as the model should see it. No CLI takes a tool choice, or can be trusted with every
// schema, so those become a narrower list of tools and an instruction. Filter checks that the answer obeys them.
func (r Request) ForModel() Request {
	switch {
	case r.ToolChoice.Mode == ToolsNone:
		r.Tools, r.Search = nil, ""
	case r.ToolChoice.Name != "":
		r.Tools = slices.DeleteFunc(slices.Clone(r.Tools), func(tool Tool) bool { return tool.Name != r.ToolChoice.Name })
	}
	r.System = slices.Clone(r.System)
	if r.mustCall() {
		r.System = append(r.System, "You must answer by calling one of the functions that you are offered.")
	}
	if r.MustSearch {
		r.System = append(r.System, "Search the web before you answer.")
	}
	if r.SerialCalls && len(r.Tools) > 0 {
		r.System = append(r.System, "Call at most one function in each answer.")
	}
	if r.Format.Kind != FormatText {
		r.System = append(r.System, r.Format.instruction())
	}
	return r
}

func (r Request) mustCall() bool { return r.ToolChoice.Mode == ToolsRequired && len(r.Tools) > 0 }

// Tool returns the function of that name.
func (r Request) Tool(name string) (Tool, bool) {
	for _, tool := range r.Tools {
		if tool.Name == name {
			return tool, true
		}
	}
	return Tool{}, false
}

func (f Format) instruction() string {
	if f.Kind == FormatJSONObject || len(f.Schema) == 0 {
		return "Write your answer as one JSON object and nothing else, with no Markdown fence."
	}
	text := "Write your answer as one JSON value and nothing else, with no Markdown fence. " +
		"It must be valid under this JSON Schema:\n" + string(f.Schema)
	if about := strings.Trim(f.Name+": "+f.Description, ": "); about != "" {
		text += "\nThe value is: " + about
	}
	return text
}

// checkText says what is wrong with the text of an answer that has no calls.
func (r Request) checkText(text string) error {
	switch {
	case r.mustCall():
		return errors.New("a function call was required, and none was made")
	case r.Format.Kind == FormatText:
		return nil
	case r.Format.Kind == FormatJSONObject || len(r.Format.Schema) == 0:
		if !IsObject(text) {
			return errors.New("the text is not one JSON object")
		}
	default:
		if err := validate(r.Format.Schema, text); err != nil {
			return fmt.Errorf("the text does not fit the JSON Schema: %w", err)
		}
	}
	return nil
}

// mustCheck reports whether a call to that name must be checked before the caller sees it.
// Where the model is free to choose, a mistaken name passes: editors put such calls right themselves.
func (r Request) mustCheck(name string) bool {
	if tool, offered := r.Tool(name); offered {
		return tool.Strict
	}
	return len(r.Tools) == 0 || r.mustCall()
}

// checkCall says what is wrong with a call.
func (r Request) checkCall(call Call) error {
	tool, offered := r.Tool(call.Name)
	switch {
	case !r.mustCheck(call.Name):
		return nil
	case !offered:
		return fmt.Errorf("the function %.100q is not on offer", call.Name)
	case !IsObject(call.Arguments):
		return fmt.Errorf("the arguments of %s are not one JSON object", call.Name)
	case len(tool.Parameters) > 0:
		if err := validate(tool.Parameters, call.Arguments); err != nil {
			return fmt.Errorf("the arguments of %s do not fit its schema: %w", call.Name, err)
		}
	}
	return nil
}

func validate(raw json.RawMessage, document string) error {
	compiled, err := schema.Compile(raw)
	if err != nil {
		return fmt.Errorf("the schema itself is unusable: %w", err)
	}
	return compiled.Validate([]byte(document))
}

// IsObject reports whether text is one JSON object.
func IsObject(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, whitespace), "{") && json.Valid([]byte(text))
}

// AsObject returns a call's arguments as a JSON object. Arguments that are not one are wrapped in one.
func AsObject(arguments string) json.RawMessage {
	switch {
	case IsObject(arguments):
		return json.RawMessage(arguments)
	case strings.TrimSpace(arguments) == "":
		return json.RawMessage("{}")
	default:
		wrapped, _ := json.Marshal(map[string]string{"invalid_json": arguments})
		return wrapped
	}
}

// Repair returns the request that shows the model its faulty answer and asks for another.
func (r Request) Repair(faulty Answer, violation error) Request {
	r.Messages = append(slices.Clone(r.Messages), faulty.Message())
	for _, call := range faulty.Calls {
		r.Messages = append(r.Messages, Message{
			Role: RoleTool, CallID: call.ID, Parts: []Part{{Text: "The call was not run."}},
		})
	}
	complaint := fmt.Sprintf(
		"Your answer was not accepted: %v. Give the whole answer again, corrected, and do not mention the mistake.",
		violation)
	r.Messages = append(r.Messages, Message{Role: RoleUser, Parts: []Part{{Text: complaint}}})
	return r
}
