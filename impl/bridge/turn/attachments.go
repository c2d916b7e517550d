package turn

import (
	"fmt"
	"slices"
)

// LeftOut is the note that the model gets in place of a part which cannot be passed on. A client sends its whole
// history at every step, so to refuse such a part once it is history would end the conversation for good.
func LeftOut(what string) Part {
	return Part{Text: fmt.Sprintf("(The %.60s that stood here could not be passed on to you.)", what)}
}

// NewestTurn returns the index at which the newest turn begins. That turn is the last message or, if that is a result,
// all the results at the end. Instructions that follow belong to it.
func NewestTurn(messages []Message) int {
	start := max(0, len(messages)-1)
	for start > 0 && messages[start].Role == RoleSystem {
		start--
	}
	for start > 0 && messages[start].Role == RoleTool && messages[start-1].Role == RoleTool {
		start--
	}
	return start
}

// ConvertAttachments returns a copy of the messages in which convert has replaced each picture and PDF. It is given
// the index of the part's message. Its error is returned for the newest turn, and leaves a note in any older one.
func ConvertAttachments(messages []Message, convert func(message int, part Part) (Part, error)) ([]Message, error) {
	messages = slices.Clone(messages)
	newest := NewestTurn(messages)
	for i, message := range messages {
		if !message.HasImage() && !message.HasPDF() {
			continue
		}
		messages[i].Parts = slices.Clone(message.Parts)
		for j, part := range message.Parts {
			if part.IsText() {
				continue
			}
			converted, err := convert(i, part)
			switch {
			case err == nil:
				messages[i].Parts[j] = converted
			case i >= newest:
				return nil, err
			case part.PDF != nil:
				messages[i].Parts[j] = LeftOut("PDF")
			default:
				messages[i].Parts[j] = LeftOut("picture")
			}
		}
	}
	return messages, nil
}
