package openai

import (
	"fmt"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// message reads the message at that field of the request.
func (d *decoder) message(field string, from api.ChatMessage) error {
	role := from.Role
	content, err := d.content(field, from.Content, role == api.ChatMessageRoleUser || role == api.ChatMessageRoleTool)
	if err != nil {
		return err
	}
	if len(from.ToolCalls) > 0 && role != api.ChatMessageRoleAssistant {
		return problem.Invalid("%s.tool_calls: only an assistant message has them.", field)
	}
	if from.Name != "" && role != api.ChatMessageRoleTool {
		d.Drop("messages.name")
	}

	switch role {
	case api.ChatMessageRoleSystem, api.ChatMessageRoleDeveloper:
		d.Say(turn.RoleSystem, content)
	case api.ChatMessageRoleTool:
		d.AddResult(field+".tool_call_id", from.ToolCallID, content)
	default:
		d.Say(turn.Role(role), content)
	}
	for i, call := range from.ToolCalls {
		if err := d.Call(turn.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments}); err != nil {
			return dialect.At(err, "%s.tool_calls[%d].id", field, i)
		}
	}
	return nil
}

func (d *decoder) content(message string, from *api.ChatContent, mayAttach bool) (content dialect.Content, err error) {
	for i, part := range partsOf(from) {
		field := fmt.Sprintf("%s.content[%d]", message, i)
		switch {
		case part.Type == "text" && part.Text != nil:
			content.AddText(*part.Text)
		case part.Type == "text":
			return content, problem.Invalid("%s.text: it is required.", field)
		case part.Type == "refusal":
			content.AddText(part.Refusal)
		case part.Type == "image_url" && mayAttach:
			content.AddPictureURL(field+".image_url", part.ImageURL.URL)
			if detail := part.ImageURL.Detail; detail != "" && detail != "auto" {
				d.Drop("image_url.detail")
			}
		case part.Type == "file" && mayAttach && part.File.FileData == "":
			content.AddRemoteFile(field + ".file")
		case part.Type == "file" && mayAttach:
			content.AddFile(field+".file", part.File.Filename, part.File.FileData)
		default:
			content.AddUnknown(field, part.Type, "A part is text or, in a user or tool message, image_url or file.")
		}
	}
	return content, nil
}

// partsOf reads either form of content. The contract allows no third.
func partsOf(content *api.ChatContent) []api.ChatPart {
	if content == nil {
		return nil
	}
	if text, err := content.AsChatText(); err == nil {
		return []api.ChatPart{{Type: "text", Text: &text}}
	}
	parts, _ := content.AsChatParts()
	return parts
}
