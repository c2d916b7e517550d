package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func inboxPrecedentsCommand() *cobra.Command {
	var page paging
	return page.addTo(&cobra.Command{
		Use: "precedents [MESSAGE]", Short: "List the reusable answers, or those that suit a message",
		Args:    cobra.MaximumNArgs(1),
		Example: "  switchboard inbox precedents MESSAGE",
		RunE: remote(func(c *call, args []string) (err error) {
			var list *api.InboxPrecedentList
			if len(args) == 1 {
				list, err = body(c.FindInboxPrecedentsWithResponse(c.ctx, args[0]))
			} else {
				list, err = body(c.ListInboxPrecedentsWithResponse(c.ctx, &api.ListInboxPrecedentsParams{
					Limit: &page.limit, Cursor: optional(page.cursor),
				}))
			}
			if err != nil {
				return err
			}
			defer c.noteMore(list.NextCursor)
			return c.show(list, table("RESPONSE MESSAGE TEXT", list.Precedents, func(p api.InboxPrecedent) []any {
				return []any{p.ResponseID, p.MessageID, p.Text}
			}))
		}),
	})
}

func inboxReuseCommand() *cobra.Command {
	var text string
	var stop bool
	command := &cobra.Command{
		Use:   "reuse RESPONSE",
		Short: "Let a response's text reach the drafts for any sender",
		Example: `  switchboard inbox reuse RESPONSE --text "A second charge is refunded within five days."
  switchboard inbox reuse RESPONSE --stop`,
		Args: cobra.MatchAll(cobra.ExactArgs(1), firstGiven),
		RunE: remote(func(c *call, args []string) error {
			if stop {
				if _, err := c.DeleteInboxPrecedentWithResponse(c.ctx, args[0]); err != nil {
					return err
				}
				return c.show(struct {
					ResponseID string `json:"response_id"`
				}{args[0]}, "It is not reused.")
			}
			var request api.InboxPrecedentRequest
			if c.command.Flags().Changed("text") {
				request.Text = &text
			}
			precedent, err := body(c.PutInboxPrecedentWithResponse(c.ctx, args[0], request))
			if err != nil {
				return err
			}
			return c.show(precedent, fmt.Sprintf("The draft for any sender may now repeat this:\n\n%s", precedent.Text))
		}),
	}
	command.Flags().StringVar(&text, "text", "", "what to reuse instead, without the first sender's details")
	command.Flags().BoolVar(&stop, "stop", false, "reuse it no more")
	command.MarkFlagsMutuallyExclusive("text", "stop")
	return command
}
