package worker

import (
	"context"
	"encoding/json"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// AgentRequest asks for one turn of an agent.
type AgentRequest struct {
	Prompt string
	// Images go with the prompt.
	Images []turn.Image
	// GivenDir, if set, is a folder outside Dir with files that the agent must be able to read.
	GivenDir string
	// Model is the CLI's own name for a model. Empty means the profile's.
	Model string
	Dir   string
	// Session is the native session to continue. Empty starts a new one.
	Session string
	// ReadOnly lowers the profile's permissions to PermissionsReadOnly, and drops its allow list.
	ReadOnly bool
	// Allow is added to the profile's allow list.
	Allow  []string
	Limits Limits
	// Ask puts a request to a person, and returns when that is decided or the context ends. Several calls may be under way
	// at once. If it is nil, nobody is there and every request is denied.
	Ask func(context.Context, Request) Decision
	// Emit receives the agent's text as it is written. It must not block, and may be nil.
	Emit func(turn.Event)
	// Report receives what the agent does. It may block while the activity is stored.
	Report func(Activity)
}

// Limits bounds an agent's turn. Zero means no limit.
type Limits struct {
	// Turns counts calls to the model.
	Turns int
	// OutputBytes counts the text that the agent writes.
	OutputBytes int
	Subagents   int
}

// Activity is something that an agent did: one of the types below.
type Activity interface{ activity() }

// SessionStarted names the native session. It is reported once the session can be resumed.
type SessionStarted struct{ ID string }

// Said is one whole message from the agent.
type Said struct{ Text string }

// ToolRequested is the start of a command, file change, MCP call or other tool use.
type ToolRequested struct {
	ID   string
	Name string
	// ParentID is the tool use that started the subagent which made this request.
	ParentID string
	Input    json.RawMessage
	// File is set when the tool works on one file. A change to several files is reported as one use each.
	File *FileUse
}

// FileUse says what a tool does to a file.
type FileUse struct {
	Path string
	// Operation is read, write or edit.
	Operation string
}

// ToolFinished is the result of the ToolRequested with the same ID.
type ToolFinished struct {
	ID     string
	Failed bool
	Output json.RawMessage
}

// Denial is a use of a tool that was refused, or that had to be stopped unfinished.
type Denial struct {
	ToolID string          `json:"toolId,omitempty"`
	Tool   string          `json:"tool"`
	Input  json.RawMessage `json:"input,omitempty"`
}

// Subagent is a change in the state of an agent that this one started.
type Subagent struct {
	ID          string
	Description string
	// Status is running, succeeded or failed.
	Status string
}

// Compacted says that the CLI summarised its history to make room.
type Compacted struct{}

func (SessionStarted) activity() {}
func (Said) activity()           {}
func (ToolRequested) activity()  {}
func (ToolFinished) activity()   {}
func (Denial) activity()         {}
func (Subagent) activity()       {}
func (Compacted) activity()      {}
func (Quota) activity()          {}
