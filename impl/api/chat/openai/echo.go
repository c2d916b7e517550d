package openai

import (
	"cmp"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// Echo renders a stored request for Job.completion. That field exists for clients of the reference API, which check
// it against a narrower schema than we accept. Unless the request fits that schema too, Echo returns the zero request,
// which is left out. Our own clients read GET /v1/bridge/jobs/{id}/input instead.
func Echo(model string, request turn.Request) api.ChatRequest {
	if !fitsNarrowSchema(request) {
		return api.ChatRequest{}
	}
	echo := api.ChatRequest{Model: model, ToolChoice: echoToolChoice(request.ToolChoice)}
	for _, text := range request.System {
		echo.Messages = append(echo.Messages, api.ChatMessage{
			Role: api.ChatMessageRoleSystem, Content: echoContent([]turn.Part{{Text: text}}),
		})
	}
	for _, message := range request.Messages {
		echo.Messages = append(echo.Messages, api.ChatMessage{
			Role: api.ChatMessageRole(message.Role), Content: echoContent(message.Parts),
			ToolCalls: toolCalls(message.Calls), ToolCallID: message.CallID,
		})
	}
	for _, tool := range request.Tools {
		function := api.ChatFunction{
			Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters, Strict: tool.Strict,
		}
		echo.Tools = append(echo.Tools, api.ChatTool{Type: api.ChatToolTypeFunction, Function: function})
	}
	if request.SerialCalls {
		echo.ParallelToolCalls = new(false)
	}
	format := request.Format
	echo.ResponseFormat = api.ChatResponseFormat{
		Type: api.ChatResponseFormatType(format.Kind),
		JSONSchema: api.ChatJSONSchema{
			Name: format.Name, Description: format.Description, Schema: format.Schema, Strict: format.Strict,
		},
	}
	return echo
}

// The From methods below fail only where encoding JSON does, and these values always encode.

func echoContent(parts []turn.Part) *api.ChatContent {
	var content api.ChatContent
	switch {
	case len(parts) == 0:
		_ = content.FromChatText("")
	case len(parts) == 1 && parts[0].Image == nil:
		_ = content.FromChatText(parts[0].Text)
	default:
		rendered := make(api.ChatParts, len(parts))
		for i, part := range parts {
			rendered[i] = api.ChatPart{Type: "text", Text: &part.Text}
			if part.Image != nil {
				rendered[i] = api.ChatPart{
					Type:     "image_url",
					ImageURL: api.ChatImage{URL: "data:" + part.Image.MediaType + ";base64," + part.Image.Data},
				}
			}
		}
		_ = content.FromChatParts(rendered)
	}
	return &content
}

func echoToolChoice(choice turn.ToolChoice) *api.ChatToolChoice {
	var rendered api.ChatToolChoice
	switch {
	case choice.Name != "":
		_ = rendered.FromChatNamedTool(api.ChatNamedTool{
			Type: api.ChatNamedToolTypeFunction, Function: api.ChatFunctionName{Name: choice.Name},
		})
	case choice.Mode != turn.ToolsAuto:
		_ = rendered.FromChatToolMode(api.ChatToolMode(choice.Mode))
	default:
		return nil
	}
	return &rendered
}

var plainName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func fitsNarrowSchema(r turn.Request) bool {
	oddTool := func(tool turn.Tool) bool {
		return !plainName.MatchString(tool.Name) || utf8.RuneCountInString(tool.Description) > 10_000
	}
	oddCall := func(call turn.Call) bool { return !plainName.MatchString(call.Name) || len(call.ID) > 200 }
	oddMessage := func(m turn.Message) bool {
		return len(m.Calls) > 16 || slices.ContainsFunc(m.Calls, oddCall) || m.HasPDF()
	}
	tuned := r.Model != "" || len(r.Stop) > 0 || r.MaxTokens > 0 || r.Effort != "" || cmp.Or(r.Temperature, r.TopP) != nil
	return !tuned && r.Search == "" && len(r.System)+len(r.Messages) <= 128 && len(r.Tools) <= 32 &&
		!slices.ContainsFunc(r.Tools, oddTool) && !slices.ContainsFunc(r.Messages, oddMessage) &&
		(r.Format.Kind != turn.FormatJSONSchema || plainName.MatchString(r.Format.Name))
}
