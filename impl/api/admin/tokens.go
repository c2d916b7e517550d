package admin

import (
	"context"
	"strings"
	"time"

	"github.com/switchboard/switchboard/gen/adminapi"
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// ListTokens lists every token that was made.
func (h Handlers) ListTokens(
	ctx context.Context, _ adminapi.ListTokensRequestObject,
) (adminapi.ListTokensResponseObject, error) {
	rows, err := h.Tokens.List(ctx)
	if err != nil {
		return nil, err
	}
	return adminapi.ListTokens200JSONResponse{Tokens: gateway.Each(rows, h.tokenInfo)}, nil
}

func (h Handlers) tokenInfo(row models.Token) api.TokenInfo {
	info := api.TokenInfo{
		ID: row.Principal, Owner: row.Principal == access.OwnerID, Node: row.Node, Revoked: row.Revoked,
		Profiles: row.Profiles, Scopes: gateway.Strings[api.Scope](row.Scopes),
		ExpiresAt: gateway.Or(row.ExpiresAt, time.Time{}), CreatedAt: row.CreatedAt,
	}
	info.Budget, info.Spent = view.Budget(h.Engine.Budgets.StandingOf(row))
	return info
}

// SetTokenBudget changes the budget of a principal's tokens.
func (h Handlers) SetTokenBudget(
	ctx context.Context, request adminapi.SetTokenBudgetRequestObject,
) (adminapi.SetTokenBudgetResponseObject, error) {
	rows, err := h.Engine.SetBudget(ctx, request.Body.ID, budgetOf(request.Body.Budget))
	return adminapi.SetTokenBudget200JSONResponse{Tokens: gateway.Each(rows, h.tokenInfo)}, err
}

func budgetOf(b api.Budget) models.Budget {
	return models.Budget{Calls: b.Calls, Tokens: b.Tokens, Per: string(b.Per)}
}

// CreateToken issues a token.
func (h Handlers) CreateToken(
	ctx context.Context, request adminapi.CreateTokenRequestObject,
) (adminapi.CreateTokenResponseObject, error) {
	wanted := access.Principal{
		ID: request.Body.ID, Profiles: request.Body.Profiles, Scopes: gateway.Strings[string](request.Body.Scopes),
	}
	if err := h.checkProfiles(wanted); err != nil {
		return nil, err
	}
	if request.Body.Budget.Per != "" && len(wanted.Profiles) == 0 {
		return nil, problem.Invalid("budget: it limits the use of profiles, and this token has none.")
	}
	var issued access.Issued
	err := h.DB.Write(ctx, func(tx *models.Tx) (err error) {
		if request.Params.IfNoneMatch != nil {
			if err := access.CheckNameIsNew(tx, wanted.ID); err != nil {
				return err
			}
		}
		if issued, err = h.Tokens.Issue(tx, wanted); err != nil {
			return err
		}
		return h.Tokens.Limit(tx, issued, budgetOf(request.Body.Budget), request.Body.ExpiresAt)
	})
	if err != nil {
		return nil, err
	}
	principal := api.Principal{
		ID: issued.Principal.ID, Profiles: issued.Principal.Profiles,
		Scopes: gateway.Strings[api.Scope](issued.Principal.Scopes),
	}
	return adminapi.CreateToken200JSONResponse{
		Token: issued.Token, Principal: principal, WebhookSecret: issued.WebhookSecret,
	}, nil
}

func (h Handlers) checkProfiles(wanted access.Principal) error {
	known := strings.Join(h.Profiles.Names(), ", ")
	if len(wanted.Profiles) == 0 && (wanted.Has(access.ScopeSubmit) || wanted.Has(access.ScopeWorkflows)) {
		return problem.Invalid("profiles: the scopes submit and workflows need at least one of: %s.", known)
	}
	for i, name := range wanted.Profiles {
		if h.Profiles.Named(name) == nil {
			return problem.Invalid("profiles[%d]: there is no such profile. The profiles are: %s.", i, known)
		}
	}
	return nil
}

// RevokeTokens ends a principal's tokens.
func (h Handlers) RevokeTokens(
	ctx context.Context, request adminapi.RevokeTokensRequestObject,
) (adminapi.RevokeTokensResponseObject, error) {
	var err error
	switch id, node := request.Body.ID, request.Body.Node; {
	case node == "":
		err = h.Tokens.Revoke(ctx, id)
	case id == access.OwnerID:
		err = h.Tokens.RevokeOwner(ctx, node)
	default:
		err = problem.Invalid("node: only the owner's tokens belong to one.")
	}
	return adminapi.RevokeTokens200JSONResponse{Revoked: true}, err
}
