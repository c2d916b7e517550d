package cli

import (
	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func recentSenders(c *call) ([]string, error) {
	page, err := body(c.ListInboxMessagesWithResponse(c.ctx, &api.ListInboxMessagesParams{Limit: new(20)}))
	if err != nil {
		return nil, err
	}
	return entries(page.Messages, func(m api.InboxMessageSummary) (string, string) { return m.Sender, m.Agent }), nil
}

func blockedSenders(c *call) ([]string, error) {
	page, err := body(c.ListInboxBlocksWithResponse(c.ctx, nil))
	if err != nil {
		return nil, err
	}
	return entries(page.Blocks, func(b api.InboxBlock) (string, string) { return b.Sender, b.Address }), nil
}

func inboxBlockCommand() *cobra.Command {
	return onOne("inbox block SENDER", "Refuse a sender's messages, and close its open ones", recentSenders,
		func(c *call, sender string) error {
			block, err := body(c.BlockInboxSenderWithResponse(c.ctx, sender))
			if err != nil {
				return err
			}
			if block.Address == "" {
				return c.show(block, "Blocked "+block.Sender+".")
			}
			return c.show(block, "Blocked "+block.Sender+". Nobody can register from "+block.Address+" now.")
		})
}

func inboxUnblockCommand() *cobra.Command {
	const summary = "Let a blocked sender write again"
	return onOne("inbox unblock SENDER", summary, blockedSenders, func(c *call, sender string) error {
		if _, err := c.UnblockInboxSenderWithResponse(c.ctx, sender); err != nil {
			return err
		}
		return c.show(api.Deleted{Deleted: true}, "Unblocked "+sender+".")
	})
}

func inboxBlocksCommand() *cobra.Command {
	var page paging
	return page.addTo(&cobra.Command{
		Use: "blocks", Short: "List the blocked senders", Example: "  switchboard inbox blocks", Args: cobra.NoArgs,
		RunE: remote(func(c *call, _ []string) error {
			list, err := body(c.ListInboxBlocksWithResponse(c.ctx,
				&api.ListInboxBlocksParams{Limit: &page.limit, Cursor: optional(page.cursor)}))
			if err != nil {
				return err
			}
			defer c.noteMore(list.NextCursor)
			return c.show(list, table("SENDER ADDRESS BY SINCE", list.Blocks, func(b api.InboxBlock) []any {
				return []any{b.Sender, b.Address, b.BlockedBy, when(b.CreatedAt)}
			}))
		}),
	})
}
