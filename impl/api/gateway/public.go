package gateway

import (
	"maps"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/impl/api/contract"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// PublicReadTimeout is how long a client of the public listener may take to send its whole request. A body with
// files earns more time as it arrives.
const PublicReadTimeout = 20 * time.Second

var (
	errNotPublic = problem.New(http.StatusNotFound, "unknown_route",
		"There is no such route. /.well-known/agent.json says how to write to this inbox.")
	errOwnerInPublic = problem.New(http.StatusForbidden, "owner_token_refused",
		"The owner's token does not work on the public listener. Create a token with the scope inbox:send.")
)

// Public returns the gateway of the public listener. It shares g's allowances.
func (g *Gateway) Public() *Gateway {
	public := *g
	public.public, public.bodyTimeout = true, PublicReadTimeout
	public.contract = maps.Clone(g.contract)
	maps.DeleteFunc(public.contract, func(_ string, o *contract.Operation) bool {
		return o.Listener != contract.ListenerPublic
	})
	return &public
}

// checkPublic hides every route that the contract does not mark public, even if it was registered.
func (g *Gateway) checkPublic(c *gin.Context) error {
	if g.public && g.operation(c) == nil {
		return errNotPublic
	}
	return nil
}

// forSender adds to a 401 on a sender's route how a sender gets a token.
func (g *Gateway) forSender(c *gin.Context, err error) error {
	refusal := *problem.From(err)
	if g.SenderHint == nil || refusal.Status != http.StatusUnauthorized ||
		g.operation(c).Listener != contract.ListenerPublic {
		return err
	}
	if refusal.Code == errNoToken.Code {
		refusal.Message = "Send a token as `Authorization: Bearer <token>`."
	}
	refusal.Message += " " + g.SenderHint(RequestOf(c).BaseURL)
	return &refusal
}
