package a2a

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"

	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/intake"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

const (
	// longestWait bounds a send that asks to wait. A2A would have it wait for the answer, which a person may give tomorrow.
	longestWait  = 20 * time.Second
	maxMessageID = 128
	// maxInline is how many bytes of a task's files are given whole. Any more are given as URLs.
	maxInline = 1 << 20
)

// tasks answers the protocol's methods for one request.
type tasks struct {
	Handlers
	// version is the one that the caller asks for. It is empty for many clients.
	version string
	// legacy is set if the method is one of version 0.3.
	legacy  bool
	baseURL string
	// call is the request's body, without the content of its files.
	call []byte
	// files are those of the request's message, unless filesFault says why they could not be read.
	files      *attachments.Upload
	filesFault error
}

// spoken is the version that the request's method belongs to.
func (t tasks) spoken() string {
	if t.legacy {
		return string(a2av0.Version)
	}
	return string(a2a.Version)
}

func (t tasks) checkVersion() error {
	if t.version != "" && !strings.HasPrefix(t.version+".", t.spoken()+".") {
		return a2a.NewError(a2a.ErrVersionNotSupported,
			"This inbox speaks A2A 1.0 and 0.3, and this method is one of "+t.spoken()+".")
	}
	return nil
}

func (t tasks) SendMessage(ctx context.Context, request *a2a.SendMessageRequest) (a2a.SendMessageResult, error) {
	id, err := t.send(ctx, request)
	if err != nil {
		return nil, err
	}
	if request.Config == nil || !request.Config.ReturnImmediately {
		if err := t.awaitOutcome(ctx, id, longestWait); err != nil {
			return nil, err
		}
	}
	return t.task(ctx, id)
}

// send uses the message's id as its idempotency key.
func (t tasks) send(ctx context.Context, request *a2a.SendMessageRequest) (a2a.TaskID, error) {
	message := request.Message
	if err := cmp.Or(t.checkVersion(), t.filesFault); err != nil {
		return "", err
	}
	switch {
	case message == nil || message.ID == "" || len(message.ID) > maxMessageID:
		return "", a2a.NewError(a2a.ErrInvalidParams, "A message needs a messageId of up to 128 characters.")
	case message.TaskID != "":
		if _, err := t.own(ctx, message.TaskID); err != nil {
			return "", err
		}
		return "", a2a.NewError(a2a.ErrUnsupportedOperation,
			"A task takes one message. Send the next with its contextId alone.")
	}
	send, err := toInbox(access.Caller(ctx).ID, message, t.call, t.files.Files())
	if err != nil {
		return "", err
	}
	encoded, err := json.Marshal(send)
	if err != nil {
		return "", t.explain(ctx, err)
	}
	if _, err := t.Send.ValidateBody(encoded); err != nil {
		return "", t.explain(ctx, err)
	}
	submission := intake.Submission{Request: send, Files: t.files, IdempotencyKey: message.ID, SubjectIsText: true}
	if request.Config != nil && request.Config.PushConfig != nil {
		if submission.Push, err = t.pushOf(ctx, request.Config.PushConfig); err != nil {
			return "", err
		}
	}
	stored, err := t.Intake.Send(ctx, submission)
	return a2a.TaskID(stored.ID), t.explain(ctx, err)
}

func (t tasks) GetTask(ctx context.Context, request *a2a.GetTaskRequest) (*a2a.Task, error) {
	if _, err := t.own(ctx, request.ID); err != nil {
		return nil, err
	}
	return t.task(ctx, request.ID)
}

func (t tasks) CancelTask(ctx context.Context, request *a2a.CancelTaskRequest) (*a2a.Task, error) {
	if err := t.checkVersion(); err != nil {
		return nil, err
	}
	if err := t.Queue.Cancel(ctx, string(request.ID)); err != nil {
		return nil, t.explain(ctx, err)
	}
	return t.task(ctx, request.ID)
}

func (tasks) GetExtendedAgentCard(context.Context, *a2a.GetExtendedAgentCardRequest) (*a2a.AgentCard, error) {
	return nil, a2a.ErrUnsupportedOperation
}

// own returns the message of one of the caller's tasks, without its content. Not even staff see another's.
func (t tasks) own(ctx context.Context, id a2a.TaskID) (models.InboxMessage, error) {
	if err := t.checkVersion(); err != nil {
		return models.InboxMessage{}, err
	}
	m, err := t.Messages.OfSender(ctx, access.Caller(ctx).ID, string(id))
	return m, t.explain(ctx, err)
}

// awaitOutcome returns once a task has ended, the time is up, or the server is stopping.
func (t tasks) awaitOutcome(ctx context.Context, id a2a.TaskID, limit time.Duration) error {
	return t.explain(ctx, t.Messages.Await(ctx, string(id), limit, func() (bool, error) {
		m, err := t.Messages.OfSender(ctx, access.Caller(ctx).ID, string(id))
		return messages.OutcomeOf(m) != messages.Waiting, err
	}))
}

// task gives a task that is known to be the caller's. Its responses then count as delivered.
func (t tasks) task(ctx context.Context, id a2a.TaskID) (*a2a.Task, error) {
	polled, err := t.Responder.Collect(ctx, string(id))
	if err != nil {
		return nil, t.explain(ctx, err)
	}
	r := renderer{legacy: t.legacy, baseURL: t.baseURL, contents: map[string][]byte{}}
	room := int64(maxInline)
	for _, response := range polled.Responses {
		for _, file := range response.Attachments {
			if file.Size > room {
				continue
			}
			room -= file.Size
			if r.contents[file.ID], err = t.Attachments.ReadAll(ctx, file); err != nil {
				return nil, t.explain(ctx, err)
			}
		}
	}
	return r.task(polled.Message, polled.Responses), nil
}

// explain puts one of our errors into the protocol's terms, and keeps its cause for the log.
func (t tasks) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	switch failure := problem.From(err); {
	case failure.Code == "not_cancelable":
		return a2a.NewError(a2a.ErrTaskNotCancelable, failure.Message)
	case failure.Code == "idempotency_conflict":
		return a2a.NewError(a2a.ErrInvalidParams, "This messageId was used for another message. Give each a new one.")
	case errors.Is(err, intake.ErrNoSuchReplyTo):
		return a2a.NewError(a2a.ErrInvalidParams, "referenceTaskIds: you have no task with the first id.")
	case failure.Status == http.StatusForbidden:
		return a2a.NewError(a2a.ErrUnauthorized, failure.Message)
	case failure.Status == http.StatusNotFound:
		return a2a.ErrTaskNotFound
	case failure.Status < http.StatusInternalServerError && !errors.Is(err, context.Canceled):
		return a2a.NewError(a2a.ErrInvalidParams, failure.Message)
	default:
		if failure.Cause != nil {
			t.Log.ErrorContext(ctx, "an A2A call failed", "request_id", gateway.RequestOf(ctx).ID, "cause",
				failure.Cause)
		}
		return a2a.NewError(a2a.ErrInternalError, failure.Message)
	}
}
