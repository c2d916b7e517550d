// Package a2a serves the A2A tag: the inbox in the Agent2Agent protocol, where a task is a message.
package a2a

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"

	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/a2aapi"
	"github.com/switchboard/switchboard/impl/api/contract"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/intake"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/inbox/responses"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	Catalog   *catalog.Catalog
	Intake    *intake.Intake
	Messages  *messages.Store
	Responder *responses.Responder
	Log       *slog.Logger
	// Send is the inbox's own route for a message, whose limits hold here too.
	Send *contract.Operation
}

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := a2aapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	a2aapi.RegisterHandlersWithOptions(router, strict, a2aapi.GinServerOptions{ErrorHandler: gateway.FailParameter})
}

// GetAgentCard describes the inbox.
func (h Handlers) GetAgentCard(
	ctx context.Context, _ a2aapi.GetAgentCardRequestObject,
) (a2aapi.GetAgentCardResponseObject, error) {
	discovery, err := h.Catalog.Discovery(gateway.RequestOf(ctx).BaseURL)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(card(discovery))
	if err != nil {
		return nil, err
	}
	var fields a2aapi.GetAgentCard200JSONResponse
	err = json.Unmarshal(encoded, &fields)
	return fields, err
}

// CallA2A leaves the request to the protocol's SDK.
func (h Handlers) CallA2A(ctx context.Context, request a2aapi.CallA2ARequestObject) (a2aapi.CallA2AResponseObject, error) {
	return exchange{tasks{Handlers: h, call: *request.Body}, gateway.Original(ctx, *request.Body)}, nil
}

// exchange is the response to a call, which the SDK writes itself.
type exchange struct {
	tasks   tasks
	request *http.Request
}

func (e exchange) VisitCallA2AResponse(w http.ResponseWriter) error {
	e.tasks.version = e.request.Header.Get("A2A-Version")
	a2asrv.NewJSONRPCHandler(e.tasks).ServeHTTP(w, e.request)
	return nil
}
