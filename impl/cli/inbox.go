package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func inboxCommand() *cobra.Command {
	return noun("inbox", "Read and answer what other people's agents have sent", `  switchboard inbox list --status routed
  switchboard inbox respond ID "The second charge is refunded."`,
		inboxListCommand(),
		onOne("inbox show ID", "Show a message and all that happened to it", recentMessages, showMessage),
		inboxRespondCommand(), inboxRerouteCommand(),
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
	var action, sender string
	var status choice[api.InboxStatus]
	var priority choice[api.InboxPriority]
	command := page.addTo(&cobra.Command{
		Use:   "list [WORDS...]",
		Short: "List or search messages, newest first",
		Example: `  switchboard inbox list --status routed --priority urgent
  switchboard inbox list refund 1042`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: remote(func(c *call, words []string) error {
			list, err := body(c.ListInboxMessagesWithResponse(c.ctx, &api.ListInboxMessagesParams{
				Q: optional(strings.Join(words, " ")), Status: optional(status.one()), Priority: optional(priority.one()),
				Action: optional(action), Sender: optional(sender), Limit: &page.limit, Cursor: optional(page.cursor),
			}))
			if err != nil {
				return err
			}
			defer c.noteMore(list.NextCursor)
			return c.show(list,
				table("ID STATUS ACTION SENDER CAME SUBJECT", list.Messages, func(m api.InboxMessageSummary) []any {
					return []any{
						m.ID, m.Status, m.Action, m.Sender, when(m.ReceivedAt),
						oneLine(cmp.Or(m.Subject, m.Preview, m.Action), 40),
					}
				}))
		}),
	})
	choiceFlag(command, &status, "status", "InboxStatus", "only this status")
	choiceFlag(command, &priority, "priority", "InboxPriority", "only this priority")
	command.Flags().StringVar(&action, "action", "", "only this action's")
	completeFlag(command, "action", fromServer(actionNames))
	command.Flags().StringVar(&sender, "sender", "", "only those of the token with this name")
	return command
}

func showMessage(c *call, id string) error {
	detail, err := body(c.GetInboxMessageWithResponse(c.ctx, id))
	if err != nil {
		return err
	}
	m := detail.Message
	var text strings.Builder
	text.WriteString(facts(
		"ID", m.ID,
		"Status", string(m.Status),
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
	text.WriteString(quoted("Message:", detail.Body, filled(detail.Parameters)))
	for _, r := range detail.Responses {
		text.WriteString(quoted(fmt.Sprintf("Response by %s, %s (%s):", r.RespondedBy, r.Status, r.ID),
			*cmp.Or(r.Body, new("")),
			filled(r.StructuredData)))
	}
	for _, d := range detail.Drafts {
		heading := fmt.Sprintf("Draft %s, %s:", d.ID, d.Status)
		text.WriteString(quoted(heading, cmp.Or(d.Withdrawn, d.Error), d.Body, filled(d.StructuredData)))
	}
	for _, r := range detail.Replies {
		if r.Status == api.InboxReplyStatusRefused {
			text.WriteString(quoted("Refused reply "+r.ID+":", "From "+r.From+". "+r.Detail, r.Body))
		}
	}
	if len(detail.Deliveries) > 0 {
		text.WriteString("\n" + deliveryTable(detail.Deliveries))
	}
	return c.show(detail, text.String())
}

const dataHelp = "a JSON object that fits the action's response_schema, or @FILE"

func inboxRespondCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "respond ID [TEXT...]",
		Short: "Answer a message",
		Example: `  switchboard inbox respond ID "The second charge is refunded." --data '{"refunded": true}'
  switchboard inbox respond ID < answer.txt
  switchboard inbox respond ID - --data @refund.json < answer.txt`,
		Args:              cobra.MatchAll(cobra.MinimumNArgs(1), firstGiven),
		ValidArgsFunction: firstFromServer(recentMessages),
		RunE: remote(func(c *call, args []string) (err error) {
			var response api.InboxRespondRequest
			if response.StructuredData, err = readObject(c.command, "data"); err != nil {
				return err
			}
			if response.Body, err = wordsOrPiped(c.command, args[1:]); err != nil {
				return err
			}
			caller, err := body(c.GetCallerWithResponse(c.ctx))
			if err != nil {
				return err
			}
			response.RespondedBy = caller.ID
			stored, err := c.RespondToMessageWithResponse(c.ctx, args[0], nil, response)
			if err != nil {
				return err
			}
			return c.show(stored.JSON201, stored.JSON201.ID)
		}),
	}
	command.Flags().String("data", "", dataHelp)
	return command
}

// wordsOrPiped leaves standard input alone when there are words: in a loop over ids, it holds the rest of the list.
func wordsOrPiped(command *cobra.Command, words []string) (string, error) {
	switch text := strings.Join(words, " "); {
	case len(words) > 0 && text != "-":
		return text, nil
	case len(words) == 0 && command.Flag("data").Changed:
		return "", refusePiped(command, "- as the text", `""`)
	}
	return readPrompt(command, nil)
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

func inboxSettingsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "settings",
		Short: "Show the inbox's settings, after changing any that are given",
		Example: `  switchboard inbox settings
  switchboard inbox settings --name "Example Shop" --default-email hello@example.com`,
		Args: cobra.NoArgs,
		RunE: remote(func(c *call, _ []string) error {
			settings, err := body(c.GetInboxSettingsWithResponse(c.ctx))
			if err != nil {
				return err
			}
			changed := applyFlags(c.command, map[string]*string{
				"name": &settings.Name, "description": &settings.Description, "default-email": &settings.DefaultEmail,
				"contact-url": &settings.ContactURL,
			})
			if flag := c.command.Flag("registration"); flag.Changed {
				settings.Registration.Enabled, changed = flag.Value.String() == "true", true
			}
			if changed {
				if settings, err = body(c.PutInboxSettingsWithResponse(c.ctx, *settings)); err != nil {
					return err
				}
			}
			return c.showYAML(settings)
		}),
	}
	command.Flags().String("name", "", "the inbox's published name")
	command.Flags().String("description", "", "its published description")
	command.Flags().String("default-email", "", "where a message goes that fits no action")
	command.Flags().String("contact-url", "", "where a sender asks for a token")
	command.Flags().Bool("registration", false, "let senders get a token by themselves; --registration=false stops that")
	return command
}
