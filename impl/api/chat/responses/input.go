package responses

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

func (d *decoder) conversation(ctx context.Context, body *api.ResponseRequest) error {
	if body.Instructions != "" {
		d.Instruct(body.Instructions)
	}
	if body.PreviousResponseID != "" {
		earlier, err := d.store.earlier(ctx, body.PreviousResponseID)
		if err != nil {
			return err
		}
		d.Instruct(earlier.Request.System...)
		d.Resume(earlier)
	}
	if body.Input == nil {
		return d.Into(&d.Decoded)
	}
	if text, err := body.Input.AsChatText(); err == nil {
		d.Say(turn.RoleUser, dialect.TextContent(text))
		return d.Into(&d.Decoded)
	}
	items, _ := body.Input.AsResponseInputItems() // the contract allows nothing else
	for i, item := range items {
		if err := d.item(ctx, fmt.Sprintf("input[%d]", i), item); err != nil {
			return err
		}
	}
	return d.Into(&d.Decoded)
}

// item reads the item at that field of the request.
func (d *decoder) item(ctx context.Context, field string, item api.ResponseInputItem) error {
	switch item.Type {
	case "", "message":
		return d.message(ctx, field, item)
	case "agent_message": // what one of Codex's agents tells another
		d.Say(turn.RoleUser, d.content(field+".content", item.Content, true))
	case "function_call", "custom_tool_call", "tool_search_call":
		return dialect.At(d.call(item), "%s", field)
	case "function_call_output", "custom_tool_call_output":
		d.result(field, item)
	case "tool_search_output":
		return d.foundTools(field, item)
	case "additional_tools":
		return dialect.At(d.addTools(item.Tools), "%s.tools", field)
	case "configuration_update":
		d.Request.Effort = cmp.Or(string(item.Reasoning.Effort), d.Request.Effort)
	case "reasoning": // a model takes back only its own, sealed reasoning, which the CLIs do not give out
	case "item_reference":
		return dialect.At(d.reference(ctx, item.ID), "%s", field)
	default:
		var note dialect.Content
		note.AddUnknown(field, item.Type, "An item is a message, a call of your own tools, its output, or a reference.")
		d.Say(turn.RoleUser, note)
	}
	return nil
}

func (d *decoder) message(ctx context.Context, field string, item api.ResponseInputItem) error {
	content := d.content(field+".content", item.Content, item.Role == api.ResponseInputItemRoleUser)
	switch item.Role {
	case api.ResponseInputItemRoleSystem, api.ResponseInputItemRoleDeveloper:
		d.Say(turn.RoleSystem, content)
	case api.ResponseInputItemRoleUser:
		d.Say(turn.RoleUser, content)
	case api.ResponseInputItemRoleAssistant:
		for i := range content.Parts {
			content.Parts[i].Commentary = item.Phase == "commentary"
		}
		d.Say(turn.RoleAssistant, content)
	default:
		if item.Type == "" && item.ID != "" { // a reference may leave its type out too
			return dialect.At(d.reference(ctx, item.ID), "%s", field)
		}
		return problem.Invalid("%s.role: it is required.", field)
	}
	return nil
}

func (d *decoder) call(item api.ResponseInputItem) error {
	call := turn.Call{ID: item.CallID, Name: flatName(item.Namespace, item.Name), Arguments: string(item.Arguments)}
	switch item.Type {
	case "custom_tool_call":
		call.Arguments = customArguments(item.Input)
	case "tool_search_call":
		if item.Execution != byClient { // the vendor's own search needs no result
			return nil
		}
		call.Name = kindToolSearch
	default:
		_ = json.Unmarshal(item.Arguments, &call.Arguments) // a value that is not a string stays as the arguments
	}
	d.deferred.Found(call.Name)
	return d.Call(call)
}

func (d *decoder) result(field string, item api.ResponseInputItem) {
	content := d.content(field+".output", item.Output, true)
	// Codex sends further outputs of a custom tool that is still running, and notices that answer no call.
	isNotice := item.Type == "custom_tool_call_output" || item.CallID == "" && item.Name != ""
	if isNotice && !d.Awaits(item.CallID) {
		d.Say(turn.RoleUser, content)
		return
	}
	d.AddResult(field+".call_id", item.CallID, content)
}

// foundTools offers what a search for tools has found, and tells the model their names.
func (d *decoder) foundTools(field string, item api.ResponseInputItem) error {
	if err := d.addTools(item.Tools); err != nil {
		return dialect.At(err, "%s.tools", field)
	}
	if item.Execution == byClient {
		text := "No function was found."
		if names := flatNames(item.Tools); len(names) > 0 {
			text = "These functions can now be called: " + strings.Join(names, ", ")
		}
		d.AddResult(field+".call_id", item.CallID, dialect.TextContent(text))
	}
	return nil
}

func (d *decoder) content(field string, from *api.ResponseContent, mayAttach bool) (content dialect.Content) {
	if from == nil {
		return content
	}
	if text, err := from.AsChatText(); err == nil {
		return dialect.TextContent(text)
	}
	parts, _ := from.AsResponseInputParts()
	if parts == nil {
		only, _ := from.AsResponseInputPart() // the contract allows nothing else
		parts = append(parts, only)
	}
	for i, part := range parts {
		field := fmt.Sprintf("%s[%d]", field, i)
		switch {
		case part.Type == "input_text", part.Type == "output_text", part.Type == "text", part.Type == "refusal":
			content.AddText(part.Text + part.Refusal)
		case part.Type == "encrypted_content": // Codex's name for what its model wrote. Ours write in the clear.
			content.AddText(part.EncryptedContent)
		case part.Type == "input_image" && mayAttach:
			content.AddPictureURL(field+".image_url", part.ImageURL)
			if part.Detail != "" && part.Detail != "auto" {
				d.Drop("input_image.detail")
			}
		case part.Type == "input_file" && mayAttach && part.FileData == "":
			content.AddRemoteFile(field)
		case part.Type == "input_file" && mayAttach:
			content.AddFile(field, part.Filename, part.FileData)
		default:
			content.AddUnknown(field, part.Type, "A part is text or, from the user or a function, input_image or input_file.")
		}
	}
	return content
}

// reference adds an item of a stored response's output.
func (d *decoder) reference(ctx context.Context, id string) error {
	missing := problem.New(http.StatusNotFound, "item_not_found",
		".id: no stored response of yours has this item. Send the item itself, or do not set store to false.")
	kind, jobID, repeat := parseItemID(id)
	answer, known := d.answers[jobID]
	if !known {
		var err error
		answer, err = d.store.answer(ctx, jobID)
		if isMissing(err) {
			return missing
		}
		if err != nil {
			return err
		}
		d.answers[jobID] = answer
	}
	switch {
	case kind == itemPrefixes[turn.EventCall] && repeat < len(answer.Calls):
		return d.Call(answer.Calls[repeat])
	case kind == itemPrefixes[turn.EventText] && repeat == 0: // the first stands for all the text
		d.Say(turn.RoleAssistant, dialect.TextContent(answer.Text))
	case kind != itemPrefixes[turn.EventText] && kind != itemPrefixes[turn.EventReasoning]:
		return missing
	}
	return nil
}
