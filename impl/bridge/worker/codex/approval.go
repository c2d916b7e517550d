package codex

import (
	"encoding/json"
	"path/filepath"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// decide answers a request of Codex's at once: a command on the allow list is approved, and all else is denied.
func (a *agent) decide(request *message) {
	p := &request.Params
	input := toolInput{Command: p.Command, Dir: p.Dir, Reason: p.Reason}
	denial, answer := worker.Denial{ToolID: p.ItemID}, `{"decision":"decline"}`
	switch request.Method {
	case "item/commandExecution/requestApproval":
		below, err := filepath.Rel(a.dir, p.Dir)
		if err == nil && filepath.IsLocal(below) && a.allow.approves(p.Command) {
			a.conn.send(outgoing{ID: request.ID, Result: json.RawMessage(`{"decision":"accept"}`)})
			return
		}
		denial.Tool = commandTool
	case "item/fileChange/requestApproval":
		denial.Tool, input.Changes = patchTool, a.changes[p.ItemID]
	case "item/permissions/requestApproval":
		denial.Tool, input.Permissions, answer = "request_permissions", p.Permissions, `{"permissions":{},"scope":"turn"}`
	case "mcpServer/elicitation/request":
		denial.Tool, input.Prompt, answer = "mcp__"+p.Server, p.Message, `{"action":"decline","content":null}`
	default:
		a.conn.refuse(request)
		return
	}
	denial.Input = encode(input)
	a.tracker.Deny(denial)
	a.conn.send(outgoing{ID: request.ID, Result: json.RawMessage(answer)})
}
