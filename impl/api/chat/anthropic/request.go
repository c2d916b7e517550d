// Package anthropic translates between Anthropic's Messages API and the neutral turn.
package anthropic

import (
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/bridge/turn"
)

type decoder struct {
	dialect.Decoded
	dialect.Conversation
	deferred dialect.Deferred
}

// Decode translates a request that fits the contract. One that continues a thread goes on from earlier.
func Decode(body *api.AnthropicRequest, earlier *dialect.Earlier) (*dialect.Decoded, error) {
	d := &decoder{}
	d.Request = turn.Request{
		SerialCalls:   body.ToolChoice.DisableParallelToolUse,
		Stop:          dialect.Stops(body.StopSequences),
		MaxTokens:     body.MaxTokens,
		Effort:        string(body.OutputConfig.Effort),
		ShowReasoning: body.Thinking.Type != "" && body.Thinking.Type != "disabled" && body.Thinking.Display != "omitted",
		Temperature:   body.Temperature,
		TopP:          body.TopP,
	}
	d.NoteOption("max_tokens", body.MaxTokens > 0, turn.OptionMaxTokens)
	d.NoteOption("temperature", body.Temperature != nil, turn.OptionTemperature)
	d.NoteOption("output_config.effort", body.OutputConfig.Effort != "", turn.OptionEffort)
	d.NoteOption("top_p", body.TopP != nil, turn.OptionTopP)
	if body.Thinking.BudgetTokens > 0 {
		d.Drop("thinking.budget_tokens")
	}
	if len(body.McpServers) > 0 {
		return nil, dialect.Unsupported("mcp_servers: an inference call reaches no server. Offer their tools as your own.")
	}
	if earlier != nil {
		d.inherit(body, *earlier)
	}
	// The tools come first, since the conversation may change them.
	if err := d.tools(body.Tools); err != nil {
		return nil, err
	}
	if err := d.conversation(body); err != nil {
		return nil, err
	}
	if err := d.toolChoice(body.ToolChoice); err != nil {
		return nil, err
	}
	d.deferred.Hide(&d.Request)
	if err := d.format(body); err != nil {
		return nil, err
	}
	return &d.Decoded, nil
}

func (d *decoder) inherit(body *api.AnthropicRequest, earlier dialect.Earlier) {
	d.Resume(earlier)
	if body.System == nil {
		d.Instruct(earlier.Request.System...)
	}
	if body.Tools == nil {
		d.Request.Search = earlier.Request.Search
	}
	for _, tool := range earlier.Request.Tools {
		d.deferred.Found(tool.Name)
		if body.Tools == nil {
			_ = d.Offer(tool, "") // it was taken then
		}
	}
}

func (d *decoder) format(body *api.AnthropicRequest) (err error) {
	format, field := body.OutputConfig.Format, "output_config.format"
	if format.Type == "" {
		format, field = body.OutputFormat, "output_format"
	}
	d.Request.Format, err = dialect.Format(turn.Format{Kind: turn.FormatKind(format.Type), Schema: format.Schema})
	return dialect.At(err, "%s.schema", field)
}
