package bridge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/e2e/shared"
	"github.com/switchboard/switchboard/gen/api"
)

// answer is a whole streamed completion.
type answer struct {
	chunks []api.ChatCompletionChunk
	raw    []string
}

func (b bridge) stream(body string, headers ...string) (a answer) {
	b.t.Helper()
	events := b.Open(b.OwnerToken, "POST", completions, body, headers...).Rest()
	require.Equal(b.t, "[DONE]", events[len(events)-1].Data)
	for _, event := range events[:len(events)-1] {
		a.chunks, a.raw = append(a.chunks,
			harness.DecodeAs[api.ChatCompletionChunk](b.t, "ChatCompletionChunk", event.Data)), append(a.raw, event.Data)
	}
	require.Equal(b.t, api.ChatDeltaRoleAssistant, a.chunks[0].Choices[0].Delta.Role)
	return a
}

func (a answer) choices() (all []api.ChatChunkChoice) {
	for _, chunk := range a.chunks {
		all = append(all, chunk.Choices...)
	}
	return all
}

func (a answer) text() string {
	var text strings.Builder
	for _, choice := range a.choices() {
		if choice.Delta.Content != nil {
			text.WriteString(*choice.Delta.Content)
		}
	}
	return text.String()
}

func (a answer) finish() string { return *a.choices()[len(a.choices())-1].FinishReason }

// calls assembles the calls as an SDK does, and requires what SDKs rely on.
func (a answer) calls(t *testing.T) (calls []api.ChatToolCall) {
	for i, choice := range a.choices() {
		for _, delta := range choice.Delta.ToolCalls {
			require.Contains(t,
				a.raw[i][strings.Index(a.raw[i], "tool_calls"):strings.Index(a.raw[i], "finish_reason")], `"index"`)
			if delta.Index == len(calls) {
				require.NotEmpty(t, delta.ID)
				calls = append(calls, api.ChatToolCall{
					ID: delta.ID, Type: api.ChatToolCallType(delta.Type),
					Function: api.ChatFunctionCall{Name: delta.Function.Name},
				})
			} else {
				require.Equal(t, 1, strings.Count(a.raw[i], `"id"`), "only the chunk's own")
				require.NotContains(t, a.raw[i], `"name"`)
			}
			calls[delta.Index].Function.Arguments += delta.Function.Arguments
		}
	}
	return calls
}

func tools(names ...string) object {
	var list []object
	for _, name := range names {
		list = append(list, object{
			"type": "function", "function": object{"name": name, "parameters": object{"type": "object"}},
		})
	}
	return object{"tools": list}
}

func TestStreamedCalls(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		shared.OnlyLongOnClaude(t, worker)
		parallel := fakemodel.Reply{Reasoning: "Two boxes.", Text: []string{"One moment"}, Stop: fakemodel.StopEndTurn,
			Calls: []fakemodel.Call{
				{ID: "c1", Name: "weigh", Arguments: `{"box":"Ærø 雪 🦊"}`},
				{ID: "c2", Name: "weigh", Arguments: `{"box":"b"}`},
			}}
		nameless := fakemodel.Reply{Calls: []fakemodel.Call{{NoID: true, Name: "pick_shelf", Arguments: `{"row":4}`}}}
		b, model := serveModel(t, worker, fakemodel.Sequence(parallel, parallel, nameless, fakemodel.Say("Done.")))
		offer := tools("weigh", "pick_shelf")

		got := b.stream(ask("Weigh.", offer, streamed, object{"stream_options": object{"include_usage": true}}))
		whole := b.complete(ask("Weigh.", offer)).Choices[0]
		require.Len(t, whole.Message.ToolCalls, 2)
		assert.JSONEq(t, parallel.Calls[0].Arguments, whole.Message.ToolCalls[0].Function.Arguments)
		assert.Equal(t, whole.Message.ToolCalls, got.calls(t))
		assert.Equal(t, "One moment", got.text())
		assert.Equal(t, "tool_calls", got.finish())
		assert.Equal(t, api.FinishReasonToolCalls, whole.FinishReason)
		assert.Contains(t, got.raw[len(got.raw)-1], `"choices":[]`)
		assert.Equal(t, &api.Usage{PromptTokens: 14, CompletionTokens: 6, TotalTokens: 20},
			got.chunks[len(got.chunks)-1].Usage)

		calls := b.stream(ask("Pick.", offer, streamed)).calls(t)
		require.Len(t, calls, 1)
		assert.JSONEq(t, `{"row":4}`, calls[0].Function.Arguments)
		assert.Equal(t, "Done.", b.say(ask("", offer, object{"messages": []object{
			{"role": "user", "content": "Pick."},
			{"role": "assistant", "content": nil, "tool_calls": calls},
			{"role": "tool", "tool_call_id": calls[0].ID, "content": "12 kg"},
		}})))
		assert.Equal(t, "12 kg", model.Last().Last().Results[0].Text)
	})
}

func TestAQuietStreamIsKeptAlive(t *testing.T) {
	t.Parallel()
	start, goOn := make(chan struct{}), make(chan struct{})
	model := fakemodel.New(t, func(*fakemodel.Request) fakemodel.Reply {
		<-start
		return fakemodel.Reply{Text: []string{"tea", "pot"}, Hold: goOn}
	})
	b := serve(t, harness.Config{"default": harness.Profile(model.CLI("codex"))}, harness.Config{"keep_alive": "50ms"})
	stream := b.Open(b.OwnerToken, "POST", completions, ask("Hi", streamed))
	awaitComment := func() {
		frame, _ := stream.Next()
		require.True(t, frame.Comment, frame.Data)
	}

	assert.Contains(t, stream.Event().Data, `"role":"assistant"`)
	awaitComment()
	close(start)
	assert.Contains(t, stream.Event().Data, `"tea"`)
	awaitComment()
	close(goOn)
	assert.Contains(t, stream.Event().Data, `"pot"`)
}

func TestRequestShapes(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		shared.OnlyLongOnClaude(t, worker)
		b, model := serveModel(t, worker, fakemodel.Always(fakemodel.Say("left#", "#right")))
		parts := func(first, second string) []object {
			return []object{{"type": "text", "text": first}, {"type": "text", "text": second}}
		}
		reply := b.post(completions,
			ask("", object{"tools": nil, "stop": nil, "n": nil, "store": false, "seed": 7, "temperature": 0,
				"messages": []object{
					{"role": "system", "content": parts("be", "brief")},
					{"role": "user", "content": parts("red", "kite")},
					{"role": "assistant", "content": parts("blue", "tit"), "tool_calls": nil},
					{"role": "user", "content": "Go on."},
				}}))
		assert.Equal(t, "left##right", *harness.Decode[api.ChatCompletion](t, reply, 200).Choices[0].Message.Content)
		assert.Equal(t, "seed, store, temperature", reply.Header.Get("X-Bridge-Ignored"))
		sent := model.Last()
		assert.Contains(t, sent.System, "be\nbrief")
		require.Len(t, sent.Turns, 3)
		assert.Regexp(t, `^red\s+kite$`, sent.Turns[0].Text())
		assert.Regexp(t, `^blue\s+tit$`, sent.Turns[1].Text())

		assert.Equal(t, "left", b.say(ask("Hi", object{"stop": "##"})))
		cut := b.stream(ask("Hi", streamed, object{"stop": []string{"##"}}))
		assert.Equal(t, "left", cut.text())
		assert.Equal(t, "stop", cut.finish())

		long, longer := strings.Repeat("s", 200_000), strings.Repeat("u", 300_000)
		b.complete(ask("", object{
			"messages": []object{{"role": "system", "content": long}, {"role": "user", "content": longer}},
		}))
		// A failure should not print them.
		assert.True(t, strings.Contains(model.Last().System, long) && model.Last().Last().Text() == longer)
	})
}

func TestAStrictFunctionsPatternIsEnforced(t *testing.T) {
	t.Parallel()
	b, _ := serveModel(t, "codex",
		fakemodel.Sequence(fakemodel.Use("plant", `{"tree":"oak"}`), fakemodel.Use("plant", `{"tree":"tmpx"}`)))
	offer := func(strict bool) object {
		parameters := object{
			"type": "object", "properties": object{"tree": object{"type": "string", "pattern": "^(?!tmp)[a-z]+$"}},
		}
		return object{
			"tools": []object{
				{"type": "function", "function": object{"name": "plant", "strict": strict, "parameters": parameters}},
			},
		}
	}
	assert.JSONEq(t, `{"tree":"oak"}`,
		b.complete(ask("Plant.", offer(true))).Choices[0].Message.ToolCalls[0].Function.Arguments)
	assert.Contains(t, b.post(completions, ask("Plant.", offer(true))).
		Refused(t, 502, "invalid_model_output").Message, "tree")
	assert.JSONEq(t, `{"tree":"tmpx"}`,
		b.complete(ask("Plant.", offer(false))).Choices[0].Message.ToolCalls[0].Function.Arguments)
}

func TestTheTokenLimit(t *testing.T) {
	t.Parallel()
	b, model := serveModel(t, "claude",
		fakemodel.Always(fakemodel.Reply{Text: []string{"The first three"}, Stop: fakemodel.StopLength}))
	choice := b.complete(ask("Count.", object{"max_tokens": 5})).Choices[0]
	assert.Equal(t, "The first three", *choice.Message.Content)
	assert.Equal(t, api.FinishReasonLength, choice.FinishReason)
	assert.Equal(t, 5, model.Last().MaxTokens)

	b, _ = serveModel(t, "codex", fakemodel.Always(fakemodel.Say("All of it")))
	assert.Equal(t, "max_completion_tokens",
		b.post(completions, ask("Count.", object{"max_completion_tokens": 5})).Header.Get("X-Bridge-Ignored"))
}

func TestAFenceIsKeptOnlyInText(t *testing.T) {
	t.Parallel()
	const fenced = "```json\n{\"legs\":8}\n```"
	b, _ := serveModel(t, "codex", fakemodel.Always(fakemodel.Say(fenced[:2], fenced[2:12], fenced[12:])))
	asJSON := object{"response_format": object{"type": "json_object"}}
	assert.JSONEq(t, `{"legs":8}`, b.say(ask("Spider?", asJSON)))
	assert.JSONEq(t, `{"legs":8}`, b.stream(ask("Spider?", asJSON, streamed)).text())
	assert.Equal(t, fenced, b.say(ask("Spider?")))
}
