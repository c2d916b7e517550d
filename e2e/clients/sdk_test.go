//go:build integration

package clients_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchboard/switchboard/e2e/fakemodel"
	"github.com/switchboard/switchboard/e2e/harness"
	"github.com/switchboard/switchboard/gen/api"
)

// scenario is the model's side of tools/clients/scenario.ts. Each answer is made of what must have reached the model.
func scenario(request *fakemodel.Request) fakemodel.Reply {
	last := request.Last()
	asked := func(prompt string) bool { return strings.Contains(last.Text(), prompt) }
	switch {
	case len(last.Results) > 0:
		return fakemodel.Say("The scales say: ", last.Results[0].Text)
	case asked("Say hello."):
		return fakemodel.Say("Hello.")
	case asked("What did you say?") && len(request.Turns) == 3:
		return fakemodel.Say("I said: ", request.Turns[1].Text())
	case asked("Count to three."):
		return fakemodel.Say("One, ", "två, ", "三.")
	case asked("Weigh box a.") && slices.Contains(request.ToolNames(), "weigh"):
		return fakemodel.Reply{
			Text: []string{"One moment."}, Calls: []fakemodel.Call{{Name: "weigh", Arguments: `{"box":"a"}`}},
		}
	case asked("Describe a spider.") && request.Contains("legs"):
		return fakemodel.Say(`{"name":"spider",`, `"legs":8}`)
	case asked("What is this?") && slices.Equal(last.Images, []string{fakemodel.Picture}):
		return fakemodel.Say("A dot.")
	default:
		return fakemodel.Say("This is not in the scenario.")
	}
}

type animal struct {
	Name string
	Legs int
}

type report struct {
	Chat, Again, Tools, Image string
	Stream                    []string
	Typed                     animal
}

var wanted = report{
	Chat: "Hello.", Again: "I said: Hello.", Stream: []string{"One, ", "två, ", "三."},
	Tools: "The scales say: box a is 12 kg", Typed: animal{"spider", 8}, Image: "A dot.",
}

func TestSDKsNeedOnlyAURLAndAKey(t *testing.T) {
	t.Parallel()
	harness.OnEachWorker(t, func(t *testing.T, worker string) {
		server, _ := serve(t, worker, scenario)
		key := server.Token("app", api.ScopeRead, api.ScopeSubmit)
		env := []string{
			"OPENAI_BASE_URL=" + server.URL + "/v1", "OPENAI_API_KEY=" + key,
			"ANTHROPIC_BASE_URL=" + server.URL, "ANTHROPIC_API_KEY=" + key, "PICTURE=" + fakemodel.Picture,
		}
		clients := []string{
			"anthropic.ts", "openai-responses.ts", "openai-chat.ts", "openai_python.py", "ai.ts", "agents.ts",
			"langchain.ts",
		}
		for _, name := range clients {
			t.Run(name, func(t *testing.T) {
				assert.Equal(t, wanted, script[report](t, env, name))
			})
		}
		t.Run("go", func(t *testing.T) {
			client := openai.NewClient(option.WithBaseURL(server.URL+"/v1"), option.WithAPIKey(key),
				option.WithHTTPClient(server.HTTP()))
			assert.Equal(t, wanted, playInGo(t, client.Responses))
		})
	})
}

// playInGo takes the scenario's steps on the Responses API. e2e/bridge has this SDK on Chat Completions.
func playInGo(t *testing.T, service responses.ResponseService) (got report) {
	type params = responses.ResponseNewParams
	type input = responses.ResponseNewParamsInputUnion
	saying := func(text string) input { return input{OfString: openai.String(text)} }
	create := func(request params) *responses.Response {
		request.Model = "bridge/default"
		response, err := service.New(t.Context(), request)
		require.NoError(t, err)
		return response
	}

	hello := create(params{Input: saying("Say hello.")})
	got.Chat = hello.OutputText()
	got.Again = create(params{Input: saying("What did you say?"), PreviousResponseID: openai.String(hello.ID)}).OutputText()

	stream := service.NewStreaming(t.Context(), params{Model: "bridge/default", Input: saying("Count to three.")})
	for stream.Next() {
		if event := stream.Current(); event.Type == "response.output_text.delta" {
			got.Stream = append(got.Stream, event.Delta)
		}
	}
	require.NoError(t, stream.Err())

	tools := []responses.ToolUnionParam{responses.ToolParamOfFunction("weigh", object{"type": "object"}, false)}
	calling := create(params{Input: saying("Weigh box a."), Tools: tools})
	call := calling.Output[len(calling.Output)-1].AsFunctionCall()
	assert.JSONEq(t, `{"box":"a"}`, call.Arguments)
	result := responses.ResponseInputItemParamOfFunctionCallOutput("box a is 12 kg")
	result.OfFunctionCallOutput.CallID = openai.String(call.CallID)
	got.Tools = create(params{
		Input: input{OfInputItemList: responses.ResponseInputParam{result}}, Tools: tools,
		PreviousResponseID: openai.String(calling.ID),
	}).OutputText()

	format := responses.ResponseFormatTextConfigParamOfJSONSchema("animal", object{
		"type": "object", "required": []string{"legs"},
	})
	typed := create(params{Input: saying("Describe a spider."), Text: responses.ResponseTextConfigParam{Format: format}})
	require.NoError(t, json.Unmarshal([]byte(typed.OutputText()), &got.Typed))

	shown := responses.ResponseInputItemParamOfMessage(responses.ResponseInputMessageContentListParam{
		responses.ResponseInputContentParamOfInputText("What is this?"),
		{OfInputImage: &responses.ResponseInputImageParam{ImageURL: openai.String(fakemodel.Picture)}},
	}, responses.EasyInputMessageRoleUser)
	got.Image = create(params{Input: input{OfInputItemList: responses.ResponseInputParam{shown}}}).OutputText()
	return got
}
