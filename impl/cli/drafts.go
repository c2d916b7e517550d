package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func inboxDraftsCommand() *cobra.Command {
	var page paging
	var status choice[api.InboxDraftStatus]
	command := page.addTo(&cobra.Command{
		Use: "drafts", Short: "List the drafts that wait for approval. `inbox show` has each in full", Args: cobra.NoArgs,
		Example: "  switchboard inbox drafts --status failed",
		RunE: remote(func(c *call, _ []string) error {
			list, err := body(c.ListInboxDraftsWithResponse(c.ctx, &api.ListInboxDraftsParams{
				Status: new(cmp.Or(status.one(), api.InboxDraftStatusWaiting)), Limit: &page.limit,
				Cursor: optional(page.cursor),
			}))
			if err != nil {
				return err
			}
			defer c.noteMore(list.NextCursor)
			return c.show(list, table("ID MESSAGE MADE TEXT", list.Drafts, func(d api.InboxDraft) []any {
				return []any{
					d.ID, d.MessageID, when(d.CreatedAt), cmp.Or(d.Withdrawn, d.Error, d.Body, filled(d.StructuredData)),
				}
			}))
		}),
	})
	choiceFlag(command, &status, "status", "InboxDraftStatus", "list this status in place of waiting")
	return command
}

func waitingDrafts(c *call) ([]string, error) {
	page, err := body(c.ListInboxDraftsWithResponse(c.ctx, &api.ListInboxDraftsParams{
		Status: new(api.InboxDraftStatusWaiting),
	}))
	if err != nil {
		return nil, err
	}
	return entries(page.Drafts, func(d api.InboxDraft) (string, string) { return d.ID, d.Body }), nil
}

func inboxApproveCommand() *cobra.Command {
	var text string
	command := &cobra.Command{
		Use:   "approve DRAFT",
		Short: "Send a draft, with any text or data given in place of its own",
		Example: `  switchboard inbox approve DRAFT
  switchboard inbox approve DRAFT --text "The second charge is refunded."`,
		Args:              cobra.MatchAll(cobra.ExactArgs(1), firstGiven),
		ValidArgsFunction: firstFromServer(waitingDrafts),
		RunE: remote(func(c *call, args []string) error {
			data, err := readObject(c.command, "data")
			if err != nil {
				return err
			}
			edit := api.InboxDraftEdit{StructuredData: data}
			if c.command.Flags().Changed("text") {
				edit.Body = &text
			}
			return c.showDraftStatus(body(c.ApproveInboxDraftWithResponse(c.ctx, args[0], edit)))
		}),
	}
	command.Flags().StringVar(&text, "text", "", "what to say instead")
	command.Flags().String("data", "", dataHelp)
	return command
}

func inboxRejectCommand() *cobra.Command {
	return onOne("inbox reject DRAFT", "Drop a draft. The sender hears nothing", waitingDrafts,
		func(c *call, id string) error {
			return c.showDraftStatus(body(c.RejectInboxDraftWithResponse(c.ctx, id)))
		})
}

func (c *call) showDraftStatus(draft *api.InboxDraft, err error) error {
	if err != nil {
		return err
	}
	return c.show(draft, string(draft.Status))
}
