package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/sdk"
)

// sendTokenVariable is apart from SWITCHBOARD_TOKEN, so that the token of one's own server never goes to another site.
const sendTokenVariable = "SWITCHBOARD_SEND_TOKEN"

// siteTimeout bounds each request to a site but the wait for its response. An inbox may take 40 seconds to classify.
const siteTimeout = 90 * time.Second

// transferTime is how much longer a request may take if it carries files.
const transferTime = 7 * time.Minute

// sending is one run of send.
type sending struct {
	output
	command  *cobra.Command
	inbox    *sdk.Inbox
	message  api.InboxSendRequest
	priority choice[api.InboxPriority]
	register bool
	wait     time.Duration
	resume   string
	attach   []string
	saveIn   string
}

func sendCommand() *cobra.Command {
	var s sending
	command := &cobra.Command{
		Use:   "send URL [SUBJECT...]",
		Short: "Write to any site's inbox, and wait for the answer",
		Long: `Find a site's inbox through its /.well-known/agent.json, send a message, and print the response.
With no subject or action, it prints what the inbox takes.
The token that the site gave you goes in ` + sendTokenVariable + `.`,
		Example: `  switchboard send example.com
  switchboard send example.com "Charged twice" --body "Order 1042 is on the statement twice."
  switchboard send example.com --action request_quote --parameters '{"quantity": 40}' --wait 0
  switchboard send example.com --reply-to ID "The Visa card." --attach statement.pdf --save answers`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			s.command, s.output, s.message.Subject = command, outputOf(command), strings.Join(args[1:], " ")
			return s.run(args[0])
		},
	}
	flags := command.Flags()
	flags.StringVar(&s.message.Body, "body", "", "the message's text, or - for what is piped in")
	flags.StringVar(&s.message.Action, "action", "", "one of the inbox's actions")
	flags.String("parameters", "", "the action's parameters as a JSON object, or @FILE")
	choiceFlag(command, &s.priority, "priority", "InboxPriority", "low, normal, high or urgent")
	flags.StringVar(&s.message.ThreadID, "thread", "", "a name that joins your messages into one conversation")
	flags.StringVar(&s.message.ReplyTo, "reply-to", "", "the id of your earlier message that this one continues")
	attachFlag(command, &s.attach)
	flags.StringVar(&s.saveIn, "save", "", "a folder to save the response's attachments in")
	flags.StringVar(&s.message.From.Agent, "agent", "switchboard", "who is writing")
	flags.StringVar(&s.message.From.OnBehalfOf, "for", "", "on whose behalf")
	flags.StringVar(&s.message.From.CallbackURL, "callback", "", "a URL to which responses are also posted")
	flags.BoolVar(&s.register, "register", false, "get a token from a site that gives them out")
	flags.DurationVar(&s.wait, "wait", time.Hour, "how long to wait for the response; 0 prints the message's id at once")
	flags.StringVar(&s.resume, "resume", "", "send nothing, and wait for the response to the message with this id")
	return command
}

func (s *sending) run(site string) (err error) {
	flags := s.command.Flags()
	hasContent := flags.Changed("body") || flags.Changed("parameters") || len(s.attach) > 0
	continues := s.message.ReplyTo != "" || s.message.ThreadID != ""
	hasMessage := s.message.Subject != "" || s.message.Action != "" || (continues && hasContent)
	switch {
	case !hasMessage && hasContent:
		return usage("a message needs a subject or --action, unless it has --reply-to or --thread")
	case !hasMessage && s.message.ReplyTo != "":
		return usage("--reply-to needs some words, --body or --attach")
	case s.resume != "" && (hasMessage || s.wait <= 0):
		return usage("--resume takes no message, and needs a --wait above 0")
	case hasMessage:
		if err := s.readMessage(); err != nil {
			return err
		}
	}

	ctx, cancel := context.WithTimeout(s.command.Context(), siteTimeout+transferTime*time.Duration(min(len(s.attach), 1)))
	defer cancel()
	if s.inbox, err = sdk.Discover(ctx, site); err != nil {
		return err
	}
	if !hasMessage && s.resume == "" && !s.register {
		return s.describe()
	}
	if err := s.findToken(ctx); err != nil {
		return err
	}
	switch {
	case hasMessage:
		return s.send(ctx)
	case s.resume != "":
		return s.await(s.resume)
	}
	return nil
}

func (s *sending) readMessage() (err error) {
	s.message.Priority = s.priority.one()
	if s.message.Parameters, err = readObject(s.command, "parameters"); err != nil {
		return err
	}
	if s.message.Attachments, err = sdk.ReadFiles(s.attach...); err != nil {
		return err
	}
	if !s.command.Flags().Changed("body") {
		// The words of a reply are its text, under the earlier subject.
		if s.message.ReplyTo != "" && s.message.Action == "" {
			s.message.Subject, s.message.Body = "", s.message.Subject
		}
		return refusePiped(s.command, "--body -", `--body ""`)
	}
	if s.message.Body == "-" {
		s.message.Body, err = readPiped(s.command)
	}
	return err
}

func (s *sending) describe() error {
	found := s.inbox.Discovery
	var text strings.Builder
	text.WriteString(facts("Inbox", found.Name, "About", found.Description, "Access", found.Access.Instructions))
	for _, action := range found.Actions {
		text.WriteString(quoted(action.Name, action.Description, filled(action.Parameters)))
	}
	return s.show(found, text.String())
}

func (s *sending) findToken(ctx context.Context) error {
	if s.inbox.Token = os.Getenv(sendTokenVariable); s.inbox.Token != "" && !s.register {
		return nil
	}
	if !s.register && s.inbox.Access.RegistrationEndpoint != "" {
		return fmt.Errorf("this inbox needs a token: put yours in %s, or add --register to get one", sendTokenVariable)
	}
	if !s.register {
		return fmt.Errorf("this inbox needs a token: put yours in %s. %s", sendTokenVariable, s.inbox.Access.Instructions)
	}
	credentials, err := s.inbox.Register(ctx, api.InboxRegisterRequest{Agent: s.message.From.Agent})
	if err == nil {
		s.notef("Registered. Keep this token for %s: %s\nCallbacks are signed with %s", sendTokenVariable,
			credentials.Token, credentials.WebhookSecret)
	}
	return err
}

func (s *sending) send(ctx context.Context) error {
	receipt, err := s.inbox.Send(ctx, s.message)
	if err != nil {
		return err
	}
	s.notef("Sent as %s, to %s. %s", receipt.ID, receipt.Action, *cmp.Or(receipt.AutoReply, new("")))
	if receipt.Status == api.InboxReceiptStatusFailed {
		s.notef("The inbox has stored it, but has not yet mailed it on. Do not send it again.")
	}
	if s.wait <= 0 {
		return s.show(receipt, receipt.ID)
	}
	return s.await(receipt.ID)
}

func (s *sending) await(id string) error {
	ctx, cancel := context.WithTimeout(s.command.Context(), s.wait)
	defer cancel()
	state, err := s.inbox.Await(ctx, id)
	if err != nil {
		if sdk.Code(err) != "not_found" && !errors.Is(err, sdk.ErrClosed) {
			s.notef("To wait again, give --resume %s in place of the message.", id)
		}
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return exitError{fmt.Errorf("no response came within %s", s.wait), exitTimedOut}
		}
		return err
	}
	if err := s.show(state, responsesText(state)); err != nil {
		return err
	}
	return s.saveFiles(state)
}

// responsesText has every response, oldest first, since the newest may be only a postscript.
func responsesText(state *api.InboxPoll) string {
	responses := state.Responses
	if len(responses) == 0 { // another kind of inbox may give only the newest
		responses = []api.InboxAnswer{*state.Response}
	}
	texts := make([]string, len(responses))
	for i, response := range responses {
		texts[i] = endLine(*cmp.Or(response.Body, new(""))) + endLine(filled(response.StructuredData))
	}
	return strings.Join(texts, "\n")
}

// saveFiles saves the attachments of all of a message's responses or, without --save, says that there are some.
func (s *sending) saveFiles(state *api.InboxPoll) error {
	var files []api.InboxAttachment
	for _, response := range state.Responses {
		files = append(files, response.Attachments...)
	}
	if s.saveIn == "" && len(files) > 0 {
		s.notef("%sTo save the files, give --resume %s --save FOLDER in place of the message.", fileLines(files), state.ID)
		return nil
	}
	ctx, cancel := context.WithTimeout(s.command.Context(), siteTimeout+transferTime)
	defer cancel()
	for _, file := range files {
		data, err := s.inbox.Download(ctx, state.ID, file)
		if err != nil {
			return err
		}
		path, err := saveFile(s.saveIn, file.Name, data)
		if err != nil {
			return err
		}
		s.notef("Saved %s", path)
	}
	return nil
}
