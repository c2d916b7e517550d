package openai

import (
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/api/chat/picture"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// message's error needs the message's name put in front.
func (d *decoder) message(from api.ChatMessage) error {
	role := from.Role
	parts, err := d.parts(from.Content, role == api.ChatMessageRoleUser || role == api.ChatMessageRoleTool)
	if err != nil {
		return err
	}
	if len(from.ToolCalls) > 0 && role != api.ChatMessageRoleAssistant {
		return problem.Invalid(".tool_calls: only an assistant message has them.")
	}
	if from.Name != "" && role != api.ChatMessageRoleTool {
		d.Drop("messages.name")
	}

	switch role {
	case api.ChatMessageRoleSystem, api.ChatMessageRoleDeveloper:
		d.Instruct(turn.Message{Parts: parts}.Text())
	case api.ChatMessageRoleTool:
		return dialect.At(d.AddResult(from.ToolCallID, parts), ".tool_call_id")
	default:
		d.Say(turn.Role(role), parts)
	}
	for i, call := range from.ToolCalls {
		if err := d.Call(turn.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments}); err != nil {
			return dialect.At(err, ".tool_calls[%d].id", i)
		}
	}
	return nil
}

func (d *decoder) parts(content *api.ChatContent, picturesAllowed bool) (parts []turn.Part, err error) {
	var pictures picture.Reader
	for i, part := range partsOf(content) {
		switch {
		case part.Type == "text" && part.Text != nil:
			parts = append(parts, turn.Part{Text: *part.Text})
		case part.Type == "text":
			return nil, problem.Invalid(".content[%d].text: it is required.", i)
		case part.Type == "refusal":
			parts = append(parts, turn.Part{Text: part.Refusal})
		case part.Type == "image_url" && picturesAllowed:
			image, err := pictures.FromURL(part.ImageURL.URL)
			if err != nil {
				return nil, dialect.At(err, ".content[%d].image_url", i)
			}
			if detail := part.ImageURL.Detail; detail != "" && detail != "auto" {
				d.Drop("image_url.detail")
			}
			parts = append(parts, turn.Part{Image: image})
		default:
			return nil, dialect.Unsupported(".content[%d].type: a part is text or, in a user or tool message, image_url.", i)
		}
	}
	return parts, nil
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
