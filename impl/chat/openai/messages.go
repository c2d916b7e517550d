package openai

import (
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/chat/picture"
	"github.com/switchboard/switchboard/impl/problem"
	"github.com/switchboard/switchboard/impl/turn"
)

// conversation gathers a request's messages.
type conversation struct {
	system []string
	// exchanges holds each message followed by the results of its calls. Models need a result straight after
	// its call, and some editors put a user message in between.
	exchanges [][]turn.Message
	// unanswered holds, by id, the exchange of each call that has no result yet.
	unanswered map[string]int
	dropped    []string
}

func (c *conversation) all(messages []api.ChatMessage) error {
	c.unanswered = map[string]int{}
	for i, message := range messages {
		if err := c.add(message); err != nil {
			refusal := *problem.From(err)
			refusal.Message = fmt.Sprintf("messages[%d]%s", i, refusal.Message)
			return &refusal
		}
	}
	return nil
}

// add's error goes on from the name of the message.
func (c *conversation) add(from api.ChatMessage) error {
	role := from.Role
	parts, err := c.parts(from.Content, role == api.ChatMessageRoleUser || role == api.ChatMessageRoleTool)
	if err != nil {
		return err
	}
	if len(from.ToolCalls) > 0 && role != api.ChatMessageRoleAssistant {
		return problem.Invalid(".tool_calls: only an assistant message has them.")
	}
	if from.Name != "" && role != api.ChatMessageRoleTool {
		c.drop("messages.name")
	}

	message := turn.Message{Role: turn.Role(role), Parts: parts}
	switch role {
	case api.ChatMessageRoleSystem, api.ChatMessageRoleDeveloper:
		c.system = append(c.system, message.Text())
	case api.ChatMessageRoleTool:
		exchange, open := c.unanswered[from.ToolCallID]
		if !open {
			return problem.Invalid(".tool_call_id: no earlier assistant message has a call with this id that still needs a result.")
		}
		delete(c.unanswered, from.ToolCallID)
		message.CallID = from.ToolCallID
		c.exchanges[exchange] = append(c.exchanges[exchange], message)
	default:
		for i, call := range from.ToolCalls {
			if exchange, open := c.unanswered[call.ID]; open && exchange == len(c.exchanges) {
				return problem.Invalid(".tool_calls[%d].id: another call of this message has it.", i)
			}
			c.unanswered[call.ID] = len(c.exchanges)
			message.Calls = append(message.Calls, turn.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
		}
		c.exchanges = append(c.exchanges, []turn.Message{message})
	}
	return nil
}

// parts leaves out empty text, so that "" and null, which SDKs use alike, make the same history.
func (c *conversation) parts(content *api.ChatContent, picturesAllowed bool) (parts []turn.Part, err error) {
	var pictures picture.Allowance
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
				return nil, picture.Refuse(fmt.Sprintf(".content[%d].image_url", i), err)
			}
			if detail := part.ImageURL.Detail; detail != "" && detail != "auto" {
				c.drop("image_url.detail")
			}
			parts = append(parts, turn.Part{Image: image})
		default:
			return nil, unsupported(".content[%d].type: a part is text or, in a user or tool message, image_url.", i)
		}
	}
	return slices.DeleteFunc(parts, func(part turn.Part) bool { return part == turn.Part{} }), nil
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

func (c *conversation) drop(name string) {
	if !slices.Contains(c.dropped, name) {
		c.dropped = append(c.dropped, name)
	}
}

func (c *conversation) turns() (system []string, messages []turn.Message) {
	if len(c.exchanges) > 0 {
		return c.system, slices.Concat(c.exchanges...)
	}
	// OpenAI answers instructions alone. A CLI needs a user's turn, so the last instruction becomes one.
	last := len(c.system) - 1
	return c.system[:last], []turn.Message{{Role: turn.RoleUser, Parts: []turn.Part{{Text: c.system[last]}}}}
}
