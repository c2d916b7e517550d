package bridge_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/gateway"
)

// heard is an answer in any dialect, as its client puts it together.
type heard struct {
	Text, Reasoning, Finish string
	// Calls holds each name followed by its arguments.
	Calls  []string
	Output int
}

// dialects read an answer whole, and from the pieces of a stream alone.
var dialects = map[string]struct {
	whole, pieces func(b bridge, body string) heard
	// equipped offers the function weigh, and asks to see reasoning.
	equipped object
}{
	completions: {wholeCompletion, completionPieces, object{
		"tools":          []object{{"type": "function", "function": object{"name": "weigh"}}},
		"stream_options": object{"include_usage": true},
	}},
	responses: {
		wholeResponse, responsePieces,
		object{"tools": []object{{"type": "function", "name": "weigh"}}, "reasoning": object{"summary": "auto"}},
	},
	messages: {
		wholeMessage, messagePieces, object{"tools": []object{{"name": "weigh"}}, "thinking": object{"type": "adaptive"}},
	},
}

func wholeCompletion(b bridge, body string) heard {
	whole := b.complete(body)
	choice := whole.Choices[0]
	h := heard{
		Text: gateway.Or(choice.Message.Content, ""), Reasoning: choice.Message.ReasoningContent,
		Finish: string(choice.FinishReason), Output: whole.Usage.CompletionTokens,
	}
	for _, call := range choice.Message.ToolCalls {
		h.Calls = append(h.Calls, call.Function.Name+call.Function.Arguments)
	}
	return h
}

func completionPieces(b bridge, body string) heard {
	stream := b.stream(body)
	h := heard{Text: stream.text(), Finish: stream.finish()}
	if usage := stream.chunks[len(stream.chunks)-1].Usage; usage != nil {
		h.Output = usage.CompletionTokens
	}
	for _, choice := range stream.choices() {
		h.Reasoning += choice.Delta.ReasoningContent
	}
	for _, call := range stream.calls(b.t) {
		h.Calls = append(h.Calls, call.Function.Name+call.Function.Arguments)
	}
	return h
}

func hearResponse(response api.ModelResponse) heard {
	h := heard{Finish: string(response.Status), Output: response.Usage.OutputTokens}
	for _, item := range response.Output {
		for _, part := range item.Content {
			h.Text += part.Text
		}
		for _, part := range item.Summary {
			h.Reasoning += part.Text
		}
		if item.Arguments != nil {
			h.Calls = append(h.Calls, item.Name+*item.Arguments)
		}
	}
	return h
}

func wholeResponse(b bridge, body string) heard {
	return hearResponse(harness.Decode[api.ModelResponse](b.t, b.post(responses, body), 200))
}

func responsePieces(b bridge, body string) (h heard) {
	var event api.ResponseEvent
	for i, frame := range b.Open(b.OwnerToken, "POST", responses, body).Rest() {
		event = harness.DecodeAs[api.ResponseEvent](b.t, "ResponseEvent", frame.Data)
		require.Equal(b.t, fmt.Sprint(i, frame.Name), fmt.Sprint(event.SequenceNumber, string(event.Type)))
		switch frame.Name {
		case "response.output_text.delta":
			h.Text += event.Delta
		case "response.reasoning_summary_text.delta":
			h.Reasoning += event.Delta
		case "response.output_item.added":
			if event.Item.Name != "" {
				h.Calls = append(h.Calls, event.Item.Name)
			}
		case "response.function_call_arguments.delta":
			h.Calls[len(h.Calls)-1] += event.Delta
		}
	}
	h.Finish, h.Output = string(event.Response.Status), event.Response.Usage.OutputTokens
	assert.Equal(b.t, h, hearResponse(*event.Response), "the last event repeats the pieces")
	return h
}

func wholeMessage(b bridge, body string) heard {
	message := harness.Decode[api.AnthropicMessage](b.t, b.post(messages, body), 200)
	h := heard{Finish: *message.StopReason, Output: message.Usage.OutputTokens}
	for _, block := range message.Content {
		h.Text, h.Reasoning = h.Text+gateway.Or(block.Text, ""), h.Reasoning+gateway.Or(block.Thinking, "")
		if block.Name != "" {
			h.Calls = append(h.Calls, block.Name+string(block.Input))
		}
	}
	return h
}

func messagePieces(b bridge, body string) (h heard) {
	var order string
	for _, frame := range b.Open(b.OwnerToken, "POST", messages, body).Rest() {
		event := harness.DecodeAs[api.AnthropicEvent](b.t, "AnthropicEvent", frame.Data)
		order, h.Text, h.Reasoning = order+frame.Name+" ", h.Text+event.Delta.Text, h.Reasoning+event.Delta.Thinking
		switch {
		case event.ContentBlock != nil && event.ContentBlock.Name != "":
			h.Calls = append(h.Calls, event.ContentBlock.Name)
		case event.Delta.PartialJSON != "":
			h.Calls[len(h.Calls)-1] += event.Delta.PartialJSON
		case event.Usage != nil:
			h.Finish, h.Output = event.Delta.StopReason, event.Usage.OutputTokens
		}
	}
	require.Regexp(b.t,
		`^message_start (content_block_start (content_block_delta )*content_block_stop )*message_delta message_stop $`,
		order)
	return h
}

// randomReply is the same for the same seed.
func randomReply(seed uint64) (reply fakemodel.Reply) {
	random := rand.New(rand.NewPCG(seed, 5))
	pieces := []string{"plain", " ", "\n\n", "data: x\r\n", `"quoted\"`, "雪", "🦊", "\u2028", "E", "ND", "```", "\t"}
	reply.Text = []string{"So"}
	for range random.IntN(12) {
		reply.Text = append(reply.Text, pieces[random.IntN(len(pieces))])
	}
	if random.IntN(2) == 0 {
		reply.Reasoning = "Let me see: " + pieces[random.IntN(len(pieces))] + "."
	}
	for i := range random.IntN(3) {
		arguments, _ := json.Marshal(object{"box": fmt.Sprint(i, pieces[random.IntN(len(pieces))])})
		reply.Calls = append(reply.Calls, fakemodel.Call{Name: "weigh", Arguments: string(arguments)})
	}
	if len(reply.Calls) > 0 && random.IntN(2) == 0 {
		reply.Text = nil
	}
	reply.Usage = fakemodel.Usage{Input: 10, Output: 1 + random.IntN(99)}
	return reply
}

func TestEachDialectFailsInItsOwnShape(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	b, _ := serveScript(t, func(request *fakemodel.Request) fakemodel.Reply {
		if request.Contains("Too much.") {
			return fakemodel.Overflow()
		}
		return fakemodel.Reply{Text: []string{`{"never`, " closed"}, Hold: release}
	})
	anthropic := func(reply harness.Reply, status int) api.AnthropicErrorDetail {
		return harness.Decode[api.AnthropicError](t, reply, status).Error
	}
	assert.Equal(t, "authentication_error", anthropic(b.Do("wrong", "POST", messages, ask("Hi")), 401).Type)
	assert.Equal(t, "invalid_request_error", anthropic(b.post(messages, `{"model": "bridge/default"}`), 400).Type)
	assert.Equal(t, "not_found_error", anthropic(b.post(messages, ask("Hi", object{"model": "bridge/none"})), 404).Type)
	assert.Contains(t, b.post("/v1/files", "{}").Refused(t, 404, "unknown_route").Message, "POST /v1/files is not supported")
	assert.Contains(t, anthropic(b.post(messages+"/count_tokens", ask("Hi")), 404).Message, "cannot be counted")
	assert.Equal(t, "context_length_exceeded",
		anthropic(b.post(messages, ask("Too much.", streamed)), 400).Details.ErrorCode)
	b.post(responses, harness.JSON(question(responses, "Too much."))).Refused(t, 400, "context_length_exceeded")
	overflow := b.Open(b.OwnerToken, "POST", responses, harness.JSON(question(responses, "Too much.", streamed))).Rest()
	assert.Equal(t, "context_length_exceeded",
		harness.DecodeAs[api.ResponseEvent](t, "ResponseEvent", overflow[len(overflow)-1].Data).Response.Error.Code)

	format := object{"format": object{"type": "json_schema", "name": "any", "schema": object{"type": "object"}}}
	message := b.Open(b.OwnerToken, "POST", messages, ask("Hi", streamed, object{"output_config": format}))
	response := b.Open(b.OwnerToken, "POST", responses,
		harness.JSON(question(responses, "Hi", streamed, object{"text": format})))
	close(release)
	frames := message.Rest()
	assert.Equal(t, "invalid_model_output",
		harness.DecodeAs[api.AnthropicError](t, "AnthropicError", frames[len(frames)-1].Data).Error.Details.ErrorCode)
	frames = response.Rest()
	assert.Equal(t, "invalid_model_output",
		harness.DecodeAs[api.ResponseEvent](t, "ResponseEvent", frames[len(frames)-1].Data).Response.Error.Code)
}

func TestAProfileThatNamesItsModelHoldsOthersToIt(t *testing.T) {
	t.Parallel()
	b := serveHere(t, harness.Config{"default": harness.Config{"model": "haiku"}})
	app := b.Token("app", api.ScopeRead, api.ScopeSubmit)
	b.Do(app, "POST", completions, ask("Hi", object{"model": "bridge/default/opus"})).Refused(t, 403, "profile_forbidden")
	b.Do(app, "POST", completions, ask("Hi", object{"model": "claude-opus-5"})).Refused(t, 404, "model_not_found")
	b.post(completions, ask("Hi", object{"model": "bridge/default/--help"})).Refused(t, 404, "model_not_found")
}
