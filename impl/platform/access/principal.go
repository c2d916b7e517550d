// Package access knows who is calling: tokens, the principals that they stand for, and how often each may call.
package access

import (
	"context"
	"slices"

	"gorm.io/gorm"
)

// OwnerID is the principal of the owner's token. No other token may take it.
const OwnerID = "owner"

// The scopes that code asks about. The contract lists them all, and which operations need them.
const (
	ScopeSubmit       = "submit"
	ScopeWorkflows    = "workflows"
	ScopeInboxSend    = "inbox:send"
	ScopeInboxRespond = "inbox:respond"
	ScopeInboxManage  = "inbox:manage"
)

// Principal is who a token stands for.
type Principal struct {
	ID       string
	Profiles []string
	Scopes   []string
	// TokenID is the row of the token that was shown.
	TokenID int64
}

// IsOwner reports whether this is the owner, who holds every scope and profile and sees everything.
func (p Principal) IsOwner() bool { return p.ID == OwnerID }

// Has reports whether the principal holds a scope. Only the owner holds the scope "owner".
func (p Principal) Has(scope string) bool { return p.IsOwner() || slices.Contains(p.Scopes, scope) }

// MayUse reports whether the principal may run a profile.
func (p Principal) MayUse(profile string) bool {
	return p.IsOwner() || slices.Contains(p.Profiles, profile)
}

// Sees reports whether the principal may know of something that belongs to another.
func (p Principal) Sees(belongsTo string) bool { return p.IsOwner() || p.ID == belongsTo }

// Visible narrows a query on a table with a principal column to the rows that Sees allows.
func (p Principal) Visible(query *gorm.DB) *gorm.DB {
	if p.IsOwner() {
		return query
	}
	return query.Where("principal = ?", p.ID)
}

type principalKey struct{}

// WithPrincipal marks a request as coming from p.
func WithPrincipal(ctx context.Context, p Principal) context.Context {
	return context.WithValue(ctx, principalKey{}, p)
}

// Caller returns who made the request. On a route that needs no token it is the zero Principal, which holds nothing.
func Caller(ctx context.Context) Principal {
	p, _ := ctx.Value(principalKey{}).(Principal)
	return p
}
