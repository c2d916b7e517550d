package responses

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// The CLIs take only a flat list of functions, so every tool that the caller runs is offered as one. This file turns
// tools into functions, and calls of those back into what the caller declared.

// The values of turn.Tool.Kind, which are also the types of these tools.
const (
	// kindCustom takes free text in place of JSON arguments.
	kindCustom = "custom"
	// kindToolSearch finds further tools. It has no name of its own, so this is also its function's name.
	kindToolSearch = "tool_search"
)

// byClient marks a search for tools that the caller runs, and not the vendor.
const byClient = "client"

// namespacePrefix begins the flat names in a namespace. The namespace "functions" is where plain functions are.
func namespacePrefix(namespace string) string {
	if namespace == "" || namespace == "functions" {
		return ""
	}
	return strings.TrimRight(namespace, "_") + "__"
}

func flatName(namespace, name string) string {
	if name == "" {
		return ""
	}
	return namespacePrefix(namespace) + name
}

// declaredName is the reverse of flatName.
func declaredName(tool turn.Tool) string {
	return strings.TrimPrefix(tool.Name, namespacePrefix(tool.Namespace))
}

// flatNames lists the names under which tools are offered.
func flatNames(tools []api.ResponseTool) (names []string) {
	for _, tool := range tools {
		if tool.Type != "namespace" {
			names = append(names, cmp.Or(tool.Name, tool.Type))
		}
		for _, member := range tool.Tools {
			names = append(names, flatName(tool.Name, member.Name))
		}
	}
	return names
}

// customSchema wraps a custom tool's text in the one argument "input".
var customSchema = json.RawMessage(`{"type":"object","required":["input"],"properties":{"input":{"type":"string",` +
	`"description":"The tool's whole input, as free text."}}}`)

type customInput struct {
	Input *string `json:"input"`
}

func customArguments(input string) string {
	arguments, _ := json.Marshal(customInput{&input}) // a string always encodes
	return string(arguments)
}

// inputOf is the reverse of customArguments. Arguments of any other shape are passed on for the tool to judge.
func inputOf(arguments string) string {
	var wrapped customInput
	if json.Unmarshal([]byte(arguments), &wrapped) != nil || wrapped.Input == nil {
		return arguments
	}
	return *wrapped.Input
}

func (d *decoder) tools(tools []api.ResponseTool) error {
	for i, tool := range tools {
		if err := d.tool(tool, "", len(tools) == 1); err != nil {
			return dialect.At(err, "tools[%d]", i)
		}
	}
	d.AllowReplacing()
	return nil
}

// addTools offers the tools that an item brings, in place of any with the same names. Its error needs their field put
// in front.
func (d *decoder) addTools(tools []api.ResponseTool) error {
	for _, name := range flatNames(tools) {
		d.deferred.Found(name)
	}
	for i, tool := range tools {
		if err := d.tool(tool, "", false); err != nil {
			return dialect.At(err, "[%d]", i)
		}
	}
	return nil
}

// tool's error needs the tool's field put in front.
func (d *decoder) tool(tool api.ResponseTool, namespace string, isOnly bool) error {
	name := "tools." + tool.Type
	switch {
	case tool.Type == "function", tool.Type == kindCustom:
		return d.offer(tool, namespace)
	case tool.Type == "namespace" && namespace == "":
		return d.namespace(tool)
	case tool.Type == kindToolSearch && tool.Execution == byClient && d.streaming: // see Writer.closeToolSearch
		tool.Name = kindToolSearch
		return d.offer(tool, "")
	case !isWebSearch(tool.Type):
		d.deferred.ShowAll = d.deferred.ShowAll || tool.Type == kindToolSearch
		d.Drop(name)
	case len(tool.Filters.AllowedDomains)+len(tool.Filters.BlockedDomains) > 0:
		return d.DropFilteredSearch(name, isOnly)
	case tool.ExternalWebAccess != nil && !*tool.ExternalWebAccess:
		d.OfferSearch(name, turn.SearchCached)
	default:
		d.OfferSearch(name, turn.SearchLive)
	}
	return nil
}

func isWebSearch(kind string) bool { return strings.HasPrefix(kind, "web_search") }

// namespace offers a group of tools. What is said of the group goes with its first tool, since it may be long.
func (d *decoder) namespace(group api.ResponseTool) error {
	for i, member := range group.Tools {
		if i == 0 && group.Description != "" {
			member.Description += "\n\nOf all functions in " + group.Name + ": " + group.Description
		}
		if err := d.tool(member, cmp.Or(group.Name, "functions"), false); err != nil {
			return dialect.At(err, ".tools[%d]", i)
		}
	}
	return nil
}

func (d *decoder) offer(tool api.ResponseTool, namespace string) error {
	function := turn.Tool{
		Name: flatName(namespace, tool.Name), Description: tool.Description, Parameters: tool.Parameters,
		Strict: tool.Strict, Namespace: namespace,
	}
	if tool.Type != "function" {
		function.Kind = tool.Type
	}
	if tool.Type == kindCustom {
		function.Parameters = customSchema
		function.Description += "\n\nWhatever is said above, give this tool's free text as the JSON argument \"input\"."
		if format := tool.Format; format.Definition != "" {
			function.Description += " That text must follow this " + format.Syntax + " grammar:\n" + format.Definition
		}
	}
	if tool.DeferLoading {
		d.deferred.Defer(function.Name)
	}
	return d.Offer(function, "parameters")
}

func (d *decoder) toolChoice(choice *api.ResponseToolChoice) error {
	if choice == nil {
		return nil
	}
	if mode, err := choice.AsChatToolMode(); err == nil {
		return dialect.Choose(&d.Request, turn.ToolChoice{Mode: dialect.ToolModes[string(mode)]})
	}
	switch named, _ := choice.AsResponseNamedTool(); { // the contract allows nothing else
	case named.Type == "function", named.Type == kindCustom:
		return dialect.Choose(&d.Request, turn.ToolChoice{Mode: turn.ToolsRequired, Name: named.Name})
	case named.Type == "allowed_tools":
		names := flatNames(named.Tools)
		dialect.Narrow(&d.Request, names)
		if !slices.ContainsFunc(named.Tools, func(tool api.ResponseTool) bool { return isWebSearch(tool.Type) }) {
			d.Request.Search = ""
		}
		return dialect.Choose(&d.Request, turn.ToolChoice{Mode: dialect.ToolModes[string(named.Mode)]})
	case isWebSearch(named.Type) && d.Request.Search != "":
		d.Request.MustSearch = true
		return nil
	default:
		return dialect.HostedTool("tool_choice.type", named.Type)
	}
}

// renderTools gives a request's tools back in the form in which they were declared.
func renderTools(request turn.Request) []api.ResponseTool {
	rendered := []api.ResponseTool{}
	for _, tool := range request.Tools {
		one := api.ResponseTool{
			Type: cmp.Or(tool.Kind, "function"), Name: declaredName(tool), Description: tool.Description,
			Strict: tool.Strict,
		}
		if tool.Kind != kindCustom {
			one.Parameters = tool.Parameters
		}
		switch last := len(rendered) - 1; {
		case tool.Namespace == "":
			rendered = append(rendered, one)
		case last >= 0 && rendered[last].Type == "namespace" && rendered[last].Name == tool.Namespace:
			rendered[last].Tools = append(rendered[last].Tools, one)
		default:
			rendered = append(rendered,
				api.ResponseTool{Type: "namespace", Name: tool.Namespace, Tools: []api.ResponseTool{one}})
		}
	}
	if request.Search != "" {
		rendered = append(rendered, api.ResponseTool{Type: "web_search"})
	}
	return rendered
}
