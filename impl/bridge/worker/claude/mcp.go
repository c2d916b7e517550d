package claude

import (
	"encoding/json"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// The caller's functions reach the model as the tools of an MCP server, whose messages travel
// inside control requests. A call is held unanswered until the caller sends its result.

type mcpRequest struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		ProtocolVersion string `json:"protocolVersion"`
		Meta            struct {
			CallID string `json:"claudecode/toolUseId"`
		} `json:"_meta"`
	} `json:"params"`
}

type mcpResponse struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  mcpResult       `json:"result"`
}

type mcpResult struct {
	ProtocolVersion string          `json:"protocolVersion,omitempty"`
	Capabilities    json.RawMessage `json:"capabilities,omitempty"`
	ServerInfo      json.RawMessage `json:"serverInfo,omitempty"`
	Tools           []mcpTool       `json:"tools,omitempty"`
	Content         []mcpContent    `json:"content,omitzero"`
}

type mcpTool struct {
	worker.Function
	Meta struct {
		MaxResult int `json:"anthropic/maxResultSizeChars"`
	} `json:"_meta"`
}

type mcpContent struct {
	Type      string `json:"type"`
	Text      string `json:"text,omitempty"`
	Data      string `json:"data,omitempty"`
	MediaType string `json:"mimeType,omitempty"`
}

func (l *line) isFunctionCall() bool { return l.Request.MCP.Method == "tools/call" }

// handshake answers any request but a call.
func handshake(request mcpRequest, functions []worker.Function) (result mcpResult) {
	switch request.Method {
	case "initialize":
		result.ProtocolVersion = request.Params.ProtocolVersion
		result.Capabilities = json.RawMessage(`{"tools":{}}`)
		result.ServerInfo = json.RawMessage(`{"name":"switchboard","version":"1"}`)
	case "tools/list":
		for _, function := range functions {
			tool := mcpTool{Function: function}
			tool.Meta.MaxResult = maxLiveResult
			result.Tools = append(result.Tools, tool)
		}
	}
	return result
}

func callResult(parts []turn.Part) mcpResult {
	content := []mcpContent{}
	for _, part := range parts {
		if part.Image != nil {
			content = append(content, mcpContent{Type: "image", Data: part.Image.Data, MediaType: part.Image.MediaType})
		} else {
			content = append(content, mcpContent{Type: "text", Text: part.Text})
		}
	}
	return mcpResult{Content: content}
}

func (c *conn) answerMCP(request *line, result mcpResult) {
	id := request.Request.MCP.ID
	if id == nil {
		id = json.RawMessage("0") // the CLI waits for a reply even to a notification
	}
	c.answer(request, controlAnswer{MCP: &mcpResponse{Version: "2.0", ID: id, Result: result}})
}
