package cli

import (
	"slices"
	"strings"
	"time"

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
		tokensBudgetCommand(),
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
	return c.showTokens(list)
}

func (c *call) showTokens(list *api.TokenList) error {
	return c.show(list, table("NAME STATUS MADE PROFILES SCOPES BUDGET", list.Tokens, func(t api.TokenInfo) []any {
		status, profiles, scopes := "active", join(t.Profiles), join(t.Scopes)
		switch {
		case t.Revoked:
			status = "revoked"
		case t.ExpiresAt.After(time.Now()):
			status = "active until " + when(t.ExpiresAt)
		case !t.ExpiresAt.IsZero():
			status = "expired"
		}
		if t.Owner {
			profiles, scopes = "all", "all"
		}
		return []any{tokenName(t.ID, t.Node), status, when(t.CreatedAt), profiles, scopes, budgetCell(t.Budget, t.Spent)}
	}))
}

func tokensCreateCommand() *cobra.Command {
	var profiles []string
	var limits budgetFlags
	var expires string
	scopes := choice[api.Scope]{many: true}
	command := &cobra.Command{
		Use:   "create NAME",
		Short: "Print a new token. It is shown only this once",
		Example: `  switchboard tokens create editor
  switchboard tokens create script --calls 500 --per day --expires 30d
  switchboard tokens create shop --scope inbox:send
  switchboard tokens create support --scope inbox:manage`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: remote(func(c *call, args []string) (err error) {
			request := api.TokenRequest{ID: args[0], Scopes: scopes.words, Profiles: profiles}
			if request.Budget, err = limits.budget(c.command); err != nil {
				return err
			}
			if c.command.Flags().Changed("expires") {
				if request.ExpiresAt, err = expiry(expires, time.Now()); err != nil {
					return err
				}
			}
			if request.Scopes == nil {
				request.Scopes = []api.Scope{api.ScopeRead, api.ScopeSubmit}
			}
			if profiles == nil &&
				(slices.Contains(request.Scopes, api.ScopeSubmit) || slices.Contains(request.Scopes, api.ScopeWorkflows)) {
				if request.Profiles, err = c.withFallbacks(""); err != nil {
					return err
				}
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
		"the profiles that it may run (default: the one named default, else the first, with its fallbacks)")
	completeFlag(command, "profile", fromServer(profileNames))
	limits.addTo(command)
	command.Flags().StringVar(&expires, "expires", "", "after a length such as 12h or 30d, or after a day such as 2027-03-31")
	return command
}

// withFallbacks names a profile, or the usual one, and its fallbacks, which serve only a token that may use them.
func (c *call) withFallbacks(profile string) ([]string, error) {
	first, err := c.model(profile)
	if err != nil {
		return nil, err
	}
	status, err := c.status()
	if err != nil {
		return nil, err
	}
	names := []string{strings.TrimPrefix(first, "bridge/")}
	for i := 0; i < len(names); i++ {
		for _, next := range status.Configuration.Profiles[names[i]].Fallback {
			if !slices.Contains(names, next) {
				names = append(names, next)
			}
		}
	}
	return names, nil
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
