// Package openai translates between OpenAI's Chat Completions and the neutral turn.
package openai

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

type decoder struct {
	dialect.Decoded
	dialect.Conversation
}

// Decode translates a request that fits the contract.
func Decode(body *api.ChatRequest) (*dialect.Decoded, error) {
	d := &decoder{}
	d.Request = turn.Request{
		SerialCalls: body.ParallelToolCalls != nil && !*body.ParallelToolCalls,
		Stop:        stopStrings(body.Stop),
		MaxTokens:   cmp.Or(body.MaxCompletionTokens, max(body.MaxTokens, 0)),
		Effort:      string(body.ReasoningEffort),
		Temperature: body.Temperature,
		TopP:        body.TopP,
	}
	d.NoteOption("max_tokens", body.MaxTokens > 0, turn.OptionMaxTokens)
	d.NoteOption("max_completion_tokens", body.MaxCompletionTokens > 0, turn.OptionMaxTokens)
	d.NoteOption("temperature", body.Temperature != nil, turn.OptionTemperature)
	d.NoteOption("top_p", body.TopP != nil, turn.OptionTopP)
	d.NoteOption("stop", body.Stop != nil, "")
	d.NoteOption("reasoning_effort", body.ReasoningEffort != "", turn.OptionEffort)
	if body.Stream && body.Bridge.Background {
		d.Drop("stream")
	}
	if dialect.Given(body.WebSearchOptions) != nil {
		d.OfferSearch("web_search_options", turn.SearchLive)
	}
	if err := refuseUnsupported(body); err != nil {
		return nil, err
	}
	if err := d.messages(body.Messages); err != nil {
		return nil, err
	}
	if err := d.tools(body.Tools); err != nil {
		return nil, err
	}
	if err := d.toolChoice(body.ToolChoice); err != nil {
		return nil, err
	}
	if err := d.format(body.ResponseFormat); err != nil {
		return nil, err
	}
	return &d.Decoded, nil
}

func refuseUnsupported(body *api.ChatRequest) error {
	switch {
	case body.N > 1:
		return dialect.Unsupported("n: a CLI gives one choice. Send the request once for each.")
	case body.Logprobs || body.TopLogprobs > 0:
		return dialect.Unsupported("logprobs: the CLIs do not report them.")
	case dialect.Given(body.Audio) != nil ||
		slices.ContainsFunc(body.Modalities, func(m string) bool { return m != "text" }):
		return dialect.Unsupported("audio and modalities: the CLIs answer only in text.")
	case dialect.Given(body.Functions) != nil && string(body.Functions) != "[]":
		return dialect.Unsupported("functions: this older form is not supported. Send them as tools.")
	}
	return nil
}

func (d *decoder) messages(messages []api.ChatMessage) error {
	for i, message := range messages {
		if err := d.message(fmt.Sprintf("messages[%d]", i), message); err != nil {
			return err
		}
	}
	return d.Into(&d.Decoded)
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
	return dialect.Stops(list)
}

func (d *decoder) format(format api.ChatResponseFormat) (err error) {
	wanted := format.JSONSchema
	d.Request.Format, err = dialect.Format(turn.Format{
		Kind: turn.FormatKind(format.Type), Name: wanted.Name, Description: wanted.Description, Schema: wanted.Schema,
		Strict: wanted.Strict,
	})
	return dialect.At(err, "response_format.json_schema.schema")
}

func (d *decoder) tools(tools []api.ChatTool) error {
	for i, offered := range tools {
		function := offered.Function
		tool := turn.Tool{
			Name: function.Name, Description: function.Description, Parameters: function.Parameters, Strict: function.Strict,
		}
		if err := d.Offer(tool, "parameters"); err != nil {
			return dialect.At(err, "tools[%d].function", i)
		}
	}
	return nil
}

func (d *decoder) toolChoice(choice *api.ChatToolChoice) error {
	if choice == nil {
		return nil
	}
	if mode, err := choice.AsChatToolMode(); err == nil {
		return dialect.Choose(&d.Request, turn.ToolChoice{Mode: dialect.ToolModes[string(mode)]})
	}
	named, _ := choice.AsChatNamedTool() // the contract allows nothing else
	switch allowed := named.AllowedTools; {
	case named.Type == api.ChatNamedToolTypeFunction && named.Function.Name != "":
		return dialect.Choose(&d.Request, turn.ToolChoice{Mode: turn.ToolsRequired, Name: named.Function.Name})
	case named.Type == api.ChatNamedToolTypeAllowedTools && allowed.Mode != "":
		var names []string
		for _, tool := range allowed.Tools {
			names = append(names, tool.Function.Name)
		}
		dialect.Narrow(&d.Request, names)
		return dialect.Choose(&d.Request, turn.ToolChoice{Mode: dialect.ToolModes[string(allowed.Mode)]})
	default:
		return problem.Invalid("tool_choice: the type %s needs a field of the same name.", named.Type)
	}
}
