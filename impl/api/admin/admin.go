// Package admin serves the Admin tag: the owner's controls.
package admin

import (
	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/adminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/probe"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	DB       *models.DB
	Tokens   *access.Tokens
	Engine   *jobs.Engine
	Prober   *probe.Prober
	Profiles profile.Set
	// Stop begins a graceful stop, which waits for the request that asked for it.
	Stop func()
}

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := adminapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	adminapi.RegisterHandlersWithOptions(router, strict, adminapi.GinServerOptions{ErrorHandler: gateway.FailParameter})
}
