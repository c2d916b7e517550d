package inboxadmin

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/models"
)

// ListInboxSenders lists the senders that registered themselves.
func (h Handlers) ListInboxSenders(
	ctx context.Context, request inboxadminapi.ListInboxSendersRequestObject,
) (inboxadminapi.ListInboxSendersResponseObject, error) {
	page, err := h.Registrar.List(ctx, paging(request.Params.Cursor, request.Params.Limit))
	senders := gateway.Each(page.Rows, func(s models.InboxSender) api.InboxSender {
		return api.InboxSender{
			ID: s.ID, Agent: s.Agent, Contact: s.Contact, Address: s.Address, CreatedAt: s.CreatedAt, Blocked: s.Blocked,
		}
	})
	return inboxadminapi.ListInboxSenders200JSONResponse{Senders: senders, NextCursor: nextCursor(page)}, err
}

// BlockInboxSender blocks a sender.
func (h Handlers) BlockInboxSender(
	ctx context.Context, request inboxadminapi.BlockInboxSenderRequestObject,
) (inboxadminapi.BlockInboxSenderResponseObject, error) {
	block, err := h.Queue.Block(ctx, request.ID)
	return inboxadminapi.BlockInboxSender200JSONResponse(blockView(block)), err
}

// UnblockInboxSender lifts a block.
func (h Handlers) UnblockInboxSender(
	ctx context.Context, request inboxadminapi.UnblockInboxSenderRequestObject,
) (inboxadminapi.UnblockInboxSenderResponseObject, error) {
	return inboxadminapi.UnblockInboxSender204Response{}, h.Queue.Unblock(ctx, request.ID)
}

// ListInboxBlocks lists the blocked senders.
func (h Handlers) ListInboxBlocks(
	ctx context.Context, request inboxadminapi.ListInboxBlocksRequestObject,
) (inboxadminapi.ListInboxBlocksResponseObject, error) {
	page, err := h.Queue.Blocks(ctx, paging(request.Params.Cursor, request.Params.Limit))
	return inboxadminapi.ListInboxBlocks200JSONResponse{
		Blocks: gateway.Each(page.Rows, blockView), NextCursor: nextCursor(page),
	}, err
}

func blockView(b models.InboxBlock) api.InboxBlock {
	return api.InboxBlock{Sender: b.Sender, Address: b.Address, BlockedBy: b.BlockedBy, CreatedAt: b.CreatedAt}
}
