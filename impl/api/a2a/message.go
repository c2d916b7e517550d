package a2a

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/models"
)

// freeForm is the skill of a message that names no action. No action can have this name.
const freeForm = "(message)"

// verbatim is the JSON in a message as it was sent. The SDK reads every number as a float64, which rounds a long id.
type verbatim struct {
	Parts    []struct{ Data json.RawMessage }
	Metadata json.RawMessage
}

func readVerbatim(call []byte) (verbatim, error) {
	var sent struct{ Params struct{ Message verbatim } }
	err := json.NewDecoder(bytes.NewReader(call)).Decode(&sent)
	return sent.Params.Message, err
}

// toInbox reads text parts as the message, a data part as its parameters, and metadata.action as its action.
func toInbox(
	sender string, message *a2a.Message, call []byte, files []models.InboxAttachment,
) (request api.InboxSendRequest, err error) {
	sent, err := readVerbatim(call)
	if err != nil || len(sent.Parts) != len(message.Parts) { // a name that is given twice can make them differ
		return request, a2a.ErrInvalidParams
	}
	var texts []string
	rawParts := 0
	for i, part := range message.Parts {
		switch content := gateway.Or(part, a2a.Part{}).Content.(type) {
		case a2a.Text:
			texts = append(texts, string(content))
		case a2a.Data:
			if request.Parameters != nil {
				return request, a2a.NewError(a2a.ErrInvalidParams, "A message takes one data part.")
			}
			request.Parameters = sent.Parts[i].Data
		case a2a.Raw:
			rawParts++
		default:
			return request, a2a.NewError(a2a.ErrUnsupportedContentType,
				"This inbox fetches no URL. Send the file's bytes, or its link in a text part.")
		}
	}
	if rawParts != len(files) { // the SDK also reads names in another letter case, whose files would be lost
		return request, a2a.NewError(a2a.ErrInvalidParams, "A file's part must spell its fields as the protocol does.")
	}
	text := strings.TrimSpace(strings.Join(texts, "\n\n"))
	firstLine, _, _ := strings.Cut(text, "\n")
	request.Subject = fmt.Sprintf("%.150s", strings.TrimSpace(firstLine))
	if request.Subject != text {
		request.Body = text
	}

	metadata := func(key string) string {
		value, _ := message.Metadata[key].(string)
		return value
	}
	if metadata("action") != freeForm {
		request.Action = metadata("action")
	}
	request.From.Agent = cmp.Or(metadata("agent"), sender)
	// A new context is made of the message's id, so that the same message sent again is the same request.
	request.ThreadID = cmp.Or(message.ContextID, "ctx_"+models.Hash([]byte(message.ID))[:24])
	if message.ContextID == "" && len(message.ReferenceTasks) > 0 &&
		strings.HasPrefix(string(message.ReferenceTasks[0]), "msg_") {
		request.ThreadID, request.ReplyTo = "", string(message.ReferenceTasks[0])
	}
	if text == "" && len(files) > 0 && request.Action == "" {
		request.Subject = files[0].Name
	}
	if message.Metadata != nil {
		request.Metadata = sent.Metadata
	}
	return request, nil
}
