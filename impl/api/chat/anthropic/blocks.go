package anthropic

import (
	"slices"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/api/chat/picture"
	"github.com/switchboard/switchboard/impl/bridge/turn"
)

func (d *decoder) conversation(body *api.AnthropicRequest) error {
	if err := d.instructions(body.System); err != nil {
		return dialect.At(err, "system")
	}
	for i, message := range body.Messages {
		read := d.userTurn
		switch message.Role {
		case api.AnthropicTurnRoleSystem:
			read = d.instructions
		case api.AnthropicTurnRoleAssistant:
			read = d.assistantTurn
		case api.AnthropicTurnRoleUser:
		}
		if err := read(&message.Content); err != nil {
			return dialect.At(err, "messages[%d].content", i)
		}
	}
	return d.Into(&d.Request)
}

// each visits either form of content as blocks. The error needs the content's name put in front.
func each(content *api.AnthropicContent, visit func(api.AnthropicInputBlock) error) error {
	if content == nil {
		return nil
	}
	if text, err := content.AsChatText(); err == nil {
		return visit(api.AnthropicInputBlock{Type: "text", Text: text})
	}
	blocks, _ := content.AsAnthropicInputBlocks() // the contract allows nothing else
	for i, block := range blocks {
		if err := visit(block); err != nil {
			return dialect.At(err, "[%d]", i)
		}
	}
	return nil
}

func (d *decoder) instructions(content *api.AnthropicContent) error {
	return each(content, func(block api.AnthropicInputBlock) error {
		if block.Type != "text" {
			return dialect.Unsupported(".type: instructions are text.")
		}
		d.Instruct(block.Text)
		return nil
	})
}

func (d *decoder) assistantTurn(content *api.AnthropicContent) error {
	var parts []turn.Part
	var calls []turn.Call
	err := each(content, func(block api.AnthropicInputBlock) error {
		switch block.Type {
		case "text":
			parts = append(parts, turn.Part{Text: block.Text})
		case "tool_use":
			calls = append(calls, turn.Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		case "thinking", "redacted_thinking": // a model takes back only signed reasoning, which the CLIs do not give out
		default:
			return dialect.Unsupported(".type: the assistant's blocks are text, thinking and tool_use.")
		}
		return nil
	})
	if err != nil {
		return err
	}
	d.Say(turn.RoleAssistant, parts)
	for _, call := range calls {
		if err := d.Call(call); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) userTurn(content *api.AnthropicContent) error {
	var said userContent
	err := each(content, func(block api.AnthropicInputBlock) error {
		if block.Type != "tool_result" {
			return said.add(block)
		}
		var result userContent
		if block.IsError { // the neutral turn, like OpenAI's, has no mark for this
			result.parts = []turn.Part{{Text: "The call failed."}}
		}
		if err := each(block.Content, result.add); err != nil {
			return dialect.At(err, ".content")
		}
		return dialect.At(d.AddResult(block.ToolUseID, result.parts), ".tool_use_id")
	})
	if len(said.parts) > 0 {
		d.Say(turn.RoleUser, said.parts)
	}
	return err
}

// userContent is what a user or a function gives the model.
type userContent struct {
	parts    []turn.Part
	pictures picture.Reader
}

func (m *userContent) add(block api.AnthropicInputBlock) (err error) {
	part := turn.Part{Text: block.Text}
	switch source := block.Source; {
	case block.Type == "text":
	case block.Type == "image" && source.Type == "base64":
		part.Image, err = m.pictures.FromBase64(source.Data)
	case block.Type == "image":
		part.Image, err = m.pictures.FromURL(source.URL)
	case block.Type == "document" && source.Type == "text":
		texts := []string{block.Title, block.Context, source.Data}
		part.Text = strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
	default:
		return dialect.Unsupported(".type: the user's blocks are text, image, tool_result, and a document of plain text.")
	}
	m.parts = append(m.parts, part)
	return dialect.At(err, ".source")
}
