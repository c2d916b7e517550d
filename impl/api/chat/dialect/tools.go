package dialect

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/schema"
)

// ToolModes maps OpenAI's words for a tool choice to ours.
var ToolModes = map[string]turn.ToolMode{"auto": turn.ToolsAuto, "none": turn.ToolsNone, "required": turn.ToolsRequired}

// Given returns the JSON, or nil if it is absent or null.
func Given(raw json.RawMessage) json.RawMessage {
	if len(raw) == 0 || string(raw) == "null" {
		return nil
	}
	return raw
}

// Offer adds a function to a request. Its error needs the function's field put in front.
func Offer(request *turn.Request, tool turn.Tool, schemaField string) error {
	if _, taken := request.Tool(tool.Name); taken {
		return problem.Invalid(".name: another tool has this name.")
	}
	if tool.Name == "" {
		return problem.Invalid(".name: it is required.")
	}
	// Only a strict function's schema is ours to judge. Any other goes to the model as it is.
	tool.Parameters = Given(tool.Parameters)
	if tool.Strict && tool.Parameters != nil {
		if err := checkSchema(tool.Parameters); err != nil {
			return At(err, ".%s", schemaField)
		}
	}
	request.Tools = append(request.Tools, tool)
	return nil
}

// HostedTool refuses a tool that the vendor's own service would run. Its error needs the tool's field put in front.
func HostedTool(kind string) error {
	return Unsupported(".type: there is no tool %.60q here. An inference call has only the caller's own functions; "+
		"for the CLI's tools, run an agent job.", kind)
}

// Choose sets the tool choice, once the functions have been offered.
func Choose(request *turn.Request, choice turn.ToolChoice) error {
	request.ToolChoice = choice
	_, offered := request.Tool(choice.Name)
	impossible := len(request.Tools) == 0 || choice.Name != "" && !offered
	if choice.Mode == turn.ToolsRequired && impossible {
		return problem.Invalid("tool_choice: it requires a function that is not among the tools.")
	}
	return nil
}

// Narrow leaves only the named functions on offer.
func Narrow(request *turn.Request, names []string) {
	request.Tools = slices.DeleteFunc(request.Tools, func(tool turn.Tool) bool { return !slices.Contains(names, tool.Name) })
}

// Format checks the shape that a caller asks for, whose Kind may be "text". Its error needs the schema's field put in front.
func Format(wanted turn.Format) (turn.Format, error) {
	switch wanted.Kind {
	case turn.FormatJSONObject:
		return turn.Format{Kind: turn.FormatJSONObject}, nil
	case turn.FormatJSONSchema:
		if Given(wanted.Schema) == nil {
			return turn.Format{}, problem.Invalid(": it is required. For any JSON, use the type json_object.")
		}
		return wanted, checkSchema(wanted.Schema)
	default:
		return turn.Format{}, nil
	}
}

func checkSchema(raw json.RawMessage) error {
	if _, err := schema.Compile(raw); err != nil {
		return problem.New(http.StatusBadRequest, "invalid_schema", ": %s.", err)
	}
	return nil
}

// Stops leaves out the empty string, which would stop an answer before it began.
func Stops(list []string) []string {
	return slices.DeleteFunc(list, func(text string) bool { return text == "" })
}
