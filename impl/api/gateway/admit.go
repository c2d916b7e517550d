package gateway

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/impl/api/contract"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

var errNoToken = problem.New(http.StatusUnauthorized, "missing_token",
	"Send a token as `Authorization: Bearer <token>`. The owner's is in owner.token in the data folder, and can "+
		"create others.")

// admit finds who is calling, and holds them to the operation's scopes and rate.
//
// Only anonymous and failed calls count against an address. Every local program shares one,
// so a good token must keep working however badly its neighbours behave.
func (g *Gateway) admit(c *gin.Context) {
	operation, address := g.operation(c), RequestOf(c).Address
	if operation == nil || len(operation.Scopes) == 0 {
		if operation != nil && operation.Rate == contract.RateNone {
			return
		}
		if err := g.anonymous.Take(address); err != nil {
			fail(c, err)
		}
		return
	}

	ctx, grant, err := g.authenticate(c)
	if err != nil {
		if tooMany := g.anonymous.Take(address); tooMany != nil {
			err = tooMany
		}
		fail(c, g.forSender(c, err))
		return
	}
	ctx, release := grant.Bind(ctx)
	defer release()
	c.Request = c.Request.WithContext(ctx)

	if err := g.authorize(grant.Principal, operation); err != nil {
		fail(c, err)
		return
	}
	c.Next()
}

func (g *Gateway) authenticate(c *gin.Context) (context.Context, *access.Grant, error) {
	token := c.GetHeader("X-Api-Key")
	if scheme, bearer, _ := strings.Cut(c.GetHeader("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		token = cmp.Or(strings.TrimSpace(bearer), token)
	}
	if token == "" {
		return nil, nil, errNoToken
	}
	return g.tokens.Admit(c.Request.Context(), token)
}

func (g *Gateway) authorize(caller access.Principal, operation *contract.Operation) error {
	if g.public && caller.IsOwner() {
		return errOwnerInPublic
	}
	if !operation.Allows(caller.Has) {
		var ways []string
		for _, scopes := range operation.Scopes {
			ways = append(ways, strings.Join(scopes, " and "))
		}
		return problem.New(http.StatusForbidden, "missing_scope", "This needs a token with the scope %s.",
			strings.Join(ways, ", or "))
	}
	if limit := g.limits[operation.Rate]; limit != nil {
		return limit.Take(caller.ID)
	}
	return nil
}
