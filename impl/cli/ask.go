package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/sdk"
)

var errCutShort = errors.New("the answer was cut short at the model's limit on length")

func askCommand() *cobra.Command {
	var profile, system string
	command := &cobra.Command{
		Use:   "ask [PROMPT...]",
		Short: "Ask the model, with none of the CLI's tools",
		Long:  "Ask the model, and print its answer as it is written. What is piped in goes below the prompt.",
		Example: `  switchboard ask "Name three rivers"
  git diff | switchboard ask --profile codex "Write a commit message"`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: remote(func(c *call, words []string) error {
			prompt, err := readPrompt(c.command, words)
			if err != nil {
				return err
			}
			var request api.ChatRequest
			if request.Model, err = c.model(profile); err != nil {
				return err
			}
			if system != "" {
				request.Messages = append(request.Messages, sdk.Message(api.ChatMessageRoleSystem, system))
			}
			request.Messages = append(request.Messages, sdk.Message(api.ChatMessageRoleUser, prompt))
			if c.asJSON {
				return c.askWhole(request)
			}
			return c.askStreamed(request)
		}),
	}
	profileFlag(command, &profile)
	command.Flags().StringVarP(&system, "system", "s", "", "the system prompt")
	return command
}

func (c *call) askWhole(request api.ChatRequest) error {
	completion, err := body(c.CreateChatCompletionWithResponse(c.ctx, nil, request))
	if err != nil {
		return err
	}
	if err := c.show(completion, ""); err != nil {
		return err
	}
	if completion.Choices[0].FinishReason == api.FinishReasonLength {
		return errCutShort
	}
	return nil
}

func (c *call) askStreamed(request api.ChatRequest) (err error) {
	last := "\n"
	defer func() {
		if !strings.HasSuffix(last, "\n") {
			err = errors.Join(err, c.write("\n"))
		}
	}()
	for chunk, err := range c.StreamChat(c.ctx, request) {
		if err != nil {
			return err
		}
		for _, choice := range chunk.Choices {
			if text := choice.Delta.Content; text != nil && *text != "" {
				last = *text
				if err := c.write(last); err != nil {
					return err
				}
			}
			if choice.FinishReason != nil && *choice.FinishReason == string(api.FinishReasonLength) {
				return errCutShort
			}
		}
	}
	return nil
}
