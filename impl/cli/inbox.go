package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func inboxCommand() *cobra.Command {
	return noun("inbox", "Read and answer what other people's agents have sent", `  switchboard inbox list --open --oldest
  switchboard inbox assign ID
  switchboard inbox respond ID "The second charge is refunded."`,
		inboxListCommand(),
		onOne("inbox show ID", "Show a message and all that happened to it", recentMessages, showMessage),
		inboxDownloadCommand(), inboxRespondCommand(), inboxRerouteCommand(),
		inboxAssignCommand(), inboxCloseCommand(), inboxReopenCommand(), inboxNoteCommand(),
		inboxBlockCommand(), inboxUnblockCommand(), inboxBlocksCommand(),
		inboxStatsCommand(), inboxEventsCommand(),
		onOne("inbox delete ID", "Delete a message, with its responses and history", recentMessages,
			func(c *call, id string) error {
				_, err := c.DeleteInboxMessageWithResponse(c.ctx, id)
				return c.showDeleted(id, err)
			}),
		inboxDraftsCommand(), inboxApproveCommand(), inboxRejectCommand(),
		inboxPrecedentsCommand(), inboxReuseCommand(),
		inboxRepliesCommand(), inboxAcceptCommand(),
		inboxDeliveriesCommand(), inboxReplayCommand(),
		inboxClassifyCommand(), inboxSettingsCommand(),
	)
}

func recentMessages(c *call) ([]string, error) {
	page, err := body(c.ListInboxMessagesWithResponse(c.ctx, &api.ListInboxMessagesParams{Limit: new(20)}))
	if err != nil {
		return nil, err
	}
	return entries(page.Messages, func(m api.InboxMessageSummary) (string, string) {
		return m.ID, cmp.Or(m.Subject, m.Action)
	}), nil
}

func inboxListCommand() *cobra.Command {
	var page paging
	var action, sender, assignee string
	var mine, oldest bool
	var status choice[api.InboxStatus]
	var priority choice[api.InboxPriority]
	command := page.addTo(&cobra.Command{
		Use:   "list [WORDS...]",
		Short: "List or search messages, newest first",
		Example: `  switchboard inbox list --status routed --priority urgent
  switchboard inbox list --mine --overdue --oldest
  switchboard inbox list refund 1042`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: remote(func(c *call, words []string) error {
			params := &api.ListInboxMessagesParams{
				Q: optional(strings.Join(words, " ")), Status: optional(status.one()), Priority: optional(priority.one()),
				Action: optional(action), Sender: optional(sender), Assignee: optional(assignee),
				Open: givenBool(c.command, "open"), Overdue: givenBool(c.command, "overdue"),
				Limit: &page.limit, Cursor: optional(page.cursor),
			}
			if mine {
				params.Assignee, params.Open = new("me"), cmp.Or(params.Open, new(true))
			}
			if oldest {
				params.Order = new(api.InboxOrderOldest)
			}
			list, err := body(c.ListInboxMessagesWithResponse(c.ctx, params))
			if err != nil {
				return err
			}
			defer c.noteMore(list.NextCursor)
			return c.show(list, messageTable(list.Messages))
		}),
	})
	choiceFlag(command, &status, "status", "InboxStatus", "only this status")
	choiceFlag(command, &priority, "priority", "InboxPriority", "only this priority")
	command.Flags().StringVar(&action, "action", "", "only this action's")
	completeFlag(command, "action", fromServer(actionNames))
	command.Flags().StringVar(&sender, "sender", "", "only those of the token with this name")
	command.Flags().StringVar(&assignee, "assignee", "", "only this person's; none for those that nobody has")
	command.Flags().BoolVar(&mine, "mine", false, "only your open ones")
	command.MarkFlagsMutuallyExclusive("assignee", "mine")
	command.Flags().Bool("open", false, "only those that wait for staff")
	command.Flags().Bool("overdue", false, "only open ones past their time to answer")
	command.Flags().BoolVar(&oldest, "oldest", false, "list the oldest first")
	return command
}

// givenBool is nil for a flag that was not given.
func givenBool(command *cobra.Command, name string) *bool {
	if flag := command.Flag(name); flag.Changed {
		return new(flag.Value.String() == "true")
	}
	return nil
}

func showMessage(c *call, id string) error {
	detail, err := body(c.GetInboxMessageWithResponse(c.ctx, id))
	if err != nil {
		return err
	}
	conversation, err := body(c.GetInboxConversationWithResponse(c.ctx, id))
	if err != nil {
		return err
	}
	m := detail.Message
	var due string
	if m.Open && !m.DueAt.IsZero() {
		due = when(m.DueAt)
	}
	var text strings.Builder
	text.WriteString(facts(
		"ID", m.ID,
		"Status", string(m.Status),
		"Queue", placeInQueue(m),
		"Assignee", m.Assignee,
		"Due", due,
		"Subject", m.Subject,
		"Agent", m.Agent,
		"For", detail.From.OnBehalfOf,
		"Sender", m.Sender,
		"Came", when(m.ReceivedAt),
		"Priority", string(m.Priority),
		"Thread", m.ThreadID,
		"Mailed to", m.RoutedTo,
		"Action", fmt.Sprintf("%s (%s, %s)", m.Action, m.Method, percent(m.Confidence)),
		"Metadata", filled(detail.Metadata),
	))
	text.WriteString(quoted("Message:", detail.Body, filled(detail.Parameters), fileLines(detail.Attachments)))
	for _, r := range detail.Responses {
		text.WriteString(quoted(fmt.Sprintf("Response by %s, %s (%s):", r.RespondedBy, r.Status, r.ID),
			*cmp.Or(r.Body, new("")),
			filled(r.StructuredData), fileLines(r.Attachments)))
	}
	for _, note := range detail.Notes {
		text.WriteString(quoted(fmt.Sprintf("Note by %s, %s:", note.Author, when(note.CreatedAt)), note.Text))
	}
	for _, turn := range conversation.Turns {
		if turn.MessageID != m.ID {
			heading := fmt.Sprintf("In its thread, a %s by %.60s, %s (%s):", turn.Kind, turn.Author,
				when(turn.CreatedAt), turn.MessageID)
			text.WriteString(quoted(heading, turn.Subject, turn.Body, filled(turn.Data), fileLines(turn.Attachments)))
		}
	}
	for _, d := range detail.Drafts {
		heading := fmt.Sprintf("Draft %s, %s:", d.ID, d.Status)
		text.WriteString(quoted(heading, cmp.Or(d.Withdrawn, d.Error), d.Body, filled(d.StructuredData)))
	}
	for _, r := range detail.Replies {
		if r.Status == api.InboxReplyStatusRefused {
			text.WriteString(quoted("Refused reply "+r.ID+":", "From "+r.From+". "+r.Detail, r.Body, fileLines(r.Files)))
		}
	}
	if len(detail.Deliveries) > 0 {
		text.WriteString("\n" + deliveryTable(detail.Deliveries))
	}
	return c.show(detail, text.String())
}

func inboxRerouteCommand() *cobra.Command {
	var teach bool
	command := &cobra.Command{
		Use: "reroute ID ACTION", Short: "Correct a message's action",
		Example: "  switchboard inbox reroute ID billing", Args: cobra.ExactArgs(2),
		ValidArgsFunction: func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 1 {
				return fromServer(actionNames)(command, args, typed)
			}
			return firstFromServer(recentMessages)(command, args, typed)
		},
		RunE: remote(func(c *call, args []string) error {
			detail, err := body(c.RerouteInboxMessageWithResponse(c.ctx, args[0], api.InboxRerouteRequest{
				Action: args[1], Teach: &teach,
			}))
			if err != nil {
				return err
			}
			return c.show(detail, "Moved to "+detail.Message.Action+".")
		}),
	}
	command.Flags().BoolVar(&teach, "teach", true, "let the classifier learn from it")
	return command
}

func inboxClassifyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "classify SUBJECT...", Short: "Say where a message would go. What is piped in is its body",
		Args:    cobra.MinimumNArgs(1),
		Example: `  switchboard inbox classify "I was charged twice"`, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: remote(func(c *call, words []string) error {
			piped, err := readPiped(c.command)
			if err != nil {
				return err
			}
			verdict, err := body(c.ClassifyInboxMessageWithResponse(c.ctx, api.InboxClassifyRequest{
				Subject: strings.Join(words, " "), Body: piped,
			}))
			if err != nil {
				return err
			}
			return c.show(verdict,
				facts("Action", verdict.Action, "Confidence", percent(verdict.Confidence), "Method",
					string(verdict.Method), "Nearest", verdict.Nearest))
		}),
	}
}
