// Package mcp serves the MCP tag: the tools of impl/mcp, over HTTP.
package mcp

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/client"
	"github.com/switchboard/switchboard/gen/mcpapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	tools "github.com/switchboard/switchboard/impl/mcp"
	"github.com/switchboard/switchboard/impl/sdk"
)

// Handlers implements the MCP tag's generated interface.
type Handlers struct {
	// API is the handler that these routes are part of. The tools call it in memory.
	API http.Handler
}

// Register adds the tag's routes.
func (h *Handlers) Register(router gin.IRouter) {
	strict := mcpapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	mcpapi.RegisterHandlersWithOptions(router, strict, mcpapi.GinServerOptions{ErrorHandler: gateway.FailParameter})
}

// CallMcp leaves the request to the protocol's SDK, with a server that acts as the caller.
func (h *Handlers) CallMcp(ctx context.Context, request mcpapi.CallMcpRequestObject) (mcpapi.CallMcpResponseObject, error) {
	original := gateway.Original(ctx, *request.Body)
	caller, err := sdk.New("http://"+original.Host, client.WithHTTPClient(inMemory{h.API, original}))
	if err != nil {
		return nil, err
	}
	sets := gateway.Strings[string](gateway.Or(request.Params.Tools, []api.CallMcpParamsTools{tools.ToolsJobs}))
	return exchange{tools.NewServer(caller, sets), original}, nil
}

type exchange struct {
	server  tools.Server
	request *http.Request
}

// With no sessions, any node can serve any request. The gateway has checked Host, by the owner's own list.
var httpOptions = &mcp.StreamableHTTPOptions{
	Stateless: true, JSONResponse: true, DisableLocalhostProtection: true, PropagateRequestCancellation: true,
}

func (e exchange) VisitCallMcpResponse(w http.ResponseWriter) error {
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return e.server.Server }, httpOptions).
		ServeHTTP(w, e.request)
	return nil
}

// inMemory sends requests through the whole gateway, with the token and address of the one that caused them.
type inMemory struct {
	api    http.Handler
	origin *http.Request
}

func (m inMemory) Do(request *http.Request) (*http.Response, error) {
	for _, name := range []string{"Authorization", "X-Api-Key", "X-Forwarded-For"} {
		request.Header[name] = m.origin.Header[name]
	}
	request.RemoteAddr = m.origin.RemoteAddr
	if request.Body == nil {
		request.Body = http.NoBody
	}
	written := &bufferedResponse{header: http.Header{}, status: http.StatusOK}
	m.api.ServeHTTP(written, request.WithContext(m.origin.Context()))
	return &http.Response{StatusCode: written.status, Header: written.header, Body: io.NopCloser(&written.body)}, nil
}

// bufferedResponse keeps a whole response in memory. No tool reads a stream.
type bufferedResponse struct {
	header http.Header
	status int
	body   bytes.Buffer
}

func (r *bufferedResponse) Header() http.Header { return r.header }

func (r *bufferedResponse) WriteHeader(status int) { r.status = status }

func (r *bufferedResponse) Write(data []byte) (int, error) { return r.body.Write(data) }
