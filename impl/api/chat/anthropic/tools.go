package anthropic

import (
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// searchName is the name that Anthropic requires of its web search.
const searchName = "web_search"

func (d *decoder) tools(tools []api.AnthropicTool) error {
	for i, tool := range tools {
		if err := d.tool(tool, len(tools) == 1); err != nil {
			return dialect.At(err, "tools[%d]", i)
		}
	}
	d.AllowReplacing()
	return nil
}

// tool's error needs the tool's field put in front.
func (d *decoder) tool(tool api.AnthropicTool, isOnly bool) error {
	name, isSearch := "tools."+tool.Type, strings.HasPrefix(tool.Type, "web_search_")
	switch {
	case tool.Type == "" || tool.Type == "custom":
		if tool.DeferLoading {
			d.deferred.Defer(tool.Name)
		}
		return d.Offer(turn.Tool{
			Name: tool.Name, Description: tool.Description, Parameters: tool.InputSchema, Strict: tool.Strict,
		}, "input_schema")
	case isSearch && len(tool.AllowedDomains)+len(tool.BlockedDomains) > 0:
		return d.DropFilteredSearch(name, isOnly)
	case isSearch:
		d.OfferSearch(name, turn.SearchLive)
	default:
		d.deferred.ShowAll = d.deferred.ShowAll || strings.HasPrefix(tool.Type, "tool_search_")
		d.Drop(name)
	}
	return nil
}

// changeTools applies a tool_addition or a tool_removal. The CLIs take one list of tools, which is the latest.
func (d *decoder) changeTools(change block) error {
	name, definition := change.Tool.Name, change.Tool.Definition
	switch {
	case change.Type == "tool_removal":
		d.deferred.Defer(name)
		d.deferred.Lose(name)
	case change.Tool.Type == "tool_definition":
		d.deferred.Found(definition.Name)
		return dialect.At(d.tool(definition, false), "%s.tool.definition", change.field)
	default:
		d.deferred.Found(name)
	}
	return nil
}

func (d *decoder) toolChoice(choice api.AnthropicToolChoice) error {
	switch choice.Type {
	case api.AnthropicToolChoiceTypeAny:
		return dialect.Choose(&d.Request, turn.ToolChoice{Mode: turn.ToolsRequired})
	case api.AnthropicToolChoiceTypeTool:
		if choice.Name == searchName && d.Request.Search != "" {
			d.Request.MustSearch = true
			return nil
		}
		return dialect.Choose(&d.Request, turn.ToolChoice{Mode: turn.ToolsRequired, Name: choice.Name})
	case api.AnthropicToolChoiceTypeNone:
		return dialect.Choose(&d.Request, turn.ToolChoice{Mode: turn.ToolsNone})
	default:
		return nil
	}
}
