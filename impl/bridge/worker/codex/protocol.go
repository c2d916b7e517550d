package codex

import (
	"encoding/json"
	"errors"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// message is one line of the app-server's output: a notification, a request (with both an ID
// and a Method), or the reply to a request of ours.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params params          `json:"params"`
	Result result          `json:"result"`
	Error  *struct {
		Message string `json:"message"`
	} `json:"error"`

	// decided is set on a message of our own, which hands a person's decision to the goroutine that reads the messages.
	decided func()
}

// parseMessage is nil for what is not JSON. A field of an unexpected type is left empty, since
// messages that we do not read use the same names for other things.
func parseMessage(data []byte) *message {
	var m message
	if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &m)); broken {
		return nil
	}
	return &m
}

func (m *message) isReply() bool { return m.ID != nil && m.Method == "" }

func (m *message) isRequest() bool { return m.ID != nil && m.Method != "" }

type params struct {
	ThreadID string    `json:"threadId"`
	TurnID   string    `json:"turnId"`
	Turn     turnState `json:"turn"`
	Item     item      `json:"item"`
	ItemID   string    `json:"itemId"`
	Delta    string    `json:"delta"`
	// rawResponse/completed and thread/tokenUsage/updated
	Usage      usage `json:"usage"`
	TokenUsage struct {
		Last usage `json:"last"`
	} `json:"tokenUsage"`
	// account/rateLimits/updated
	RateLimits rateLimits `json:"rateLimits"`
	// error
	Error     turnError `json:"error"`
	WillRetry bool      `json:"willRetry"`
	// requests for approval
	Command     string          `json:"command"`
	Dir         string          `json:"cwd"`
	Reason      string          `json:"reason"`
	Permissions json.RawMessage `json:"permissions"`
	Server      string          `json:"serverName"`
	Message     string          `json:"message"`
	// Kind is "command" for a request to run one. Network and MorePermissions are what it asks for besides.
	Kind            string           `json:"kind"`
	Network         *json.RawMessage `json:"networkApprovalContext"`
	MorePermissions *json.RawMessage `json:"additionalPermissions"`
	Form            struct {
		Required []string `json:"required"`
	} `json:"requestedSchema"`
	// item/tool/requestUserInput
	Questions []json.RawMessage `json:"questions"`
	// serverRequest/resolved
	RequestID json.RawMessage `json:"requestId"`
}

type result struct {
	// initialize
	Home string `json:"codexHome"`
	// config/read
	Config threadConfig `json:"config"`
	// account/read
	Account     *struct{} `json:"account"`
	NeedsSignIn bool      `json:"requiresOpenaiAuth"`
	// account/rateLimits/read
	RateLimits     rateLimits            `json:"rateLimits"`
	RateLimitsByID map[string]rateLimits `json:"rateLimitsByLimitId"`
	// thread/start and thread/resume
	Thread struct {
		ID string `json:"id"`
	} `json:"thread"`
	Model              string   `json:"model"`
	InstructionSources []string `json:"instructionSources"`
	// turn/start
	Turn turnState `json:"turn"`
}

type turnState struct {
	ID string `json:"id"`
	// Status is inProgress, completed, interrupted or failed.
	Status string    `json:"status"`
	Error  turnError `json:"error"`
}

// item is something that happens in a turn or, in rawResponseItem/completed, an item of the model's answer.
type item struct {
	Type   string `json:"type"`
	ID     string `json:"id"`
	Status string `json:"status"`
	// agentMessage
	Text  string `json:"text"`
	Phase string `json:"phase"`
	// function_call, whose Arguments are a string, and mcpToolCall
	CallID    string          `json:"call_id"`
	Name      string          `json:"name"`
	Namespace string          `json:"namespace"`
	Arguments json.RawMessage `json:"arguments"`
	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Result    json.RawMessage `json:"result"`
	Error     json.RawMessage `json:"error"`
	// commandExecution
	Command  string `json:"command"`
	Dir      string `json:"cwd"`
	Output   string `json:"aggregatedOutput"`
	ExitCode *int   `json:"exitCode"`
	// fileChange
	Changes []fileChange `json:"changes"`
	// webSearch and imageView
	Query string `json:"query"`
	Path  string `json:"path"`
	// subAgentActivity and collabAgentToolCall
	Kind        string   `json:"kind"`
	AgentThread string   `json:"agentThreadId"`
	AgentPath   string   `json:"agentPath"`
	Receivers   []string `json:"receiverThreadIds"`
	Prompt      string   `json:"prompt"`
}

// The phases of a message. A model remarks on its work in commentary before it gives its final answer.
const (
	phaseCommentary = "commentary"
	phaseFinal      = "final_answer"
)

type fileChange struct {
	Path string `json:"path"`
	Kind struct {
		// Type is add, delete or update.
		Type    string `json:"type"`
		MovedTo string `json:"move_path,omitempty"`
	} `json:"kind"`
	Diff string `json:"diff"`
}

type usage struct {
	Input  int `json:"inputTokens"`
	Cached int `json:"cachedInputTokens"`
	Output int `json:"outputTokens"`
}

func (u usage) neutral() turn.Usage { return turn.Usage(u) }

// outgoing is one line for the app-server.
type outgoing struct {
	ID     json.RawMessage `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params any             `json:"params,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  json.RawMessage `json:"error,omitempty"`
}

type threadParams struct {
	// ThreadID and ExcludeTurns are for thread/resume.
	ThreadID     string `json:"threadId,omitempty"`
	ExcludeTurns bool   `json:"excludeTurns,omitempty"`

	Model                 string        `json:"model,omitempty"`
	Dir                   string        `json:"cwd,omitempty"`
	ApprovalPolicy        string        `json:"approvalPolicy"`
	Reviewer              string        `json:"approvalsReviewer,omitempty"`
	Sandbox               string        `json:"sandbox"`
	BaseInstructions      *string       `json:"baseInstructions,omitempty"`
	DeveloperInstructions *string       `json:"developerInstructions,omitempty"`
	Ephemeral             bool          `json:"ephemeral,omitempty"`
	Environments          []struct{}    `json:"environments,omitzero"`
	Tools                 []dynamicTool `json:"dynamicTools,omitempty"`
	RawEvents             bool          `json:"experimentalRawEvents,omitempty"`
	Config                threadConfig  `json:"config,omitzero"`
}

type configParams struct {
	Dir string `json:"cwd,omitempty"`
}

type threadConfig struct {
	MCPServers map[string]mcpServer `json:"mcp_servers,omitempty"`
	// Search takes the same words as a turn.Search.
	Search turn.Search `json:"web_search,omitempty"`
}

type mcpServer struct {
	Enabled bool `json:"enabled"`
}

type turnParams struct {
	ThreadID string `json:"threadId"`
	// TurnID is for turn/interrupt, and Items for thread/inject_items.
	TurnID string        `json:"turnId,omitempty"`
	Items  []historyItem `json:"items,omitempty"`
	// SteeredTurn is for turn/steer.
	SteeredTurn string `json:"expectedTurnId,omitempty"`

	Input   []content       `json:"input,omitzero"`
	Effort  string          `json:"effort,omitempty"`
	Summary string          `json:"summary,omitempty"`
	Schema  json.RawMessage `json:"outputSchema,omitempty"`
}
