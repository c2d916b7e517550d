package bridge_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// callingAll calls every function that the model is offered.
func callingAll(request *fakemodel.Request) (reply fakemodel.Reply) {
	for _, name := range request.ToolNames() {
		if name != "DeferredToolPlaceholder" {
			reply.Calls = append(reply.Calls, fakemodel.Call{Name: name, Arguments: "{}"})
		}
	}
	return reply
}

func (b bridge) called(body string) (names []string) {
	b.t.Helper()
	for _, call := range b.complete(body).Choices[0].Message.ToolCalls {
		names = append(names, call.Function.Name)
	}
	return names
}

func TestStreamedCalls(t *testing.T) {
	t.Parallel()
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		parallel := fakemodel.Reply{Reasoning: "Two boxes.", Text: []string{"One moment"}, Stop: fakemodel.StopEndTurn,
			Calls: []fakemodel.Call{
				{ID: "c1", Name: "weigh", Arguments: `{"box":"Ærø 雪 🦊"}`},
				{ID: "c2", Name: "weigh", Arguments: `{"box":"b"}`},
			}}
		nameless := fakemodel.Reply{Calls: []fakemodel.Call{{NoID: true, Name: "pick_shelf", Arguments: `{"row":4}`}}}
		b, model := serveKind(t, worker, fakemodel.Sequence(parallel, parallel, nameless, fakemodel.Say("Done.")))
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

func TestAFunctionOfAnyNameComesBackUnderIt(t *testing.T) {
	t.Parallel()
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		b, _ := serveKind(t, worker, callingAll)
		names := strings.Fields(`getWeather files.read files_read mcp__github__search 天気 Bash Read Agent Task Skill
			ToolSearch StructuredOutput exec exec_command shell shell_command write_stdin apply_patch wait update_plan
			view_image web_search tool_search request_user_input spawn_agent ` + strings.Repeat("long", 60))
		assert.ElementsMatch(t, names, b.called(ask("Call them all.", tools(names...))))
	})
}

func TestNothingOfASchemaIsLost(t *testing.T) {
	t.Parallel()
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		b, model := serveKind(t, worker, callingAll)
		field := func(schema object) object { return object{"type": "object", "properties": object{"a": schema}} }
		for mark, schema := range map[string]object{
			"MARKpattern": field(object{"type": "string", "pattern": "MARKpattern"}),
			"MARKlong":    field(object{"type": "string", "description": strings.Repeat("word ", 4000) + "MARKlong"}),
			"MARKchoice": {
				"anyOf": []object{field(object{"enum": []string{"MARKchoice"}}), field(object{"type": "integer"})},
			},
			"MARKdraft4": field(object{
				"type": "number", "minimum": 0, "exclusiveMinimum": true, "description": "MARKdraft4",
			}),
			"MARKtuple": field(object{"type": "array", "items": []object{{"type": "string", "description": "MARKtuple"}}}),
			"MARK name": {"type": "object", "properties": object{"MARK name": object{"type": "string"}}},
		} {
			offer := object{
				"tools": []object{{"type": "function", "function": object{"name": "pick", "parameters": schema}}},
			}
			assert.Equal(t, []string{"pick"}, b.called(ask("Pick.", offer)), mark)
			assert.True(t, model.Last().Contains(mark), mark)
		}
	})
}

func TestEveryToolChoice(t *testing.T) {
	t.Parallel()
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		// This model calls nothing until it has been corrected, or is told to.
		b, _ := serveKind(t, worker, func(request *fakemodel.Request) fakemodel.Reply {
			if len(request.Tools) > 0 && (len(request.Turns) > 1 || request.Last().Text() == "Call.") {
				return callingAll(request)
			}
			return fakemodel.Say("No need.")
		})
		offer := tools("pack", "weigh")
		choose := func(choice any) object { return object{"tool_choice": choice} }

		assert.Empty(t, b.called(ask("Hi", offer, choose("auto"))))
		assert.Empty(t, b.called(ask("Call.", offer, choose("none"))))
		assert.Equal(t, []string{"weigh"},
			b.called(ask("Hi", offer, choose(object{"type": "function", "function": object{"name": "weigh"}}))))
		assert.Len(t, b.called(ask("Call.", offer, object{"parallel_tool_calls": false})), 1)
		required := b.stream(ask("Hi", offer, streamed, choose("required")))
		assert.Len(t, required.calls(t), 2)
		assert.Empty(t, required.text(), "the answer that was refused is not streamed")
	})
}

func TestALongHistoryAndALargeResultArriveWhole(t *testing.T) {
	t.Parallel()
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		b, model := serveKind(t, worker, fakemodel.Always(fakemodel.Say("ok")))
		large := strings.Repeat("row 雪\n", 30_000) + "end"
		for _, exchanges := range []int{2, 60} {
			var history []object
			for range exchanges {
				history = append(history, object{"role": "user", "content": "ping"}, object{
					"role": "assistant", "content": "pong",
				})
			}
			history[len(history)-1]["tool_calls"] = []object{
				{"id": "c7", "function": object{"name": "dump", "arguments": "{}"}},
			}
			history = append(history, object{"role": "tool", "tool_call_id": "c7", "content": []object{
				{"type": "text", "text": large}, {"type": "image_url", "image_url": object{"url": fakemodel.Picture}},
			}})

			assert.Equal(t, "ok", b.say(ask("", tools("dump"), object{"messages": history})))
			sent := model.Last()
			require.Len(t, sent.Turns, len(history))
			require.Len(t, sent.Last().Results, 1)
			assert.True(t, strings.HasPrefix(sent.Last().Results[0].Text, large))
			// Chat Completions has no place for a picture in a result, so there it follows.
			assert.Equal(t, []string{fakemodel.Picture}, append(sent.Last().Results[0].Images, sent.Last().Images...))
		}
	})
}

func TestALongNumberKeepsItsDigits(t *testing.T) {
	t.Parallel()
	harness.OnEachInferrer(t, func(t *testing.T, worker string) {
		const id, longer = "1850000000000000123", "98765432109876543210987"
		b, model := serveKind(t, worker, fakemodel.Sequence(fakemodel.Use("fetch", `{"id":`+id+`}`), fakemodel.Say("ok")))
		schema := json.RawMessage(`{"type":"object","properties":{"id":{"enum":[` + id + `,` + longer + `]}}}`)
		offer := object{"tools": []object{{"type": "function", "function": object{"name": "fetch", "parameters": schema}}}}
		calls := b.complete(ask("Fetch.", offer)).Choices[0].Message.ToolCalls
		require.Len(t, calls, 1)
		assert.Contains(t, calls[0].Function.Arguments, id)
		assert.True(t, model.Last().Contains(id) && model.Last().Contains(longer))

		b.say(ask("", offer, conversationOf(
			object{"role": "user", "content": "Fetch."},
			object{"role": "assistant", "tool_calls": calls},
			object{"role": "tool", "tool_call_id": calls[0].ID, "content": "found"},
		)))
		assert.Contains(t, model.Last().Turns[1].Calls[0].Arguments, id)
		assert.NotRegexp(t, `1850000000000000000|9\.876543`, string(model.Last().Body))
	})
}
