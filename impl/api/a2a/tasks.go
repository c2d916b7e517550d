package a2a

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

const (
	// longestWait bounds a send that asks to wait. A2A would have it wait for the answer, which a person may give tomorrow.
	longestWait  = 20 * time.Second
	maxMessageID = 128
	defaultPage  = 50
	largestPage  = 100
)

// tasks answers the protocol's methods for one request.
type tasks struct {
	unsupported
	Handlers
	// version is the one that the caller asks for. It is empty for many clients that speak 1.0.
	version string
	// call is the request's body.
	call []byte
}

func (t tasks) checkVersion() error {
	if t.version != "" && t.version != "1.0" && !strings.HasPrefix(t.version, "1.0.") {
		return a2a.NewError(a2a.ErrVersionNotSupported, "This inbox speaks A2A 1.0.")
	}
	return nil
}

// SendMessage uses the message's id as its idempotency key.
func (t tasks) SendMessage(ctx context.Context, request *a2a.SendMessageRequest) (a2a.SendMessageResult, error) {
	message, options := request.Message, gateway.Or(request.Config, a2a.SendMessageConfig{})
	switch {
	case message == nil || message.ID == "" || len(message.ID) > maxMessageID:
		return nil, a2a.NewError(a2a.ErrInvalidParams, "A message needs a messageId of up to 128 characters.")
	case options.PushConfig != nil:
		return nil, a2a.ErrPushNotificationNotSupported
	case message.TaskID != "":
		if _, err := t.task(ctx, message.TaskID, 0); err != nil {
			return nil, err
		}
		return nil, a2a.NewError(a2a.ErrUnsupportedOperation,
			"A task takes one message. Send the next with its contextId alone.")
	}
	if err := t.checkVersion(); err != nil {
		return nil, err
	}
	send, err := toInbox(access.Caller(ctx).ID, message, t.call)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(send)
	if err != nil {
		return nil, t.explain(ctx, err)
	}
	if _, err := t.Send.ValidateBody(encoded); err != nil {
		return nil, t.explain(ctx, err)
	}
	stored, err := t.Intake.Send(ctx, send, message.ID)
	if err != nil {
		return nil, t.explain(ctx, err)
	}
	if options.ReturnImmediately {
		return t.task(ctx, a2a.TaskID(stored.ID), 0)
	}
	return t.task(ctx, a2a.TaskID(stored.ID), longestWait)
}

func (t tasks) GetTask(ctx context.Context, request *a2a.GetTaskRequest) (*a2a.Task, error) {
	if err := t.checkVersion(); err != nil {
		return nil, err
	}
	return t.task(ctx, request.ID, 0)
}

func (t tasks) CancelTask(ctx context.Context, request *a2a.CancelTaskRequest) (*a2a.Task, error) {
	if _, err := t.task(ctx, request.ID, 0); err != nil {
		return nil, err
	}
	return nil, a2a.NewError(a2a.ErrTaskNotCancelable, "The message has been delivered, and cannot be called back.")
}

func (t tasks) task(ctx context.Context, id a2a.TaskID, wait time.Duration) (*a2a.Task, error) {
	polled, err := t.Responder.Poll(ctx, string(id), "", wait)
	if err != nil {
		return nil, t.explain(ctx, err)
	}
	if polled.Message.Principal != access.Caller(ctx).ID {
		return nil, a2a.ErrTaskNotFound
	}
	return toTask(polled.Message, polled.Responses), nil
}

// ListTasks gives the sender's own, newest first.
func (t tasks) ListTasks(ctx context.Context, request *a2a.ListTasksRequest) (*a2a.ListTasksResponse, error) {
	if err := t.checkVersion(); err != nil {
		return nil, err
	}
	paging, err := pagingOf(request)
	if err != nil {
		return nil, err
	}
	list := &a2a.ListTasksResponse{Tasks: []*a2a.Task{}, PageSize: paging.Limit}
	filter := messages.SenderFilter{
		Sender: access.Caller(ctx).ID, Conversation: request.ContextID, ChangedSince: request.StatusTimestampAfter,
	}
	switch request.Status {
	case a2a.TaskStateUnspecified:
	case a2a.TaskStateCompleted:
		filter.Responded = new(true)
	case a2a.TaskStateWorking:
		filter.Responded = new(false)
	default: // no task is ever in another state
		return list, nil
	}
	page, total, err := t.Messages.ListOfSender(ctx, filter, paging)
	if err != nil {
		return nil, t.explain(ctx, err)
	}
	list.TotalSize = int(total)
	if page.Next != 0 {
		list.NextPageToken = strconv.FormatInt(page.Next, 10)
	}
	for _, m := range page.Rows {
		task := toTask(m, nil)
		if request.IncludeArtifacts && m.RespondedAt != nil {
			if task, err = t.task(ctx, task.ID, 0); err != nil {
				return nil, err
			}
		}
		list.Tasks = append(list.Tasks, task)
	}
	return list, nil
}

func pagingOf(request *a2a.ListTasksRequest) (inbox.Paging, error) {
	paging := inbox.Paging{Limit: cmp.Or(request.PageSize, defaultPage)}
	if paging.Limit < 1 || paging.Limit > largestPage {
		return paging, a2a.NewError(a2a.ErrInvalidParams, "pageSize is 1 to 100.")
	}
	if request.PageToken == "" {
		return paging, nil
	}
	before, err := strconv.ParseInt(request.PageToken, 10, 64)
	if err != nil {
		return paging, a2a.NewError(a2a.ErrInvalidParams, "pageToken is the nextPageToken of the page before.")
	}
	paging.Before = &before
	return paging, nil
}

// explain puts one of our errors into the protocol's terms, and keeps its cause for the log.
func (t tasks) explain(ctx context.Context, err error) error {
	switch failure := problem.From(err); {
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
