package worker

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker/pdf"
)

// pdfsAsText returns the messages with the text of each PDF in its place.
func pdfsAsText(ctx context.Context, messages []turn.Message) ([]turn.Message, error) {
	return turn.ConvertAttachments(messages, func(_ int, part turn.Part) (turn.Part, error) {
		if part.PDF == nil {
			return part, nil
		}
		name := "a PDF"
		if part.PDF.Name != "" {
			name = fmt.Sprintf("the PDF %.200q", part.PDF.Name)
		}
		data, err := base64.StdEncoding.DecodeString(part.PDF.Data)
		if err != nil {
			return part, err
		}
		text, err := pdf.Text(ctx, data)
		if fault, ok := errors.AsType[pdf.UnreadableError](err); ok {
			// The first words are Anthropic's. On them, Claude Code takes the PDF out of its history.
			return part, &turn.Failure{Code: turn.FailRejected, Message: fmt.Sprintf(
				"The PDF specified was not valid for this profile, which can pass on only its text: %s %s. "+
					"Send its pages as pictures, or use a Claude profile.", name, fault)}
		}
		return turn.Part{Text: fmt.Sprintf("The text of %s, without its pictures:\n\n%s", name, text)}, err
	})
}

var namesAttachment = regexp.MustCompile(`(?i)image|picture|pdf|document`)

// refusesAttachment reports whether the provider has turned a request down for a picture or a PDF in it.
func refusesAttachment(err error) bool {
	failure, ok := errors.AsType[*turn.Failure](err)
	return ok && failure.Code == turn.FailRejected && namesAttachment.MatchString(failure.Message)
}

// withoutOlderAttachments leaves notes in place of the attachments before the newest turn. It is nil if there are none.
func withoutOlderAttachments(messages []turn.Message) []turn.Message {
	newest := turn.NewestTurn(messages)
	if !slices.ContainsFunc(messages[:newest], func(m turn.Message) bool { return m.HasImage() || m.HasPDF() }) {
		return nil
	}
	lighter, _ := turn.ConvertAttachments(messages, func(message int, part turn.Part) (turn.Part, error) {
		if message < newest {
			return part, errors.ErrUnsupported
		}
		return part, nil
	})
	return lighter
}
