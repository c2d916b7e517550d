// Package a2a serves the A2A tag: the inbox in the Agent2Agent protocol, where a task is a message.
package a2a

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
	"github.com/gin-gonic/gin"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/gen/a2aapi"
	"github.com/switchboard/switchboard/impl/api/contract"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/impl/inbox/intake"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/inbox/queue"
	"github.com/switchboard/switchboard/impl/inbox/responses"
	"github.com/switchboard/switchboard/impl/platform/access"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	Catalog     *catalog.Catalog
	Intake      *intake.Intake
	Messages    *messages.Store
	Responder   *responses.Responder
	Attachments *attachments.Store
	Queue       *queue.Queue
	Deliverer   *delivery.Deliverer
	Streams     *Streams
	// KeepAlive is how often a quiet stream is written to.
	KeepAlive time.Duration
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
	encoded, err := encodeCard(card(discovery))
	if err != nil {
		return nil, err
	}
	var fields a2aapi.GetAgentCard200JSONResponse
	err = json.Unmarshal(encoded, &fields)
	return fields, err
}

// CallA2A stores a message's files, and leaves the rest of the request to the protocol's SDK. The SDK would keep several
// copies of them in memory for as long as the call waits.
func (h Handlers) CallA2A(ctx context.Context, request a2aapi.CallA2ARequestObject) (a2aapi.CallA2AResponseObject, error) {
	call, files, fault := takeFiles(*request.Body)
	if err := gateway.CheckSmall(call); err != nil {
		return nil, err
	}
	upload, err := h.Attachments.FromSender(ctx, access.Caller(ctx).ID, files)
	if err != nil {
		return nil, err
	}
	*request.Body = nil
	gateway.ReleaseBody(ctx)

	original := gateway.Original(ctx, call)
	return exchange{request: original, tasks: tasks{
		Handlers: h, call: call, files: upload, filesFault: fault,
		version: original.Header.Get("A2A-Version"),
		// The methods of 0.3 are such as message/send, and those of 1.0 such as SendMessage.
		legacy:  strings.Contains(gjson.GetBytes(call, "method").Str, "/"),
		baseURL: h.Catalog.PublicURL(gateway.RequestOf(ctx).BaseURL),
	}}, nil
}

// exchange is the response to a call, which the SDK writes itself.
type exchange struct {
	tasks   tasks
	request *http.Request
}

func (e exchange) VisitCallA2AResponse(w http.ResponseWriter) error {
	defer e.tasks.files.Close(e.request.Context())
	newHandler := a2asrv.NewJSONRPCHandler
	if e.tasks.legacy {
		newHandler = a2av0.NewJSONRPCHandler
		w.Header().Set("Content-Type", "application/json") // that handler leaves it out of an error
	}
	newHandler(e.tasks, a2asrv.WithTransportKeepAlive(e.tasks.KeepAlive)).ServeHTTP(w, e.request)
	return nil
}
