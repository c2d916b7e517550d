package cli

import (
	"bytes"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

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
				"contact-url": &settings.ContactURL, "default-answer-within": &settings.DefaultAnswerWithin,
				"default-escalate-to": &settings.DefaultEscalateTo, "default-webhook": &settings.DefaultWebhookURL,
			})
			if flag := c.command.Flag("registration"); flag.Changed {
				settings.Registration.Enabled, changed = flag.Value.String() == "true", true
			}
			if flag := c.command.Flag("default-handler"); flag.Changed {
				settings.DefaultHandler, changed = api.InboxHandler{}, true
				if err := readHandler(c.command, &settings.DefaultHandler); err != nil {
					return err
				}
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
	command.Flags().String("default-answer-within", "", "the time to answer such a message, such as 4h")
	command.Flags().String("default-escalate-to", "", "who is mailed when such a message is overdue")
	command.Flags().String("default-webhook", "", "a URL to which such a message is posted")
	command.Flags().String("default-handler", "",
		`what drafts its response, as JSON such as {"profile": "default"}, or @FILE; "" for none`)
	command.Flags().String("contact-url", "", "where a sender asks for a token")
	command.Flags().Bool("registration", false, "let senders get a token by themselves; --registration=false stops that")
	return command
}

// readHandler refuses a field that it does not know, since a misspelt one would be lost unseen.
func readHandler(command *cobra.Command, into *api.InboxHandler) error {
	object, err := readObject(command, "default-handler")
	if err != nil || object == nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return usage("--default-handler: %v", err)
	}
	return nil
}
