package view

import (
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/gateway"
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
