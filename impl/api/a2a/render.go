package a2a

import (
	"cmp"
	"encoding/json"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/models"
)

// states has the state of a task for each outcome of its message.
var states = map[messages.Outcome]a2a.TaskState{
	messages.Waiting:  a2a.TaskStateWorking,
	messages.Answered: a2a.TaskStateCompleted,
	messages.Closed:   a2a.TaskStateRejected,
	messages.Canceled: a2a.TaskStateCanceled,
}

// renderer writes messages as tasks.
type renderer struct {
	// legacy is set for version 0.3.
	legacy  bool
	baseURL string
	// contents has the files that are given whole, by id. Any other is given as a URL.
	contents map[string][]byte
}

// task is complete at the first response. Each response is an artifact.
func (r renderer) task(m models.InboxMessage, responses []models.InboxResponse) *a2a.Task {
	task := &a2a.Task{
		ID: a2a.TaskID(m.ID), ContextID: cmp.Or(m.ThreadID, m.ID), Metadata: map[string]any{"action": m.Action},
		Status: a2a.TaskStatus{State: states[messages.OutcomeOf(m)], Timestamp: new(messages.ChangedAt(m))},
	}
	if name, text := statusText(m); text != "" {
		task.Status.Message = a2a.NewMessageForTask(a2a.MessageRoleAgent, task, a2a.NewTextPart(text))
		task.Status.Message.ID = m.ID + "_" + name
	}
	for _, response := range responses {
		task.Artifacts = append(task.Artifacts, r.artifact(response))
	}
	return task
}

func statusText(m models.InboxMessage) (name, text string) {
	switch outcome := messages.OutcomeOf(m); {
	case outcome == messages.Waiting:
		return "auto_reply", m.AutoReply
	case outcome == messages.Closed:
		return "closed", "Staff have closed this without an answer. Another message in its context reopens it."
	case outcome == messages.Answered && m.RespondedAt == nil:
		return "answered", "This was answered together with the later task " + m.AnsweredIn + "."
	default:
		return "", ""
	}
}

func (r renderer) artifact(response models.InboxResponse) *a2a.Artifact {
	artifact := &a2a.Artifact{ID: a2a.ArtifactID(response.ID), Name: "response"}
	if response.Body != "" {
		artifact.Parts = append(artifact.Parts, a2a.NewTextPart(response.Body))
	}
	// Absent data is stored as an empty object. An artifact needs at least one part.
	if len(gjson.Parse(response.StructuredData).Map()) > 0 || (response.Body == "" && len(response.Attachments) == 0) {
		artifact.Parts = append(artifact.Parts, r.dataPart(response.StructuredData))
	}
	for _, file := range response.Attachments {
		part := a2a.NewFileURLPart(a2a.URL(inbox.AttachmentURL(r.baseURL, file)), file.ContentType)
		if content := r.contents[file.ID]; len(content) > 0 {
			part.Content = a2a.Raw(content)
		}
		part.Filename = file.Name
		artifact.Parts = append(artifact.Parts, part)
	}
	return artifact
}

// dataPart keeps numbers as they were written. For 0.3 the SDK needs a map, or it wraps the data in another object.
func (r renderer) dataPart(object string) *a2a.Part {
	if !r.legacy {
		return a2a.NewDataPart(inbox.RawJSON(object))
	}
	fields := map[string]any{}
	for name, value := range gjson.Parse(object).Map() {
		fields[name] = json.RawMessage(value.Raw)
	}
	return a2a.NewDataPart(fields)
}

// RenderPush is the inbox's delivery.PushRenderer. Version 0.3 posts the task itself, and 1.0 an event that holds it.
func RenderPush(
	m models.InboxMessage, responses []models.InboxResponse, version, baseURL string,
) (body []byte, contentType string, err error) {
	r := renderer{legacy: version == string(a2av0.Version), baseURL: baseURL}
	if r.legacy {
		body, err = json.Marshal(a2av0.FromV1Task(r.task(m, responses)))
		return body, "application/json", err
	}
	body, err = json.Marshal(a2a.StreamResponse{Event: r.task(m, responses)})
	return body, "application/a2a+json", err
}
