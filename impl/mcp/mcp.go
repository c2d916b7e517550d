// Package mcp offers Switchboard as tools of the Model Context Protocol. Every tool is a client
// of the contract, so it can do nothing that its token could not do through the API.
package mcp

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/switchboard/switchboard/impl/platform/version"
	"github.com/switchboard/switchboard/impl/sdk"
)

// The sets of tools. Only ToolsJobs is offered by default, and ToolsSend is offered only over stdio.
const (
	ToolsJobs  = "jobs"
	ToolsInbox = "inbox"
	ToolsSend  = "send"
)

// schemas spares each HTTP request, which has a server of its own, from working out the tools' schemas again.
var schemas = mcp.NewSchemaCache()

// Server is an MCP server that acts with one token.
type Server struct {
	*mcp.Server
	api *sdk.Client
}

// NewServer offers the named sets of tools.
func NewServer(api *sdk.Client, sets []string) Server {
	s := Server{
		mcp.NewServer(&mcp.Implementation{Name: "switchboard", Version: version.String()},
			&mcp.ServerOptions{SchemaCache: schemas}), api,
	}
	for _, set := range sets {
		switch set {
		case ToolsJobs:
			s.addJobTools()
			s.addWorkflowTools()
		case ToolsInbox:
			s.addInboxTools()
		case ToolsSend:
			s.addSenderTools()
		}
	}
	return s
}

// What a tool does to the world, which clients use in deciding whether to ask their user.
var (
	readOnly   = &mcp.ToolAnnotations{ReadOnlyHint: true}
	hasEffects = &mcp.ToolAnnotations{}
)

// add offers a tool whose result is given as JSON text. An error becomes a failed result, which the model can read.
func add[In, Out any](
	s Server, name string, effect *mcp.ToolAnnotations, description string, run func(context.Context, In) (Out, error),
) {
	tool := &mcp.Tool{Name: name, Description: description, Annotations: effect}
	mcp.AddTool(s.Server, tool, func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		out, err := run(ctx, in)
		if err != nil {
			return nil, nil, err
		}
		text, err := json.Marshal(out)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}}, nil, err
	})
}

// waitTime is the part of a tool's input that says how long to wait.
type waitTime struct {
	Wait *int `json:"wait_seconds,omitempty" jsonschema:"How long to wait for the end. The default is 45, which fits most clients' time limits; 0 returns at once."`
}

func (p waitTime) seconds() *int {
	if p.Wait == nil {
		return new(45)
	}
	return p.Wait
}
