package view

import (
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// Input renders what an inference job was asked.
func Input(request turn.Request) api.JobInput {
	return api.JobInput{
		System:   append([]string{}, request.System...),
		Messages: gateway.Each(request.Messages, inputMessage),
		Tools: gateway.Each(request.Tools, func(tool turn.Tool) api.ChatFunction {
			return api.ChatFunction{
				Name: tool.Name, Description: tool.Description, Parameters: tool.Parameters, Strict: tool.Strict,
			}
		}),
		Schema: request.Format.Schema,
	}
}

func inputMessage(message turn.Message) api.JobInputMessage {
	rendered := api.JobInputMessage{Role: string(message.Role), Text: message.Text(), CallID: message.CallID}
	for _, part := range message.Parts {
		if part.Image != nil {
			rendered.Images = append(rendered.Images, "data:"+part.Image.MediaType+";base64,"+part.Image.Data)
		}
		if part.PDF != nil {
			rendered.Documents = append(rendered.Documents, "data:application/pdf;base64,"+part.PDF.Data)
		}
	}
	for _, call := range message.Calls {
		rendered.Calls = append(rendered.Calls, api.ChatToolCall{
			ID: call.ID, Type: "function", Function: api.ChatFunctionCall{Name: call.Name, Arguments: call.Arguments},
		})
	}
	return rendered
}
