package view

import (
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/usage"
	"github.com/switchboard/switchboard/impl/platform/access"
)

var allScopes = []api.Scope{
	api.ScopeRead, api.ScopeSubmit, api.ScopeControl, api.ScopeWorkflows, api.ScopeHost,
	api.ScopeInboxSend, api.ScopeInboxRespond, api.ScopeInboxManage,
}

// Access renders what a caller holds.
func Access(caller access.Principal) api.Access {
	if caller.IsOwner() {
		return api.Access{ID: caller.ID, Owner: true, Scopes: allScopes}
	}
	return api.Access{ID: caller.ID, Scopes: gateway.Strings[api.Scope](caller.Scopes)}
}

// Budget renders a token's budget and what it has spent. Both are zero for a token with no budget.
func Budget(s usage.Standing) (api.Budget, api.Spent) {
	return api.Budget{Calls: s.Budget.Calls, Tokens: s.Budget.Tokens, Per: api.BudgetPeriod(s.Budget.Per)},
		api.Spent{Calls: s.Spent.Calls, Tokens: s.Spent.Tokens, ResetsAt: s.ResetsAt}
}
