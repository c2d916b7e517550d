package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func inboxRepliesCommand() *cobra.Command {
	var page paging
	var status choice[api.InboxReplyStatus]
	command := page.addTo(&cobra.Command{
		Use:     "replies",
		Short:   "List incoming mail that was refused, with the reason. `inbox show` has each in full",
		Example: "  switchboard inbox replies --status accepted",
		Args:    cobra.NoArgs,
		RunE: remote(func(c *call, _ []string) error {
			list, err := body(c.ListInboxRepliesWithResponse(c.ctx, &api.ListInboxRepliesParams{
				Status: new(cmp.Or(status.one(), api.InboxReplyStatusRefused)),
				Limit:  &page.limit,
				Cursor: optional(page.cursor),
			}))
			if err != nil {
				return err
			}
			defer c.noteMore(list.NextCursor)
			return c.show(list, table("ID MESSAGE FROM CAME REASON TEXT", list.Replies, func(r api.InboxReply) []any {
				return []any{r.ID, r.MessageID, r.From, when(r.CreatedAt), r.Reason, cmp.Or(r.Body, r.Detail)}
			}))
		}),
	})
	choiceFlag(command, &status, "status", "InboxReplyStatus", "list this status in place of refused")
	return command
}

func refusedReplies(c *call) ([]string, error) {
	page, err := body(c.ListInboxRepliesWithResponse(c.ctx, &api.ListInboxRepliesParams{
		Status: new(api.InboxReplyStatusRefused),
	}))
	if err != nil {
		return nil, err
	}
	return entries(page.Replies, func(r api.InboxReply) (string, string) { return r.ID, r.From }), nil
}

func inboxAcceptCommand() *cobra.Command {
	const summary = "Send the text of a refused reply to the sender after all"
	return onOne("inbox accept REPLY", summary, refusedReplies, func(c *call, id string) error {
		reply, err := body(c.AcceptInboxReplyWithResponse(c.ctx, id))
		if err != nil {
			return err
		}
		return c.show(reply, string(reply.Status))
	})
}
