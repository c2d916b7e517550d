// Package openai translates between OpenAI's Chat Completions and the neutral turn.
package openai

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/problem"
	"github.com/switchboard/switchboard/impl/schema"
	"github.com/switchboard/switchboard/impl/turn"
)

// Decode translates a request that fits the contract. It also names the details that it had to leave behind.
func Decode(body *api.ChatRequest) (request turn.Request, dropped []string, err error) {
	if err := refuseUnsupported(body); err != nil {
		return request, nil, err
	}
	var read conversation
	if err := read.all(body.Messages); err != nil {
		return request, nil, err
	}
	request = turn.Request{
		SerialCalls: body.ParallelToolCalls != nil && !*body.ParallelToolCalls,
		Stop:        stopStrings(body.Stop),
		MaxTokens:   cmp.Or(body.MaxCompletionTokens, max(body.MaxTokens, 0)),
		Effort:      string(body.ReasoningEffort),
		Temperature: body.Temperature,
		TopP:        body.TopP,
	}
	request.System, request.Messages = read.turns()
	if err := decodeTools(body, &request); err != nil {
		return request, nil, err
	}
	request.Format, err = decodeFormat(body.ResponseFormat)
	return request, read.dropped, err
}

// refuseUnsupported stops the options that cannot be ignored without making the answer wrong.
func refuseUnsupported(body *api.ChatRequest) error {
	switch {
	case body.N > 1:
		return unsupported("n: a CLI gives one choice. Send the request once for each.")
	case body.Logprobs || body.TopLogprobs > 0:
		return unsupported("logprobs: the CLIs do not report them.")
	case given(body.Audio) != nil || slices.ContainsFunc(body.Modalities, func(m string) bool { return m != "text" }):
		return unsupported("audio and modalities: the CLIs answer only in text.")
	case given(body.Functions) != nil && string(body.Functions) != "[]":
		return unsupported("functions: this older form is not supported. Send them as tools.")
	case given(body.WebSearchOptions) != nil:
		return unsupported("web_search_options: an inference call cannot search. Use an agent job, or offer a tool of your own.")
	}
	return nil
}

func unsupported(format string, args ...any) error {
	return problem.New(http.StatusBadRequest, "unsupported_parameter", format, args...)
}

// given is nil for JSON that is absent or null.
func given(raw json.RawMessage) json.RawMessage {
	if len(raw) == 0 || string(raw) == "null" {
		return nil
	}
	return raw
}

func stopStrings(stop *api.ChatStop) []string {
	if stop == nil {
		return nil
	}
	list, err := stop.AsChatStopList()
	if err != nil {
		one, _ := stop.AsChatStopString() // the contract allows nothing else
		list = []string{one}
	}
	return slices.DeleteFunc(list, func(text string) bool { return text == "" })
}

func decodeFormat(format api.ChatResponseFormat) (turn.Format, error) {
	switch wanted := format.JSONSchema; format.Type {
	case api.ChatResponseFormatTypeJSONObject:
		return turn.Format{Kind: turn.FormatJSONObject}, nil
	case api.ChatResponseFormatTypeJSONSchema:
		if given(wanted.Schema) == nil {
			return turn.Format{}, problem.Invalid("response_format.json_schema.schema: it is required. For any JSON, use the type json_object.")
		}
		if _, err := schema.Compile(wanted.Schema); err != nil {
			return turn.Format{}, problem.New(http.StatusBadRequest, "invalid_schema", "response_format.json_schema.schema: %s.", err)
		}
		return turn.Format{Kind: turn.FormatJSONSchema, Name: wanted.Name, Description: wanted.Description, Schema: wanted.Schema, Strict: wanted.Strict}, nil
	default:
		return turn.Format{}, nil
	}
}

func decodeTools(body *api.ChatRequest, request *turn.Request) error {
	for i, offered := range body.Tools {
		function := offered.Function
		tool := turn.Tool{Name: function.Name, Description: function.Description, Parameters: given(function.Parameters), Strict: function.Strict}
		if offers(request.Tools, tool.Name) {
			return problem.Invalid("tools[%d].function.name: another tool has this name.", i)
		}
		// Only a strict function's schema is ours to judge. Any other goes to the model as it is.
		if tool.Strict && tool.Parameters != nil {
			if _, err := schema.Compile(tool.Parameters); err != nil {
				return problem.New(http.StatusBadRequest, "invalid_schema", "tools[%d].function.parameters: %s.", i, err)
			}
		}
		request.Tools = append(request.Tools, tool)
	}
	if body.ToolChoice == nil {
		return nil
	}
	if err := decodeToolChoice(body.ToolChoice, request); err != nil {
		return err
	}
	if choice := request.ToolChoice; choice.Mode == turn.ToolsRequired && (len(request.Tools) == 0 || choice.Name != "" && !offers(request.Tools, choice.Name)) {
		return problem.Invalid("tool_choice: it requires a function that is not among the tools.")
	}
	return nil
}

var toolModes = map[api.ChatToolMode]turn.ToolMode{
	api.ChatToolModeAuto:     turn.ToolsAuto,
	api.ChatToolModeNone:     turn.ToolsNone,
	api.ChatToolModeRequired: turn.ToolsRequired,
}

func decodeToolChoice(choice *api.ChatToolChoice, request *turn.Request) error {
	if mode, err := choice.AsChatToolMode(); err == nil {
		request.ToolChoice.Mode = toolModes[mode]
		return nil
	}
	named, err := choice.AsChatNamedTool()
	switch {
	case err == nil && named.Type == api.ChatNamedToolTypeFunction && named.Function.Name != "":
		request.ToolChoice = turn.ToolChoice{Mode: turn.ToolsRequired, Name: named.Function.Name}
	case err == nil && named.Type == api.ChatNamedToolTypeAllowedTools && named.AllowedTools.Mode != "":
		request.ToolChoice.Mode = toolModes[named.AllowedTools.Mode]
		request.Tools = slices.DeleteFunc(request.Tools, func(tool turn.Tool) bool {
			return !slices.ContainsFunc(named.AllowedTools.Tools, func(allowed api.ChatTool) bool { return allowed.Function.Name == tool.Name })
		})
	default:
		return problem.Invalid("tool_choice: the type %s needs a field of the same name.", named.Type)
	}
	return nil
}

func offers(tools []turn.Tool, name string) bool {
	return slices.ContainsFunc(tools, func(tool turn.Tool) bool { return tool.Name == name })
}
