package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/sdk"
)

const dataHelp = "a JSON object that fits the action's response_schema, or @FILE"

func inboxRespondCommand() *cobra.Command {
	var attach []string
	var ifUnanswered, anyway bool
	command := &cobra.Command{
		Use:   "respond ID [TEXT...]",
		Short: "Answer a message",
		Example: `  switchboard inbox respond ID "The second charge is refunded." --data '{"refunded": true}'
  switchboard inbox respond ID < answer.txt
  switchboard inbox respond ID "Here is the invoice." --attach invoice.pdf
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
			if response.Attachments, err = sdk.ReadFiles(attach...); err != nil {
				return err
			}
			// A person is warned of a colleague's answer. A script has nobody to warn, unless it asks.
			response.IfUnanswered = ifUnanswered || (!anyway && term.IsTerminal(int(os.Stderr.Fd())))
			caller, err := body(c.GetCallerWithResponse(c.ctx))
			if err != nil {
				return err
			}
			response.RespondedBy = caller.ID
			stored, err := c.RespondToMessageWithResponse(c.ctx, args[0], nil, response)
			if sdk.Code(err) == "already_answered" {
				return fmt.Errorf("%w\nYours was not sent. Give --anyway to send it as well", err)
			}
			if err != nil {
				return err
			}
			return c.show(stored.JSON201, stored.JSON201.ID)
		}),
	}
	command.Flags().String("data", "", dataHelp)
	attachFlag(command, &attach)
	command.Flags().BoolVar(&ifUnanswered, "if-unanswered", false,
		"refuse if someone else has answered, as is the default at a terminal")
	command.Flags().BoolVar(&anyway, "anyway", false, "send it even if someone else has answered")
	command.MarkFlagsMutuallyExclusive("if-unanswered", "anyway")
	return command
}

// wordsOrPiped leaves standard input alone when there are words: in a loop over ids, it holds the rest of the list.
func wordsOrPiped(command *cobra.Command, words []string) (string, error) {
	switch text := strings.Join(words, " "); {
	case len(words) > 0 && text != "-":
		return text, nil
	case len(words) == 0 && (command.Flag("data").Changed || command.Flag("attach").Changed):
		return "", refusePiped(command, "- as the text", `""`)
	}
	return readPrompt(command, nil)
}
