package bridge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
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
		a.chunks = append(a.chunks, harness.DecodeAs[api.ChatCompletionChunk](b.t, "ChatCompletionChunk", event.Data))
		a.raw = append(a.raw, event.Data)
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

func TestAQuietStreamIsKeptAlive(t *testing.T) {
	t.Parallel()
	start, goOn := make(chan struct{}), make(chan struct{})
	model := fakemodel.New(t, func(*fakemodel.Request) fakemodel.Reply {
		<-start
		return fakemodel.Reply{Text: []string{"tea", "pot"}, Hold: goOn}
	})
	b := serveHere(t, harness.Config{"default": harness.Profile(model.CLI(scripted))}, harness.Config{"keep_alive": "50ms"})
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

// Codex and Claude Code count only events as signs of life.
func TestAQuietStreamOfResponsesOrMessagesIsKeptAliveByEvents(t *testing.T) {
	t.Parallel()
	model := fakemodel.New(t, fakemodel.Always(fakemodel.Reply{Reasoning: "Not shown.", Hold: fakemodel.Forever}))
	b := serveHere(t, harness.Config{"default": harness.Profile(model.CLI(scripted))}, harness.Config{"keep_alive": "20ms"})
	for route, want := range map[string][]string{
		responses: {"response.created", "response.in_progress", "keepalive", "keepalive"},
		messages:  {"message_start", "ping", "ping"},
	} {
		stream := b.Open(b.OwnerToken, "POST", route, harness.JSON(question(route, "Hi", streamed)))
		for _, name := range want {
			assert.Equal(t, name, stream.Event().Name)
		}
		stream.Close()
	}
}

func TestAStrictFunctionsPatternIsEnforced(t *testing.T) {
	t.Parallel()
	b, _ := serveScript(t,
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

func TestAFenceIsKeptOnlyInText(t *testing.T) {
	t.Parallel()
	const fenced = "```json\n{\"legs\":8}\n```"
	b, _ := serveScript(t, fakemodel.Always(fakemodel.Say(fenced[:2], fenced[2:12], fenced[12:])))
	asJSON := object{"response_format": object{"type": "json_object"}}
	assert.JSONEq(t, `{"legs":8}`, b.say(ask("Spider?", asJSON)))
	assert.JSONEq(t, `{"legs":8}`, b.stream(ask("Spider?", asJSON, streamed)).text())
	assert.Equal(t, fenced, b.say(ask("Spider?")))
}
