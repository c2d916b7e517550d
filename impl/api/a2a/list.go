package a2a

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

const (
	defaultPage = 50
	largestPage = 100
	// pageTokenFormat takes the time and the sequence number of a page's last task.
	pageTokenFormat = "%d-%d"
)

// ListTasks gives the sender's own, those whose status changed last first. It gives files as URLs.
func (t tasks) ListTasks(ctx context.Context, request *a2a.ListTasksRequest) (*a2a.ListTasksResponse, error) {
	if err := t.checkVersion(); err != nil {
		return nil, err
	}
	list := &a2a.ListTasksResponse{Tasks: []*a2a.Task{}, PageSize: cmp.Or(request.PageSize, defaultPage)}
	if list.PageSize < 1 || list.PageSize > largestPage {
		return nil, a2a.NewError(a2a.ErrInvalidParams, "pageSize is 1 to 100.")
	}
	filter, err := filterOf(access.Caller(ctx).ID, request)
	if err != nil {
		return nil, err
	}
	if filter.Outcome == "" && request.Status != a2a.TaskStateUnspecified { // no task is ever in that state
		return list, nil
	}
	page, err := t.Messages.ListOfSender(ctx, filter, list.PageSize)
	if err != nil {
		return nil, t.explain(ctx, err)
	}
	list.TotalSize = int(page.Total)
	for _, m := range page.Messages {
		var responses []models.InboxResponse
		if request.IncludeArtifacts && messages.OutcomeOf(m) != messages.Waiting {
			polled, err := t.Responder.Collect(ctx, m.ID)
			if err != nil {
				return nil, t.explain(ctx, err)
			}
			responses = polled.Responses
		}
		list.Tasks = append(list.Tasks, renderer{baseURL: t.baseURL}.task(m, responses))
		if page.More {
			list.NextPageToken = fmt.Sprintf(pageTokenFormat, messages.ChangedAt(m).UnixMicro(), m.Seq)
		}
	}
	return list, nil
}

func filterOf(sender string, request *a2a.ListTasksRequest) (messages.SenderFilter, error) {
	filter := messages.SenderFilter{
		Sender: sender, Conversation: request.ContextID, ChangedSince: request.StatusTimestampAfter,
	}
	for outcome, state := range states {
		if state == request.Status {
			filter.Outcome = outcome
		}
	}
	if request.PageToken == "" {
		return filter, nil
	}
	var microseconds, seq int64
	_, err := fmt.Sscanf(request.PageToken, pageTokenFormat, &microseconds, &seq)
	filter.After = &messages.Position{ChangedAt: time.UnixMicro(microseconds), Seq: seq}
	if err != nil || microseconds < 0 || filter.After.ChangedAt.Year() > 9999 {
		return filter, a2a.NewError(a2a.ErrInvalidParams, "pageToken is the nextPageToken of the page before.")
	}
	return filter, nil
}
