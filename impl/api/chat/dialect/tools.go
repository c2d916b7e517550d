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

// Offer adds a function to the request. Its error needs the function's field put in front.
func (d *Decoded) Offer(tool turn.Tool, schemaField string) error {
	index, taken := d.offered[tool.Name]
	if taken && !d.mayReplace {
		return problem.Invalid(".name: another tool has this name.")
	}
	if tool.Name == "" {
		return problem.Invalid(".name: it is required.")
	}
	if !taken && len(d.Request.Tools) == turn.MaxTools {
		return problem.Invalid(": the limit is %d tools.", turn.MaxTools)
	}
	// Only a strict function's schema is ours to judge. Any other goes to the model as it is.
	tool.Parameters = Given(tool.Parameters)
	if tool.Strict && tool.Parameters != nil {
		if err := checkSchema(tool.Parameters); err != nil {
			return At(err, ".%s", schemaField)
		}
	}
	if taken {
		d.Request.Tools[index] = tool
		return nil
	}
	if d.offered == nil {
		d.offered = map[string]int{}
	}
	d.offered[tool.Name] = len(d.Request.Tools)
	d.Request.Tools = append(d.Request.Tools, tool)
	return nil
}

// AllowReplacing ends the request's own list of tools. One that the conversation brings may then replace its namesake.
func (d *Decoded) AllowReplacing() { d.mayReplace = true }

// HostedTool refuses a tool that the vendor's own service would run, and that the request cannot do without.
func HostedTool(field, kind string) error {
	return Unsupported("%s: there is no tool %.60q here. An inference call has only the caller's own functions and "+
		"web search; for the CLI's other tools, run an agent job.", field, kind)
}

// OfferSearch lets the model search the web. The name is the one under which a worker that cannot is said to ignore it.
func (d *Decoded) OfferSearch(name string, search turn.Search) {
	option := turn.OptionLiveSearch
	if search == turn.SearchCached {
		option = turn.OptionCachedSearch
	}
	d.Request.Search = search
	d.NoteOption(name, true, option)
}

// DropFilteredSearch is for a web search that is held to some domains, which neither CLI can promise. If it is the
// request's only tool it is refused, since the caller would take the model's own words for what the search had found.
func (d *Decoded) DropFilteredSearch(name string, isOnlyTool bool) error {
	if isOnlyTool {
		return Unsupported(": a web search cannot be held to some domains here. Search without them.")
	}
	d.Drop(name)
	return nil
}

// Choose sets the tool choice, once the functions have been offered.
func Choose(request *turn.Request, choice turn.ToolChoice) error {
	if choice.Mode == turn.ToolsRequired && choice.Name == "" && len(request.Tools) == 0 && request.Search != "" {
		request.MustSearch = true
		return nil
	}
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
