package inboxadmin

import (
	"context"

	"github.com/oapi-codegen/nullable"

	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/inbox/queue"
)

// ChangeInboxMessage assigns, closes or reopens a message.
func (h Handlers) ChangeInboxMessage(
	ctx context.Context, request inboxadminapi.ChangeInboxMessageRequestObject,
) (inboxadminapi.ChangeInboxMessageResponseObject, error) {
	given := request.Body
	err := h.Queue.Change(ctx, []string{request.ID}, changeOf(given.Assignee, given.Closed, given.IfUnassigned))
	if err != nil {
		return nil, err
	}
	history, err := h.Messages.History(ctx, request.ID)
	return inboxadminapi.ChangeInboxMessage200JSONResponse(view.InboxHistory(history)), err
}

// ChangeInboxMessages does the same to many.
func (h Handlers) ChangeInboxMessages(
	ctx context.Context, request inboxadminapi.ChangeInboxMessagesRequestObject,
) (inboxadminapi.ChangeInboxMessagesResponseObject, error) {
	given := request.Body
	if err := h.Queue.Change(ctx, given.Ids, changeOf(given.Assignee, given.Closed, given.IfUnassigned)); err != nil {
		return nil, err
	}
	page, err := h.Messages.List(ctx, messages.Filter{IDs: given.Ids}, inbox.Paging{Limit: len(given.Ids)})
	return inboxadminapi.ChangeInboxMessages200JSONResponse{Messages: gateway.Each(page.Rows, view.InboxSummary)}, err
}

func changeOf(assignee nullable.Nullable[string], closed *bool, ifUnassigned bool) queue.Change {
	change := queue.Change{Closed: closed, IfUnassigned: ifUnassigned}
	if assignee.IsSpecified() {
		name, _ := assignee.Get() // null gives empty text, which is nobody
		change.Assignee = &name
	}
	return change
}

// AddInboxNote adds a private note.
func (h Handlers) AddInboxNote(
	ctx context.Context, request inboxadminapi.AddInboxNoteRequestObject,
) (inboxadminapi.AddInboxNoteResponseObject, error) {
	note, err := h.Queue.AddNote(ctx, request.ID, request.Body.Text, gateway.Or(request.Params.IdempotencyKey, ""))
	return inboxadminapi.AddInboxNote201JSONResponse(view.InboxNote(note)), err
}

// GetInboxQueue counts the open messages.
func (h Handlers) GetInboxQueue(
	ctx context.Context, _ inboxadminapi.GetInboxQueueRequestObject,
) (inboxadminapi.GetInboxQueueResponseObject, error) {
	counts, err := h.Queue.Count(ctx)
	if err != nil {
		return nil, err
	}
	staff, err := h.Queue.Staff(ctx)
	return inboxadminapi.GetInboxQueue200JSONResponse{
		Open: counts.Open, Mine: counts.Mine, Unassigned: counts.Unassigned, Overdue: counts.Overdue, Staff: staff,
	}, err
}
