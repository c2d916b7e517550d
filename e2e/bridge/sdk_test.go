//go:build integration

package bridge_test

import (
	"encoding/json"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
)

func (b bridge) sdk() *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(b.URL+"/v1"), option.WithAPIKey(b.OwnerToken),
		option.WithHTTPClient(b.HTTP())))
}

func params(messages ...openai.ChatCompletionMessageParamUnion) openai.ChatCompletionNewParams {
	return openai.ChatCompletionNewParams{Model: "gpt-4o", Messages: messages}
}

func TestTheOfficialSDKStreams(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		release := make(chan struct{})
		b, model := serveModel(t, worker,
			fakemodel.Always(fakemodel.Reply{Text: []string{"Ærø ", "雪 ", "🦊"}, Hold: release}), aliased)
		request := params(openai.DeveloperMessage("Reply in Dutch."), openai.UserMessage("Hi"))
		request.StreamOptions.IncludeUsage = openai.Bool(true)

		stream := b.sdk().Chat.Completions.NewStreaming(t.Context(), request)
		var whole openai.ChatCompletionAccumulator
		for stream.Next() {
			require.True(t, whole.AddChunk(stream.Current()))
			// The model goes on only once its first word has come all the way here.
			if choices := stream.Current().Choices; len(choices) > 0 && choices[0].Delta.Content == "Ærø " {
				close(release)
			}
		}
		require.NoError(t, stream.Err())
		assert.Equal(t, "Ærø 雪 🦊", whole.Choices[0].Message.Content)
		assert.Equal(t, "stop", whole.Choices[0].FinishReason)
		assert.EqualValues(t, 20, whole.Usage.TotalTokens)
		assert.Contains(t, model.Last().System, "Reply in Dutch.")

		listed, err := b.sdk().Models.List(t.Context())
		require.NoError(t, err)
		require.Greater(t, len(listed.Data), 2)
		assert.Equal(t, []string{"bridge/default", "gpt-4o"}, []string{listed.Data[0].ID, listed.Data[1].ID})
	})
}

func TestTheOfficialSDKRunsAToolLoop(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		b, model := serveModel(t, worker, fakemodel.Sequence(
			fakemodel.Use("find-box", `{"label":"tea"}`), fakemodel.Use("weigh", `{"box":"a"}`),
			fakemodel.Say("It weighs 12 kg."),
		), aliased)
		request := params(openai.UserMessage("Weigh the tea."))
		for _, name := range []string{"find-box", "weigh"} {
			request.Tools = append(request.Tools,
				openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
					Name: name, Parameters: object{"type": "object"},
				}))
		}

		for _, step := range []struct{ name, arguments, result string }{
			{"find-box", `{"label":"tea"}`, "box a"}, {"weigh", `{"box":"a"}`, "12 kg"},
		} {
			answer, err := b.sdk().Chat.Completions.New(t.Context(), request)
			require.NoError(t, err)
			message := answer.Choices[0].Message
			require.Equal(t, "tool_calls", answer.Choices[0].FinishReason)
			require.Len(t, message.ToolCalls, 1)
			assert.Equal(t, step.name, message.ToolCalls[0].Function.Name)
			assert.JSONEq(t, step.arguments, message.ToolCalls[0].Function.Arguments)
			request.Messages = append(request.Messages, message.ToParam(),
				openai.ToolMessage(step.result, message.ToolCalls[0].ID))
		}
		answer, err := b.sdk().Chat.Completions.New(t.Context(), request)
		require.NoError(t, err)
		assert.Equal(t, "It weighs 12 kg.", answer.Choices[0].Message.Content)

		turns := model.Last().Turns
		require.Len(t, turns, 5)
		assert.Equal(t, "box a", turns[2].Results[0].Text)
		assert.Equal(t, "12 kg", turns[4].Results[0].Text)

		audit := b.audit(answer.ID[len("chatcmpl-"):], "?includePayloads=true")
		reported := entriesOfType(audit, "client.tool_result_reported")
		require.Len(t, reported, 1, "the earlier exchange is in the job that first carried it")
		assert.JSONEq(t, `"12 kg"`, string(reported[0].Data.Output))
	})
}

func TestTheOfficialSDKGetsTypedJSON(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		b, model := serveModel(t, worker,
			fakemodel.Sequence(fakemodel.Say(`{"legs":"eight"}`), fakemodel.Say("```json\n", `{"legs":8}`, "\n```")),
			aliased)
		request := params(openai.UserMessage("Describe a spider."))
		animalSchema := openai.ResponseFormatJSONSchemaJSONSchemaParam{
			Name: "animal", Strict: openai.Bool(true),
			Schema: object{
				"type": "object", "properties": object{"legs": object{"type": "integer"}}, "required": []string{"legs"},
				"additionalProperties": false,
			},
		}
		request.ResponseFormat.OfJSONSchema = &openai.ResponseFormatJSONSchemaParam{JSONSchema: animalSchema}
		answer, err := b.sdk().Chat.Completions.New(t.Context(), request)
		require.NoError(t, err)
		var animal struct{ Legs int }
		require.NoError(t, json.Unmarshal([]byte(answer.Choices[0].Message.Content), &animal))
		assert.Equal(t, 8, animal.Legs)
		assert.Len(t, model.Requests(), 2, "one repair")
	})
}

func TestTheOfficialSDKAsksAboutAPicture(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		b, model := serveModel(t, worker, fakemodel.Always(fakemodel.Say("Red.")), aliased)
		answer, err := b.sdk().Chat.Completions.New(t.Context(),
			params(openai.UserMessage([]openai.ChatCompletionContentPartUnionParam{
				openai.TextContentPart("What colour?"),
				openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: fakemodel.Picture}),
			})))
		require.NoError(t, err)
		assert.Equal(t, "Red.", answer.Choices[0].Message.Content)
		assert.Equal(t, []string{fakemodel.Picture}, model.Last().Last().Images)
	})
}
