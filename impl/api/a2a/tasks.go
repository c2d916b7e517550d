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
	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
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
		_, err := t.task(ctx, message.TaskID, 0)
		return nil, cmp.Or(err,
			error(a2a.NewError(a2a.ErrUnsupportedOperation,
				"A task takes one message. Send the next with its contextId alone.")))
	}
	send, err := toInbox(access.Caller(ctx).ID, message, t.call)
	if err = cmp.Or(t.checkVersion(), err); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(send)
	if err == nil {
		_, err = t.Send.ValidateBody(encoded)
	}
	if err != nil {
		return nil, t.explain(ctx, err)
	}
	stored, err := t.Inbox.Send(ctx, send, message.ID)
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
	_, err := t.task(ctx, request.ID, 0)
	return nil, cmp.Or(err,
		error(a2a.NewError(a2a.ErrTaskNotCancelable, "The message has been delivered, and cannot be called back.")))
}

func (t tasks) task(ctx context.Context, id a2a.TaskID, wait time.Duration) (*a2a.Task, error) {
	polled, err := t.Inbox.Poll(ctx, string(id), "", wait)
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
	page := &a2a.ListTasksResponse{Tasks: []*a2a.Task{}, PageSize: cmp.Or(request.PageSize, defaultPage)}
	before, err := strconv.ParseInt(cmp.Or(request.PageToken, "9223372036854775807"), 10, 64)
	if err != nil || page.PageSize < 1 || page.PageSize > largestPage {
		return nil, a2a.NewError(a2a.ErrInvalidParams,
			"pageSize is 1 to 100, and pageToken is the nextPageToken of the page before.")
	}
	var total int64
	if err := t.matching(ctx, request).Count(&total).Error; err != nil {
		return nil, t.explain(ctx, err)
	}
	query := t.matching(ctx, request).Omit("body", "parameters", "metadata").Where("seq < ?", before).Order("seq DESC")
	messages, more, err := models.Page[models.InboxMessage](query, page.PageSize)
	if err != nil {
		return nil, t.explain(ctx, err)
	}
	if page.TotalSize = int(total); more {
		page.NextPageToken = strconv.FormatInt(messages[len(messages)-1].Seq, 10)
	}
	for _, m := range messages {
		task := toTask(m, nil)
		if request.IncludeArtifacts && m.RespondedAt != nil {
			if task, err = t.task(ctx, task.ID, 0); err != nil {
				return nil, err
			}
		}
		page.Tasks = append(page.Tasks, task)
	}
	return page, t.checkVersion()
}

func (t tasks) matching(ctx context.Context, request *a2a.ListTasksRequest) *gorm.DB {
	query := t.Inbox.DB.Read(ctx).Model(&models.InboxMessage{}).Where("principal = ?", access.Caller(ctx).ID)
	if request.ContextID != "" {
		query = query.Where("(thread_id = ? OR thread_id = '' AND id = ?)", request.ContextID, request.ContextID)
	}
	if after := request.StatusTimestampAfter; after != nil {
		query = query.Where("COALESCE(responded_at, received_at) >= ?", models.Stored(*after))
	}
	switch request.Status {
	case a2a.TaskStateUnspecified:
		return query
	case a2a.TaskStateCompleted:
		return query.Where("responded_at IS NOT NULL")
	case a2a.TaskStateWorking:
		return query.Where("responded_at IS NULL")
	default: // no task is ever in another state
		return query.Where("1 = 0")
	}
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
			t.Inbox.Log.ErrorContext(ctx, "an A2A call failed", "request_id", gateway.RequestOf(ctx).ID, "cause",
				failure.Cause)
		}
		return a2a.NewError(a2a.ErrInternalError, failure.Message)
	}
}
