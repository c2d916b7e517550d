package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func hooksCommand() *cobra.Command {
	return noun("hooks", "Take other services' signed webhooks as messages",
		"  switchboard hooks set github --action bugs --signature github --event issues.opened",
		&cobra.Command{
			Use: "list", Short: "List the incoming webhooks", Example: "  switchboard hooks list", Args: cobra.NoArgs,
			RunE: remote(func(c *call, _ []string) error {
				list, err := body(c.ListInboxHooksWithResponse(c.ctx))
				if err != nil {
					return err
				}
				return c.show(list, table("NAME ACTION SIGNATURE EVENTS URL", list.Hooks, func(h api.InboxHook) []any {
					return []any{h.Name, h.Action, h.Signature, cmp.Or(join(h.Events), "all"), h.URL}
				}))
			}),
		},
		hooksSetCommand(),
		onOne("hooks delete NAME", "Delete an incoming webhook. Its messages stay", hookNames,
			func(c *call, name string) error {
				_, err := c.DeleteInboxHookWithResponse(c.ctx, name)
				return c.showDeleted(name, err)
			}),
	)
}

func hookNames(c *call) ([]string, error) {
	list, err := body(c.ListInboxHooksWithResponse(c.ctx))
	if err != nil {
		return nil, err
	}
	return entries(list.Hooks, func(h api.InboxHook) (string, string) { return h.Name, h.Action }), nil
}

func hooksSetCommand() *cobra.Command {
	var given api.InboxHookRequest
	var signature choice[api.InboxHookSignature]
	var secretFile string
	command := onOne("hooks set NAME",
		"Create an incoming webhook or change what is given of one, and print its secret", hookNames,
		func(c *call, name string) error {
			list, err := body(c.ListInboxHooksWithResponse(c.ctx))
			if err != nil {
				return err
			}
			var old api.InboxHook
			isIt := func(h api.InboxHook) bool { return strings.EqualFold(h.Name, name) }
			if at := slices.IndexFunc(list.Hooks, isIt); at >= 0 {
				old = list.Hooks[at]
			}
			given.Action, given.Signature = cmp.Or(given.Action, old.Action), cmp.Or(signature.one(), old.Signature)
			if given.Action == "" || given.Signature == "" {
				return usage("a hook needs --action and --signature")
			}
			if !c.command.Flag("event").Changed {
				given.Events = old.Events
			}
			if secretFile != "" {
				if given.Secret, err = readText(c.command, secretFile); err != nil {
					return err
				}
			}
			hook, err := body(c.PutInboxHookWithResponse(c.ctx, name, given))
			if err != nil {
				return err
			}
			return c.show(hook, facts("URL", hook.URL, "Secret", hook.Secret))
		})
	command.Example = `  switchboard hooks set github --action bugs --signature github --event issues.opened
  switchboard hooks set github --new-secret`
	command.Flags().StringVar(&given.Action, "action", "", "the action of its messages")
	completeFlag(command, "action", fromServer(actionNames))
	choiceFlag(command, &signature, "signature", "InboxHookSignature", "github, or standard for Standard Webhooks")
	command.Flags().StringSliceVar(&given.Events, "event", nil,
		`take only these events, such as issues.opened; "" takes all`)
	command.Flags().StringVar(&secretFile, "secret-file", "",
		"a file with the secret that the other service made, or - for what is piped in")
	command.Flags().BoolVar(&given.NewSecret, "new-secret", false, "replace its secret")
	return command
}
