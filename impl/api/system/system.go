// Package system serves the System tag: health, readiness and the contract itself.
package system

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/spec"
	"github.com/switchboard/switchboard/gen/systemapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	DB *models.DB
	// CheckLease fails while this node may run no jobs.
	CheckLease func() error
}

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := systemapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	systemapi.RegisterHandlersWithOptions(router, strict, systemapi.GinServerOptions{ErrorHandler: gateway.FailParameter})
}

// GetHealth answers as long as the process runs.
func (Handlers) GetHealth(context.Context, systemapi.GetHealthRequestObject) (systemapi.GetHealthResponseObject, error) {
	return systemapi.GetHealth200JSONResponse{Status: api.HealthStatusOk}, nil
}

// GetReadiness asks whether the database answers and has room, and whether this node may run jobs.
func (h Handlers) GetReadiness(
	ctx context.Context, _ systemapi.GetReadinessRequestObject,
) (systemapi.GetReadinessResponseObject, error) {
	err := h.DB.CheckReady(ctx)
	if err == nil {
		return systemapi.GetReadiness200JSONResponse{Status: api.HealthStatusOk}, h.CheckLease()
	}
	message := "The database does not answer."
	if errors.Is(err, models.ErrDiskFull) {
		message = "The database's disk is full or cannot be written. Free some space, or delete jobs or messages."
	}
	return nil, &problem.Error{Status: http.StatusServiceUnavailable, Code: "not_ready", Message: message, Cause: err}
}

// GetContract returns the embedded contract.
func (Handlers) GetContract(
	context.Context, systemapi.GetContractRequestObject,
) (systemapi.GetContractResponseObject, error) {
	text, err := spec.GetSpecJSON()
	if err != nil {
		return nil, err
	}
	var document systemapi.GetContract200JSONResponse
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	return document, nil
}
