package responses

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/api/chat/picture"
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
		return d.Into(&d.Request)
	}
	if text, err := body.Input.AsChatText(); err == nil {
		d.Say(turn.RoleUser, []turn.Part{{Text: text}})
		return d.Into(&d.Request)
	}
	items, _ := body.Input.AsResponseInputItems() // the contract allows nothing else
	for i, item := range items {
		if err := d.item(ctx, item); err != nil {
			return dialect.At(err, "input[%d]", i)
		}
	}
	return d.Into(&d.Request)
}

// item's error needs the item's name put in front.
func (d *decoder) item(ctx context.Context, item api.ResponseInputItem) error {
	switch {
	case item.Role != "" && (item.Type == "" || item.Type == "message"):
		return d.message(item)
	case item.Type == "function_call":
		call := turn.Call{ID: item.CallID, Name: item.Name, Arguments: string(item.Arguments)}
		_ = json.Unmarshal(item.Arguments, &call.Arguments) // a value that is not a string stays as the arguments
		return d.Call(call)
	case item.Type == "function_call_output":
		parts, err := d.parts(item.Output, true)
		if err != nil {
			return dialect.At(err, ".output")
		}
		return dialect.At(d.AddResult(item.CallID, parts), ".call_id")
	case item.Type == "reasoning": // a model takes back only its own, sealed reasoning, which the CLIs do not give out
		return nil
	case item.Type == "item_reference", item.Type == "" && item.ID != "":
		return d.reference(ctx, item.ID)
	case item.Type == "", item.Type == "message":
		return problem.Invalid(".role: it is required.")
	default:
		return dialect.Unsupported(
			".type: an item is a message, function_call, function_call_output, reasoning or item_reference.")
	}
}

func (d *decoder) message(item api.ResponseInputItem) error {
	parts, err := d.parts(item.Content, item.Role == api.ResponseInputItemRoleUser)
	if err != nil {
		return dialect.At(err, ".content")
	}
	if item.Role == api.ResponseInputItemRoleAssistant && item.Phase == "commentary" {
		for i := range parts {
			parts[i].Commentary = true
		}
	}
	if item.Role == api.ResponseInputItemRoleSystem || item.Role == api.ResponseInputItemRoleDeveloper {
		d.Instruct(turn.Message{Parts: parts}.Text())
	} else {
		d.Say(turn.Role(item.Role), parts)
	}
	return nil
}

func (d *decoder) parts(content *api.ResponseContent, picturesAllowed bool) (parts []turn.Part, err error) {
	if content == nil {
		return nil, nil
	}
	if text, err := content.AsChatText(); err == nil {
		return []turn.Part{{Text: text}}, nil
	}
	var pictures picture.Reader
	list, _ := content.AsResponseInputParts() // the contract allows nothing else
	for i, part := range list {
		switch {
		case part.Type == "input_text", part.Type == "output_text", part.Type == "text", part.Type == "refusal":
			parts = append(parts, turn.Part{Text: part.Text + part.Refusal})
		case part.Type == "input_image" && picturesAllowed:
			image, err := pictures.FromURL(part.ImageURL)
			if err != nil {
				return nil, dialect.At(err, "[%d].image_url", i)
			}
			if part.Detail != "" && part.Detail != "auto" {
				d.Drop("input_image.detail")
			}
			parts = append(parts, turn.Part{Image: image})
		default:
			return nil, dialect.Unsupported("[%d].type: a part is text or, from the user or a function, input_image.", i)
		}
	}
	return parts, nil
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
		d.Say(turn.RoleAssistant, answer.Message().Parts)
	case kind != itemPrefixes[turn.EventText] && kind != itemPrefixes[turn.EventReasoning]:
		return missing
	}
	return nil
}
