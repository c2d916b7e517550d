package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/sdk"
)

func actionsCommand() *cobra.Command {
	return noun("actions", "Say what agents may ask the inbox for, and who answers",
		`  switchboard actions set billing --email billing@example.com --description "Invoices and refunds"
  switchboard actions export > actions.yaml`,
		&cobra.Command{
			Use: "list", Short: "List the actions", Example: "  switchboard actions list", Args: cobra.NoArgs,
			RunE: remote(listActions),
		},
		onOne("actions show NAME", "Show an action", actionNames, func(c *call, name string) error {
			action, err := body(c.GetInboxActionWithResponse(c.ctx, name))
			if err != nil {
				return err
			}
			return c.showYAML(action)
		}),
		actionsSetCommand(),
		onOne("actions delete NAME", "Delete an action. Its messages stay", actionNames, func(c *call, name string) error {
			_, err := c.DeleteInboxActionWithResponse(c.ctx, name)
			return c.showDeleted(name, err)
		}),
		&cobra.Command{
			Use: "export", Short: "Print every action as import takes it",
			Example: "  switchboard actions export > actions.yaml", Args: cobra.NoArgs,
			RunE: remote(exportActions),
		},
		actionsImportCommand(),
		&cobra.Command{
			Use: "teach FILE", Short: "Add examples from a CSV file with the columns text and action",
			Args:    cobra.ExactArgs(1),
			Example: "  switchboard actions teach examples.csv", RunE: remote(importExamples),
		},
	)
}

func actionNames(c *call) ([]string, error) {
	list, err := body(c.ListInboxActionsWithResponse(c.ctx))
	if err != nil {
		return nil, err
	}
	return entries(list.Actions, func(a api.InboxAction) (string, string) { return a.Name, a.Description }), nil
}

func listActions(c *call, _ []string) error {
	list, err := body(c.ListInboxActionsWithResponse(c.ctx))
	if err != nil {
		return err
	}
	return c.show(list, table("NAME EMAIL HANDLER EXAMPLES DESCRIPTION", list.Actions, func(a api.InboxAction) []any {
		return []any{a.Name, a.Email, cmp.Or(a.Handler.Profile, a.Handler.Workflow), len(a.Examples), a.Description}
	}))
}

func actionsSetCommand() *cobra.Command {
	var examples []string
	command := onOne("actions set NAME", "Create an action, or change what is given of one", actionNames,
		func(c *call, name string) error {
			old, err := body(c.GetInboxActionWithResponse(c.ctx, name))
			if sdk.Code(err) == "not_found" {
				old, err = &api.InboxAction{}, nil
			}
			if err != nil {
				return err
			}
			action := api.InboxActionRequest{
				Description: old.Description, Email: old.Email, AutoReply: old.AutoReply, Repliers: old.Repliers,
				Parameters: old.Parameters, ResponseSchema: old.ResponseSchema, Handler: old.Handler,
				AnswerWithin: old.AnswerWithin, EscalateTo: old.EscalateTo, WebhookURL: old.WebhookURL,
				Examples: append(old.Examples, examples...),
			}
			applyFlags(c.command, map[string]*string{
				"description": &action.Description, "email": &action.Email, "auto-reply": &action.AutoReply,
				"answer-within": &action.AnswerWithin, "escalate-to": &action.EscalateTo, "webhook": &action.WebhookURL,
			})
			if action.Description == "" || action.Email+action.WebhookURL == "" {
				return usage("an action needs --description and --email, or --webhook in place of the address")
			}
			for flag, schema := range map[string]*api.JSONObject{
				"parameters": &action.Parameters, "response-schema": &action.ResponseSchema,
			} {
				if c.command.Flag(flag).Changed {
					if *schema, err = readObject(c.command, flag); err != nil {
						return err
					}
				}
			}
			stored, err := body(c.PutInboxActionWithResponse(c.ctx, name, action))
			if err != nil {
				return err
			}
			if stored.WebhookSecret != old.WebhookSecret && stored.WebhookSecret != "" {
				c.notef("Its posts are signed with %s", stored.WebhookSecret)
			}
			return c.show(stored, "Saved "+stored.Name+".")
		})
	command.Example = `  switchboard actions set billing --email billing@example.com --description "Invoices and refunds"
  switchboard actions set billing --example "I was charged twice" --response-schema @refund.json
  switchboard actions set billing --answer-within 4h --escalate-to lead@example.com`
	command.Flags().String("description", "", "what it is for; published, and learnt by the classifier")
	command.Flags().String("email", "", "where its messages are mailed")
	command.Flags().String("auto-reply", "", "what the sender is told at once")
	command.Flags().String("answer-within", "", "the time to answer, such as 4h or 2d")
	command.Flags().String("escalate-to", "", "who is mailed when a message is overdue")
	command.Flags().String("webhook", "", "a URL to which each message is posted")
	command.Flags().StringArrayVar(&examples, "example", nil, "add a message that belongs here; may be repeated")
	command.Flags().String("parameters", "", "the JSON Schema of what senders give, or @FILE")
	command.Flags().String("response-schema", "", "the JSON Schema of a response's data, or @FILE")
	return command
}

func exportActions(c *call, _ []string) error {
	if c.asJSON {
		return usage("an export is YAML. `switchboard actions list --json` gives JSON")
	}
	exported, err := c.ExportInboxActions(c.ctx)
	if err != nil {
		return err
	}
	defer exported.Body.Close()
	_, err = io.Copy(c.stdout, exported.Body) // YAML escapes control characters itself
	return err
}

func actionsImportCommand() *cobra.Command {
	var prune bool
	command := &cobra.Command{
		Use: "import FILE", Short: "Create or replace every action in a YAML file or, if one is wrong, none",
		Args:    cobra.ExactArgs(1),
		Example: "  switchboard actions import actions.yaml --prune",
		RunE: remote(func(c *call, args []string) error {
			file, err := readFile(c.command, args[0])
			if err != nil {
				return err
			}
			changed, err := body(c.ImportInboxActionsWithBodyWithResponse(c.ctx,
				&api.ImportInboxActionsParams{Prune: &prune}, "application/yaml", bytes.NewReader(file)))
			if err != nil {
				return fmt.Errorf("%s: %w", inputName(args[0]), err)
			}
			return c.show(changed, facts("Saved", join(changed.Saved), "Deleted", join(changed.Deleted)))
		}),
	}
	command.Flags().BoolVar(&prune, "prune", false, "also delete the actions that are not in the file")
	return command
}

func importExamples(c *call, args []string) error {
	file, err := readFile(c.command, args[0])
	if err != nil {
		return err
	}
	counts, err := body(c.ImportInboxExamplesWithBodyWithResponse(c.ctx, "text/csv", bytes.NewReader(file)))
	if err != nil {
		return fmt.Errorf("%s: %w", inputName(args[0]), err)
	}
	return c.show(counts, fmt.Sprintf("%d added, %d already known.", counts.Added, counts.AlreadyKnown))
}
