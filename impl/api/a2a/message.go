package a2a

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox"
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
func toInbox(sender string, message *a2a.Message, call []byte) (request api.InboxSendRequest, err error) {
	sent, err := readVerbatim(call)
	if err != nil || len(sent.Parts) != len(message.Parts) { // a name that is given twice can make them differ
		return request, a2a.ErrInvalidParams
	}
	var texts []string
	for i, part := range message.Parts {
		switch content := gateway.Or(part, a2a.Part{}).Content.(type) {
		case a2a.Text:
			texts = append(texts, string(content))
		case a2a.Data:
			if request.Parameters != nil {
				return request, a2a.NewError(a2a.ErrInvalidParams, "A message takes one data part.")
			}
			request.Parameters = sent.Parts[i].Data
		default:
			return request, a2a.NewError(a2a.ErrUnsupportedContentType, "This inbox takes text and data, and no files.")
		}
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
	if message.Metadata != nil {
		request.Metadata = sent.Metadata
	}
	return request, nil
}

// toTask is complete at the first response. Each response is an artifact.
func toTask(m models.InboxMessage, responses []models.InboxResponse) *a2a.Task {
	task := &a2a.Task{
		ID: a2a.TaskID(m.ID), ContextID: cmp.Or(m.ThreadID, m.ID), Metadata: map[string]any{"action": m.Action},
		Status: a2a.TaskStatus{State: a2a.TaskStateWorking, Timestamp: &m.ReceivedAt},
	}
	if m.RespondedAt != nil {
		task.Status = a2a.TaskStatus{State: a2a.TaskStateCompleted, Timestamp: m.RespondedAt}
	} else if m.AutoReply != "" {
		task.Status.Message = a2a.NewMessageForTask(a2a.MessageRoleAgent, task, a2a.NewTextPart(m.AutoReply))
		task.Status.Message.ID = m.ID + "_auto_reply"
	}
	for _, response := range responses {
		artifact := &a2a.Artifact{ID: a2a.ArtifactID(response.ID), Name: "response"}
		if response.Body != "" {
			artifact.Parts = append(artifact.Parts, a2a.NewTextPart(response.Body))
		}
		// Absent data is stored as an empty object. An artifact needs at least one part.
		if len(gjson.Parse(response.StructuredData).Map()) > 0 || response.Body == "" {
			artifact.Parts = append(artifact.Parts, a2a.NewDataPart(inbox.RawJSON(response.StructuredData)))
		}
		task.Artifacts = append(task.Artifacts, artifact)
	}
	return task
}
