package codex

import (
	"encoding/json"
	"fmt"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// The audit names Codex's own tools as its models know them.
const (
	commandTool = "exec_command"
	patchTool   = "apply_patch"
)

// toolInput is what the audit keeps of a request to one of Codex's own tools.
type toolInput struct {
	Command         string           `json:"command,omitempty"`
	Dir             string           `json:"cwd,omitempty"`
	Query           string           `json:"query,omitempty"`
	Path            string           `json:"path,omitempty"`
	Prompt          string           `json:"prompt,omitempty"`
	Changes         []fileChange     `json:"changes,omitempty"`
	Permissions     json.RawMessage  `json:"permissions,omitempty"`
	Network         *json.RawMessage `json:"network,omitempty"`
	MorePermissions *json.RawMessage `json:"additionalPermissions,omitempty"`
	Reason          string           `json:"reason,omitempty"`
}

type toolOutput struct {
	Status   string          `json:"status,omitempty"`
	Output   string          `json:"output,omitempty"`
	ExitCode *int            `json:"exitCode,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	Error    json.RawMessage `json:"error,omitempty"`
}

// toolUses is empty for an item that is no use of a tool.
func toolUses(it *item) []worker.ToolRequested {
	use := worker.ToolRequested{ID: it.ID}
	input := toolInput{Command: it.Command, Dir: it.Dir, Query: it.Query, Path: it.Path + it.AgentPath, Prompt: it.Prompt}
	switch it.Type {
	case "fileChange":
		return fileUses(it)
	case "mcpToolCall":
		use.Name, use.Input = fmt.Sprintf("mcp__%s__%s", it.Server, it.Tool), it.Arguments
		return []worker.ToolRequested{use}
	case "commandExecution":
		use.Name = commandTool
	case "imageView":
		use.Name, use.File = "view_image", &worker.FileUse{Path: it.Path, Operation: "read"}
	case "webSearch":
		use.Name = "web_search"
	case "imageGeneration":
		use.Name = "image_generation"
	case "collabAgentToolCall":
		use.Name = it.Tool
	default:
		if it.spawned() == "" {
			return nil
		}
		use.Name = "spawn_agent"
	}
	use.Input = encode(input)
	return []worker.ToolRequested{use}
}

func fileUses(it *item) (uses []worker.ToolRequested) {
	for i, change := range it.Changes {
		use := worker.ToolRequested{
			ID: it.ID, Name: patchTool, Input: encode(change), File: &worker.FileUse{Path: change.Path, Operation: "edit"},
		}
		if i > 0 {
			use.ID = fmt.Sprint(it.ID, "#", i+1)
		}
		if change.Kind.Type == "add" {
			use.File.Operation = "write"
		}
		uses = append(uses, use)
	}
	return uses
}

func toolResult(id string, it *item) worker.ToolFinished {
	return worker.ToolFinished{
		ID: id, Failed: it.Status == "failed" || it.Status == "declined",
		Output: encode(toolOutput{
			Status: it.Status, Output: it.Output, ExitCode: it.ExitCode, Result: it.Result, Error: it.Error,
		}),
	}
}

// spawned is the thread of the subagent that the item started, in either of Codex's two ways.
func (it *item) spawned() string {
	switch {
	case it.Type == "subAgentActivity" && it.Kind == "started":
		return it.AgentThread
	case it.Type == "collabAgentToolCall" && it.Tool == "spawnAgent" && len(it.Receivers) > 0:
		return it.Receivers[0]
	}
	return ""
}

// encode ignores the error, since whatever was decoded from JSON can be encoded again.
func encode(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}
