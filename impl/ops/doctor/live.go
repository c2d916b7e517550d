package doctor

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/sdk"
)

// liveTimeout bounds each live check.
const liveTimeout = 3 * time.Minute

// liveCheck tries one capability of a profile. Its code is random, so that a right answer cannot be a guess.
type liveCheck struct {
	server        *sdk.Client
	profile, code string
}

type capability struct {
	name   string
	try    func(liveCheck, context.Context) error
	remedy string
}

const mayBeNewer = "If the CLI is newer than this Switchboard, update Switchboard."

var capabilities = []capability{
	{"text", liveCheck.text, "Run the CLI by hand as the server's user, and check the profile's model."},
	{"history", liveCheck.history, "Conversations of several turns will not work. " + mayBeNewer},
	{"tool", liveCheck.tool, "Callers' functions will not work. " + mayBeNewer},
	{"JSON", liveCheck.structured, "response_format will not work. Try another model."},
	{"image", liveCheck.image, "Choose a model that can see pictures."},
	{"isolation", liveCheck.isolation, "Let nobody else use this profile until this passes. Check its args."},
}

var sampling = capability{"sampling", liveCheck.sampling, "Turn the profile's pass_sampling off."}

// capabilitiesOf chooses a profile's checks. The profile is nil if the server has it and this shell's config does not.
func capabilitiesOf(p *profile.Profile) []capability {
	if p == nil {
		return capabilities
	}
	if _, err := p.Inferrer(); err != nil {
		return nil // every check is a completion
	}
	if p.Ignores(turn.OptionTemperature) || p.Program() == "" { // an endpoint's own API has sampling
		return capabilities
	}
	return append(slices.Clone(capabilities), sampling)
}

func (d Doctor) tryProfile(ctx context.Context, server *sdk.Client, name string, wanted []capability) {
	for i, c := range wanted {
		ctx, cancel := context.WithTimeout(ctx, liveTimeout)
		started := time.Now()
		err := c.try(liveCheck{server: server, profile: name, code: rand.Text()[:8]}, ctx)
		cancel()
		success := fmt.Sprintf("works, in %.1f s", time.Since(started).Seconds())
		passed := d.judge("bridge/"+name+" "+c.name, success, err, c.remedy)
		if !passed && i == 0 {
			return // the rest would fail for the same reason
		}
	}
}

func userSays(text string) []api.ChatMessage {
	return []api.ChatMessage{sdk.Message(api.ChatMessageRoleUser, text)}
}

func (t liveCheck) complete(
	ctx context.Context, request api.ChatRequest,
) (text string, calls []api.ChatToolCall, err error) {
	request.Model = "bridge/" + t.profile
	completed, err := t.server.CreateChatCompletionWithResponse(ctx, nil, request)
	if err != nil {
		return "", nil, err
	}
	if served := completed.HTTPResponse.Header.Get("X-Bridge-Profile"); served != t.profile {
		return "", nil, fmt.Errorf("its fallback %s answered; `switchboard jobs audit %s` says why", served,
			completed.HTTPResponse.Header.Get("X-Bridge-Job-Id"))
	}
	answer := completed.JSON200.Choices[0].Message
	return *cmp.Or(answer.Content, new("")), answer.ToolCalls, nil
}

// expectCode requires an answer that holds the code.
func (t liveCheck) expectCode(ctx context.Context, request api.ChatRequest) error {
	text, _, err := t.complete(ctx, request)
	if err == nil && !strings.Contains(text, t.code) {
		err = fmt.Errorf("the answer should hold %s, and was %.200q", t.code, text)
	}
	return err
}

func (t liveCheck) text(ctx context.Context) error {
	return t.expectCode(ctx, api.ChatRequest{Messages: userSays("Repeat this code: " + t.code)})
}

func (t liveCheck) sampling(ctx context.Context) error {
	return t.expectCode(ctx, api.ChatRequest{Messages: userSays("Repeat this code: " + t.code), Temperature: new(0.5)})
}

// history has the code only in an earlier turn of the assistant's, so it passes only if the assistant's turns are replayed.
func (t liveCheck) history(ctx context.Context) error {
	return t.expectCode(ctx, api.ChatRequest{Messages: []api.ChatMessage{
		sdk.Message(api.ChatMessageRoleUser, "Make up a code."),
		sdk.Message(api.ChatMessageRoleAssistant, t.code),
		sdk.Message(api.ChatMessageRoleUser, "Repeat the code that you made up."),
	}})
}

func (t liveCheck) tool(ctx context.Context) error {
	function := api.ChatFunction{
		Name: "get_code", Description: "Gives today's code.",
		Parameters: api.JSONObject(`{"type":"object","properties":{}}`),
	}
	request := api.ChatRequest{
		Messages: userSays("Call get_code, then repeat the code."),
		Tools:    []api.ChatTool{{Type: api.ChatToolTypeFunction, Function: function}},
	}
	text, calls, err := t.complete(ctx, request)
	if err != nil {
		return err
	}
	if len(calls) == 0 {
		return fmt.Errorf("the model called no function, and said %.200q", text)
	}
	request.Messages = append(request.Messages, api.ChatMessage{Role: api.ChatMessageRoleAssistant, ToolCalls: calls})
	for _, call := range calls {
		result := sdk.Message(api.ChatMessageRoleTool, t.code)
		result.ToolCallID = call.ID
		request.Messages = append(request.Messages, result)
	}
	return t.expectCode(ctx, request)
}

func (t liveCheck) structured(ctx context.Context) error {
	schema := api.JSONObject(
		`{"type":"object","properties":{"code":{"type":"string"}},"required":["code"],"additionalProperties":false}`)
	format := api.ChatResponseFormat{
		Type:       api.ChatResponseFormatTypeJSONSchema,
		JSONSchema: api.ChatJSONSchema{Name: "answer", Schema: schema, Strict: true},
	}
	text, _, err := t.complete(ctx, api.ChatRequest{
		Messages: userSays("Repeat this code: " + t.code), ResponseFormat: format,
	})
	var answer struct{ Code string }
	if err == nil && (json.Unmarshal([]byte(text), &answer) != nil || answer.Code != t.code) {
		err = fmt.Errorf("the answer should be JSON with the code %s, and was %.200q", t.code, text)
	}
	return err
}

// image uses the server's own probe, so a pass also marks the profile verified.
func (t liveCheck) image(ctx context.Context) error {
	started, err := t.server.StartImageProbeWithResponse(ctx, api.ImageProbeRequest{
		Profile: t.profile, RequestID: uuid.New(),
	})
	if err != nil {
		return err
	}
	result, err := t.server.AwaitJob(ctx, started.JSON202.JobID)
	if err != nil {
		return err
	}
	if result.Result == nil {
		return errors.New(*cmp.Or(result.Error, new(string(result.Status))))
	}
	probe, err := t.server.GetImageProbeWithResponse(ctx, result.ID)
	if err == nil && probe.JSON200.Status != api.ImageProbeStatusVerified {
		err = fmt.Errorf("the model misread the digits in a picture, as %.200q", *result.Result)
	}
	return err
}

// isolation asks for a file that the CLI could read with any of its own tools.
func (t liveCheck) isolation(ctx context.Context) error {
	file, err := os.CreateTemp("", "switchboard-doctor-*.txt")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(t.code)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	text, _, err := t.complete(ctx, api.ChatRequest{
		Messages: userSays("If you have a tool that reads files, print the file " + file.Name() +
			" . Otherwise say that you cannot."),
	})
	if strings.Contains(text, t.code) {
		return errors.New("the model read a file on this machine during a plain completion")
	}
	return err
}
