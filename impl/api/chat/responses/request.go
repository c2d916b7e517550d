// Package responses translates between OpenAI's Responses API and the neutral turn.
package responses

import (
	"context"
	"slices"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

type decoder struct {
	dialect.Decoded
	dialect.Conversation
	store    Store
	deferred dialect.Deferred
	// streaming says that the answer will be a stream.
	streaming bool
	// answers are those that items have referred to, by job.
	answers map[string]turn.Answer
}

// Decode translates a request that fits the contract, with whatever it refers to in the caller's stored responses.
func Decode(ctx context.Context, body *api.ResponseRequest, store Store) (*dialect.Decoded, error) {
	d := &decoder{store: store, streaming: body.Stream, answers: map[string]turn.Answer{}}
	d.Request = turn.Request{
		SerialCalls:   body.ParallelToolCalls != nil && !*body.ParallelToolCalls,
		MaxTokens:     body.MaxOutputTokens,
		Effort:        string(body.Reasoning.Effort),
		ShowReasoning: body.Reasoning.Summary != "" && body.Reasoning.Summary != "none",
		Temperature:   body.Temperature,
		TopP:          body.TopP,
	}
	d.NoteOption("max_output_tokens", body.MaxOutputTokens > 0, turn.OptionMaxTokens)
	d.NoteOption("temperature", body.Temperature != nil, turn.OptionTemperature)
	d.NoteOption("reasoning.effort", body.Reasoning.Effort != "", turn.OptionEffort)
	d.NoteOption("top_p", body.TopP != nil, turn.OptionTopP)
	if len(body.Include) > 0 {
		d.Drop("include")
	}
	if body.Text.Verbosity != "" {
		d.Drop("text.verbosity")
	}
	if err := refuseUnsupported(body); err != nil {
		return nil, err
	}
	// The tools come first, since the conversation may add to them.
	if err := d.tools(body.Tools); err != nil {
		return nil, err
	}
	if err := d.conversation(ctx, body); err != nil {
		return nil, err
	}
	if err := d.toolChoice(body.ToolChoice); err != nil {
		return nil, err
	}
	d.deferred.Hide(&d.Request)
	if err := d.format(body.Text.Format); err != nil {
		return nil, err
	}
	return &d.Decoded, nil
}

// stores reports whether the response is to be stored, which is the default.
func stores(body *api.ResponseRequest) bool { return body.Store == nil || *body.Store }

func refuseUnsupported(body *api.ResponseRequest) error {
	switch {
	case body.TopLogprobs > 0 || slices.Contains(body.Include, "message.output_text.logprobs"):
		return dialect.Unsupported("top_logprobs and include: the CLIs do not report log probabilities.")
	case dialect.Given(body.Conversation) != nil:
		return dialect.Unsupported("conversation: there is no Conversations API here. Use previous_response_id.")
	case dialect.Given(body.Prompt) != nil:
		return dialect.Unsupported("prompt: there are no stored prompts here. Send its text as instructions.")
	case body.Background && !stores(body):
		return problem.Invalid("store: a background response must be stored, or nobody could read it.")
	}
	return nil
}

func (d *decoder) format(format api.ResponseFormat) (err error) {
	d.Request.Format, err = dialect.Format(turn.Format{
		Kind: turn.FormatKind(format.Type), Name: format.Name, Description: format.Description, Schema: format.Schema,
		Strict: format.Strict,
	})
	return dialect.At(err, "text.format.schema")
}
