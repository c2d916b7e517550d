// Package console serves the Console tag, by which a browser signs in.
package console

import (
	"context"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/consoleapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	pages "github.com/switchboard/switchboard/impl/console"
	"github.com/switchboard/switchboard/impl/platform/access"
)

// Handlers implements the tag's generated interface.
type Handlers struct{ Tokens *access.Tokens }

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := consoleapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	consoleapi.RegisterHandlersWithOptions(router, strict, consoleapi.GinServerOptions{ErrorHandler: gateway.FailParameter})
}

// GetCaller says what the caller's token holds.
func (Handlers) GetCaller(
	ctx context.Context, _ consoleapi.GetCallerRequestObject,
) (consoleapi.GetCallerResponseObject, error) {
	return consoleapi.GetCaller200JSONResponse(view.Access(access.Caller(ctx))), nil
}

// CreateSignInLink makes a link that signs a browser in as the caller.
func (h Handlers) CreateSignInLink(
	ctx context.Context, _ consoleapi.CreateSignInLinkRequestObject,
) (consoleapi.CreateSignInLinkResponseObject, error) {
	link, err := h.Tokens.NewLink(ctx, access.Caller(ctx))
	return consoleapi.CreateSignInLink201JSONResponse{
		Path: pages.Path + "#code=" + link.Secret, Code: link.Secret, ExpiresAt: link.ExpiresAt,
	}, err
}

// CreateSession spends a link.
func (h Handlers) CreateSession(
	ctx context.Context, request consoleapi.CreateSessionRequestObject,
) (consoleapi.CreateSessionResponseObject, error) {
	session, err := h.Tokens.Redeem(ctx, request.Body.Code)
	return consoleapi.CreateSession201JSONResponse{Token: session.Secret, ExpiresAt: session.ExpiresAt}, err
}

// EndSession signs the caller out.
func (h Handlers) EndSession(
	ctx context.Context, _ consoleapi.EndSessionRequestObject,
) (consoleapi.EndSessionResponseObject, error) {
	return consoleapi.EndSession204Response{}, h.Tokens.SignOut(ctx)
}
