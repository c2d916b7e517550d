// Package chat serves the Chat tag: the model APIs. Each dialect has a package below this one.
package chat

import (
	"cmp"
	"context"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/chatapi"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/probe"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/models"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	DB        *models.DB
	Engine    *jobs.Engine
	Profiles  profile.Set
	Prober    *probe.Prober
	KeepAlive time.Duration
	// Started is given as the time at which each model was created.
	Started time.Time
	// Stopping ends the streams of background responses.
	Stopping context.Context
}

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := chatapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	chatapi.RegisterHandlersWithOptions(router, strict, chatapi.GinServerOptions{ErrorHandler: gateway.FailParameter})
}

// call is a request of any dialect.
type call struct {
	*dialect.Decoded
	model     string
	options   api.BridgeOptions
	streaming bool
	// imageRevision must be the profile's verified one, if it is set.
	imageRevision string
	// made is the job's Spec.Made.
	made func(*models.Tx, *models.Job) error

	// operation, key and body make a repeated call find its first job.
	operation string
	key       *string
	body      any
}

// accepted is a call that has its job.
type accepted struct {
	*jobs.Ticket
	// headers gives the values of X-Bridge-Profile and X-Bridge-Ignored, which depend on who serves. So it is called as
	// late as it can be.
	headers func() (servedBy, ignored *string)
}

// submit makes the call's job. Its caller then lets go of the request, which is on disk, before it waits for the answer.
func (h Handlers) submit(ctx context.Context, c call) (*accepted, error) {
	caller := access.Caller(ctx)
	target, native, err := h.Profiles.Choose(ctx, caller, c.model)
	if err != nil {
		return nil, err
	}
	c.Request.Model = native
	spec := jobs.Spec{Principal: caller, Profile: target.Name, Model: c.model, Streaming: c.streaming, Made: c.made}
	if err := shape(&spec, c.Request, c.options); err != nil {
		return nil, err
	}
	if c.imageRevision != "" {
		spec.Check = probe.Demand(ctx, target, c.imageRevision)
	}
	key, err := idempotency.NewKey(caller.ID, c.operation, gateway.Or(c.key, ""), c.body, c.imageRevision)
	if err != nil {
		return nil, err
	}
	ticket, err := h.Engine.Submit(ctx, spec, key)
	if err != nil {
		return nil, err
	}
	gateway.ReleaseBody(ctx)
	set, dropped, execution := c.Options, c.Dropped, spec.Execution // the function below must not keep all of c alive
	return &accepted{ticket, func() (servedBy, ignored *string) {
		name := ticket.ServedBy()
		options := ignoredOptions(set, execution, cmp.Or(h.Profiles.Named(name), target))
		return gateway.OrNull(name), ignoredHeader(dropped, gateway.UnknownFields(ctx), options)
	}}, nil
}
