package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/sdk"
)

// maxBulk is how many messages one request changes.
const maxBulk = 200

// onMessages is a verb that makes one change to any number of messages.
func onMessages(verb, short string, change func() api.InboxBulkChange) *cobra.Command {
	return &cobra.Command{
		Use: verb + " ID...", Short: short, Example: "  switchboard inbox " + verb + " ID",
		Args: cobra.MatchAll(cobra.MinimumNArgs(1), firstGiven), ValidArgsFunction: fromServer(recentMessages),
		RunE: remote(func(c *call, args []string) error {
			var all api.InboxMessageList
			for ids := range slices.Chunk(strings.Fields(strings.ReplaceAll(strings.Join(args, " "), ",", " ")), maxBulk) {
				wanted := change()
				wanted.Ids = ids
				changed, err := body(c.ChangeInboxMessagesWithResponse(c.ctx, wanted))
				if err != nil {
					return err
				}
				all.Messages = append(all.Messages, changed.Messages...)
			}
			return c.show(all, messageTable(all.Messages))
		}),
	}
}

func inboxAssignCommand() *cobra.Command {
	var to string
	command := onMessages("assign", "Take messages, or give them to a colleague", func() api.InboxBulkChange {
		change := api.InboxBulkChange{IfUnassigned: to == ""}
		change.Assignee.Set(cmp.Or(to, "me"))
		return change
	})
	command.Example += "\n  switchboard inbox assign ID ID --to billing-desk"
	command.Flags().StringVar(&to, "to", "", "a name, me, or none. Without it, you take what nobody else has")
	completeFlag(command, "to", fromServer(func(c *call) ([]string, error) {
		queue, err := body(c.GetInboxQueueWithResponse(c.ctx))
		if err != nil {
			return nil, err
		}
		return queue.Staff, nil
	}))
	return command
}

func inboxCloseCommand() *cobra.Command {
	return onMessages("close", "Take messages out of the queue with no answer", func() api.InboxBulkChange {
		return api.InboxBulkChange{Closed: new(true)}
	})
}

func inboxReopenCommand() *cobra.Command {
	return onMessages("reopen", "Put messages back into the queue", func() api.InboxBulkChange {
		return api.InboxBulkChange{Closed: new(false)}
	})
}

func messageTable(messages []api.InboxMessageSummary) string {
	return table("ID STATUS QUEUE ASSIGNEE ACTION SENDER CAME SUBJECT", messages, func(m api.InboxMessageSummary) []any {
		return []any{
			m.ID, m.Status, placeInQueue(m), cmp.Or(m.Assignee, "-"), m.Action, m.Sender, when(m.ReceivedAt),
			oneLine(cmp.Or(m.Subject, m.Preview, m.Action), 40),
		}
	})
}

func placeInQueue(m api.InboxMessageSummary) string {
	switch {
	case m.Open && !m.DueAt.IsZero() && m.DueAt.Before(time.Now()):
		return "overdue"
	case m.Open:
		return "open"
	case m.Canceled:
		return "canceled"
	case m.Closed && m.AnsweredIn == "":
		return "closed"
	default:
		return "answered"
	}
}

func inboxNoteCommand() *cobra.Command {
	return &cobra.Command{
		Use: "note ID [TEXT...]", Short: "Add a note to a message, which only staff see",
		Example: `  switchboard inbox note ID "The bank has confirmed the second charge."`,
		Args:    cobra.MatchAll(cobra.MinimumNArgs(1), firstGiven), ValidArgsFunction: firstFromServer(recentMessages),
		RunE: remote(func(c *call, args []string) (err error) {
			text := strings.Join(args[1:], " ")
			if text == "" || text == "-" {
				if text, err = readPrompt(c.command, nil); err != nil {
					return err
				}
			}
			added, err := c.AddInboxNoteWithResponse(c.ctx, args[0], nil, api.InboxNoteRequest{Text: text})
			if err != nil {
				return err
			}
			return c.show(added.JSON201, added.JSON201.ID)
		}),
	}
}

func inboxStatsCommand() *cobra.Command {
	var days int
	command := &cobra.Command{
		Use: "stats", Short: "Count the open messages, and show who has answered and how fast",
		Example: "  switchboard inbox stats --days 7", Args: cobra.NoArgs,
		RunE: remote(func(c *call, _ []string) error {
			queue, err := body(c.GetInboxQueueWithResponse(c.ctx))
			if err != nil {
				return err
			}
			stats, err := body(c.GetInboxStatsWithResponse(c.ctx, &api.GetInboxStatsParams{Days: &days}))
			if err != nil {
				return err
			}
			mean := func(seconds float64) time.Duration { return time.Duration(seconds) * time.Second }
			text := fmt.Sprintf("%d open: %d yours, %d unassigned, %d overdue.\n\n", queue.Open, queue.Mine,
				queue.Unassigned, queue.Overdue) +
				table("ACTION RECEIVED ANSWERED MEAN", stats.Actions, func(a api.InboxCounts) []any {
					return []any{a.Action, a.Received, a.Responded, mean(a.MeanResponseSeconds)}
				}) + "\n" +
				table("WHO RESPONSES FIRST LATE MEAN", stats.Responders, func(r api.InboxResponderCounts) []any {
					return []any{r.Name, r.Responses, r.FirstResponses, r.Late, mean(r.MeanResponseSeconds)}
				})
			return c.show(struct {
				Queue *api.InboxQueue `json:"queue"`
				*api.InboxStats
			}{queue, stats}, text)
		}),
	}
	command.Flags().IntVar(&days, "days", 30, "how many days, ending today")
	return command
}

func inboxEventsCommand() *cobra.Command {
	var after int64
	command := &cobra.Command{
		Use: "events", Short: "Print what happens in the inbox, until you stop it",
		Example: "  switchboard inbox events --json", Args: cobra.NoArgs,
		RunE: remote(func(c *call, _ []string) error {
			if !c.command.Flag("after").Changed {
				after = sdk.FromNow
			}
			for event, err := range c.InboxEvents(c.ctx, after) {
				if err != nil {
					return err
				}
				line := fmt.Sprintf("%d %s %s %s %s %s", event.ID, when(event.CreatedAt), event.Type, event.MessageID,
					event.By, event.Detail)
				if err := c.show(event, oneLine(line, 200)); err != nil {
					return err
				}
			}
			return nil
		}),
	}
	command.Flags().Int64Var(&after, "after", 0,
		"start after the event with this id, or at the oldest with 0 (default: from now)")
	return command
}
