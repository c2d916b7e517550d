package anthropic

import (
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// billingHeader begins the first system block of Claude Code's requests. It is meant for Anthropic's servers, and not
// for the model. Passed on, it would take the place of the line that the worker's own CLI sends.
const billingHeader = "x-anthropic-billing-header:"

func (d *decoder) conversation(body *api.AnthropicRequest) error {
	if err := d.systemPrompt(body.System); err != nil {
		return err
	}
	for i, message := range body.Messages {
		read := d.userTurn
		switch message.Role {
		case api.AnthropicTurnRoleSystem:
			read = d.systemTurn
		case api.AnthropicTurnRoleAssistant:
			read = d.assistantTurn
		case api.AnthropicTurnRoleUser:
		}
		if err := read(blocksOf(fmt.Sprintf("messages[%d].content", i), &message.Content)); err != nil {
			return err
		}
	}
	return d.Into(&d.Decoded)
}

// block is a block together with its place in the request.
type block struct {
	api.AnthropicInputBlock
	field string
}

// blocksOf reads any form of the content at a field as blocks.
func blocksOf(field string, content *api.AnthropicContent) []block {
	if content == nil {
		return nil
	}
	if text, err := content.AsChatText(); err == nil {
		return []block{{api.AnthropicInputBlock{Type: "text", Text: text}, field}}
	}
	// The contract lets through only one thing that does not decode: the source of a search result, which is a string.
	list, _ := content.AsAnthropicInputBlocks()
	if list == nil {
		only, _ := content.AsAnthropicInputBlock()
		return []block{{only, field}}
	}
	blocks := make([]block, len(list))
	for i, one := range list {
		blocks[i] = block{one, fmt.Sprintf("%s[%d]", field, i)}
	}
	return blocks
}

func (d *decoder) systemPrompt(content *api.AnthropicContent) error {
	for _, b := range blocksOf("system", content) {
		if b.Type != "text" {
			return dialect.Unsupported("%s.type: instructions are text.", b.field)
		}
		if !strings.HasPrefix(b.Text, billingHeader) {
			d.Instruct(b.Text)
		} else if _, rest, _ := strings.Cut(b.Text, "\n"); rest != "" {
			d.Instruct(rest)
		}
	}
	return nil
}

func (d *decoder) systemTurn(blocks []block) error {
	var content dialect.Content
	for _, b := range blocks {
		switch b.Type {
		case "text":
			content.AddText(b.Text)
		case "tool_addition", "tool_removal":
			if err := d.changeTools(b); err != nil {
				return err
			}
		default:
			content.AddUnknown(b.field, b.Type, "The system's blocks are text, tool_addition and tool_removal.")
		}
	}
	d.Say(turn.RoleSystem, content)
	return nil
}

func (d *decoder) assistantTurn(blocks []block) error {
	var content dialect.Content
	var calls []block
	for _, b := range blocks {
		switch b.Type {
		case "text":
			content.AddText(b.Text)
		case "tool_use":
			calls = append(calls, b)
		case "thinking", "redacted_thinking": // a model takes back only signed reasoning, which the CLIs do not give out
		case "compaction": // the vendor's summary of what came before
			d.addAll(&content, b.field+".content", b.Content)
		default:
			content.AddUnknown(b.field, b.Type, "The assistant's blocks are text, thinking and tool_use.")
		}
	}
	d.Say(turn.RoleAssistant, content)
	for _, b := range calls {
		d.deferred.Found(b.Name)
		if err := d.Call(turn.Call{ID: b.ID, Name: b.Name, Arguments: string(b.Input)}); err != nil {
			return dialect.At(err, "%s", b.field)
		}
	}
	return nil
}

func (d *decoder) userTurn(blocks []block) error {
	var said dialect.Content
	for _, b := range blocks {
		if b.Type != "tool_result" {
			d.add(&said, b)
			continue
		}
		var result dialect.Content
		if b.IsError { // the neutral turn, like OpenAI's, has no mark for this
			result.AddText("The call failed.")
		}
		d.addAll(&result, b.field+".content", b.Content)
		d.AddResult(b.field+".tool_use_id", b.ToolUseID, result)
	}
	if len(said.Parts) > 0 {
		d.Say(turn.RoleUser, said)
	}
	return nil
}

func (d *decoder) addAll(to *dialect.Content, field string, content *api.AnthropicContent) {
	for _, b := range blocksOf(field, content) {
		d.add(to, b)
	}
}

// add adds a block that a user or a function gives the model.
func (d *decoder) add(to *dialect.Content, b block) {
	switch {
	case b.Type == "text":
		to.AddText(b.Text)
	case b.Type == "image" && b.Source.Type == "base64":
		to.AddPictureData(b.field+".source", b.Source.Data)
	case b.Type == "image":
		to.AddPictureURL(b.field+".source", b.Source.URL)
	case b.Type == "document":
		d.addDocument(to, b)
	case b.Type == "search_result":
		to.AddText(b.Title)
		d.addAll(to, b.field+".content", b.Content)
	case b.Type == "tool_reference":
		d.deferred.Found(b.ToolName)
		to.AddText(fmt.Sprintf("The function %s can now be called.", b.ToolName))
	default:
		to.AddUnknown(b.field, b.Type,
			"The user's blocks are text, image, document, search_result, tool_result and tool_reference.")
	}
}

func (d *decoder) addDocument(to *dialect.Content, b block) {
	field := b.field + ".source"
	switch b.Source.Type {
	case "base64":
		to.AddText(b.Context)
		to.AddFile(field, b.Title, b.Source.Data)
	case "text":
		texts := []string{b.Title, b.Context, b.Source.Data}
		to.AddText(strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n"))
	case "content":
		to.AddText(b.Title)
		to.AddText(b.Context)
		d.addAll(to, field+".content", b.Source.Content)
	default:
		to.AddRemoteFile(field)
	}
}
