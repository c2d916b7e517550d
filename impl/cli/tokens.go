package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func tokensCommand() *cobra.Command {
	return noun("tokens", "Give programs, senders and staff tokens of their own", `  switchboard tokens create editor
  switchboard tokens revoke editor`,
		&cobra.Command{
			Use: "list", Short: "List the tokens", Example: "  switchboard tokens list", Args: cobra.NoArgs,
			RunE: remote(listTokens),
		},
		tokensCreateCommand(),
		tokensRevokeCommand(),
	)
}

func tokenNames(c *call) ([]string, error) {
	list, err := body(c.ListTokensWithResponse(c.ctx))
	if err != nil {
		return nil, err
	}
	live := slices.DeleteFunc(list.Tokens, func(t api.TokenInfo) bool { return t.Owner || t.Revoked })
	return entries(live, func(t api.TokenInfo) (string, string) { return t.ID, join(t.Scopes) }), nil
}

func listTokens(c *call, _ []string) error {
	list, err := body(c.ListTokensWithResponse(c.ctx))
	if err != nil {
		return err
	}
	return c.show(list, table("NAME STATUS MADE PROFILES SCOPES", list.Tokens, func(t api.TokenInfo) []any {
		status, profiles, scopes := "active", join(t.Profiles), join(t.Scopes)
		if t.Revoked {
			status = "revoked"
		}
		if t.Owner {
			profiles, scopes = "all", "all"
		}
		return []any{tokenName(t.ID, t.Node), status, when(t.CreatedAt), profiles, scopes}
	}))
}

func tokensCreateCommand() *cobra.Command {
	var profiles []string
	scopes := choice[api.Scope]{many: true}
	command := &cobra.Command{
		Use:   "create NAME",
		Short: "Print a new token. It is shown only this once",
		Example: `  switchboard tokens create editor
  switchboard tokens create shop --scope inbox:send
  switchboard tokens create support --scope inbox:manage`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: remote(func(c *call, args []string) error {
			request := api.TokenRequest{ID: args[0], Scopes: scopes.words, Profiles: profiles}
			if request.Scopes == nil {
				request.Scopes = []api.Scope{api.ScopeRead, api.ScopeSubmit}
			}
			if profiles == nil &&
				(slices.Contains(request.Scopes, api.ScopeSubmit) || slices.Contains(request.Scopes, api.ScopeWorkflows)) {
				usual, err := c.model("")
				if err != nil {
					return err
				}
				request.Profiles = []string{usual}
			}
			for i, name := range request.Profiles {
				request.Profiles[i] = strings.TrimPrefix(strings.TrimSpace(name), "bridge/")
			}
			issued, err := body(c.CreateTokenWithResponse(c.ctx, request))
			if err != nil {
				return err
			}
			if issued.WebhookSecret != "" && !c.asJSON {
				c.notef("Its callbacks are signed with %s", issued.WebhookSecret)
			}
			return c.show(issued, issued.Token)
		}),
	}
	choiceFlag(command, &scopes, "scope", "Scope", "what it may do, with commas between (default: read,submit)")
	command.Flags().StringSliceVarP(&profiles, "profile", "p", nil,
		"the profiles that it may run (default: the one named default, else the first)")
	completeFlag(command, "profile", fromServer(profileNames))
	return command
}

func tokensRevokeCommand() *cobra.Command {
	var node string
	command := onOne("tokens revoke NAME", "End every token with this name", tokenNames, func(c *call, name string) error {
		revoked, err := body(c.RevokeTokensWithResponse(c.ctx, api.RevokeRequest{ID: name, Node: node}))
		if err != nil {
			return err
		}
		return c.show(revoked, "Revoked "+tokenName(name, node)+".")
	})
	command.Example += "\n  switchboard tokens revoke owner --node second"
	command.Flags().StringVar(&node, "node", "", "with the name owner: the node whose token ends")
	return command
}

func tokenName(id, node string) string {
	if node == "" {
		return id
	}
	return id + " on " + node
}
