package claude

import (
	"encoding/json"
	"errors"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// line is one line of the CLI's output. Type and Subtype say which fields are set.
type line struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	// ParentID is set on the lines of a subagent.
	ParentID string `json:"parent_tool_use_id"`

	// stream_event
	Event streamEvent `json:"event"`
	// assistant and user. Error marks the CLI's own report of a failure, which is no answer.
	Message message `json:"message"`
	Error   string  `json:"error"`
	// rate_limit_event
	RateLimit rateLimit `json:"rate_limit_info"`
	// control_request and control_response
	RequestID string          `json:"request_id"`
	Request   controlRequest  `json:"request"`
	Response  controlResponse `json:"response"`

	// system
	SessionID   string   `json:"session_id"`
	Tools       []string `json:"tools"`
	Status      string   `json:"status"`
	TaskID      string   `json:"task_id"`
	TaskType    string   `json:"task_type"`
	Description string   `json:"description"`
	State       string   `json:"state"`

	// result. A failed call has the subtype "success" too: only IsError tells.
	IsError        bool     `json:"is_error"`
	Result         string   `json:"result"`
	Errors         []string `json:"errors"`
	APIStatus      int      `json:"api_error_status"`
	TerminalReason string   `json:"terminal_reason"`
	Usage          usage    `json:"usage"`
	// ModelUsage counts subagents too, which Usage does not.
	ModelUsage map[string]struct {
		Input      int `json:"inputTokens"`
		CacheRead  int `json:"cacheReadInputTokens"`
		CacheWrite int `json:"cacheCreationInputTokens"`
		Output     int `json:"outputTokens"`
	} `json:"model_usage_since_last_result"`
	Denials []struct {
		Tool   string          `json:"tool_name"`
		ToolID string          `json:"tool_use_id"`
		Input  json.RawMessage `json:"tool_input"`
	} `json:"permission_denials"`

	// decided is set on a line of our own, which hands a person's decision to the goroutine that reads the lines.
	decided func()
}

// parseLine is nil for what is not JSON. A field of an unexpected type is left empty, since
// lines that we do not read use the same names for other things.
func parseLine(data []byte) *line {
	var l line
	if _, broken := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &l)); broken {
		return nil
	}
	return &l
}

// requesting is true of the line that comes just before each call to the model.
func (l *line) requesting() bool { return l.Subtype == "status" && l.Status == "requesting" }

// streamEvent is an event of the Messages stream.
type streamEvent struct {
	Type    string  `json:"type"`
	Message message `json:"message"`
	Index   int     `json:"index"`
	Block   block   `json:"content_block"`
	Delta   struct {
		Text       string `json:"text"`
		Thinking   string `json:"thinking"`
		JSON       string `json:"partial_json"`
		StopReason string `json:"stop_reason"`
	} `json:"delta"`
	Usage usage `json:"usage"`
}

type message struct {
	ID      string  `json:"id,omitempty"`
	Role    string  `json:"role"`
	Content []block `json:"content"`
	Usage   usage   `json:"usage,omitzero"`
}

type block struct {
	Type     string        `json:"type"`
	Text     string        `json:"text,omitempty"`
	Thinking string        `json:"thinking,omitempty"`
	Cache    *cacheControl `json:"cache_control,omitempty"`
	// image and document
	Source *source `json:"source,omitempty"`
	Title  string  `json:"title,omitempty"`
	// tool_use
	ID    string          `json:"id,omitempty"`
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
	// tool_result
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   json.RawMessage `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
}

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      string `json:"data"`
}

type usage struct {
	Input      int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Output     int `json:"output_tokens"`
}

// updated takes in a later count for the same message, which may leave out what has not changed.
func (u usage) updated(later usage) usage {
	return usage{
		max(u.Input, later.Input), max(u.CacheRead, later.CacheRead), max(u.CacheWrite, later.CacheWrite),
		max(u.Output, later.Output),
	}
}

func (u usage) neutral() turn.Usage {
	return turn.Usage{Input: u.Input + u.CacheRead + u.CacheWrite, Cached: u.CacheRead, Output: u.Output}
}

// input is one line for the CLI.
type input struct {
	Type    string  `json:"type"`
	ID      string  `json:"uuid,omitempty"`
	Message message `json:"message,omitzero"`
	// Composed stops the CLI from reading the file in "@path" and running "/command".
	Composed bool `json:"client_composed,omitempty"`
	// Query, when false, adds a user's turn to the history without calling the model.
	Query *bool `json:"shouldQuery,omitempty"`

	RequestID string           `json:"request_id,omitempty"`
	Request   *controlRequest  `json:"request,omitempty"`
	Response  *controlResponse `json:"response,omitempty"`
}

type controlRequest struct {
	Subtype string `json:"subtype"`
	// initialize
	SystemPrompt []string `json:"systemPrompt,omitempty"`
	MCPServers   []string `json:"sdkMcpServers,omitempty"`
	// get_usage
	SkipBehaviors bool `json:"skip_behaviors,omitempty"`
	// get_context_usage
	Detail string `json:"detail,omitempty"`
	// apply_flag_settings, with a tuningFlags or a modelFlag
	Settings any `json:"settings,omitempty"`
	// rewind_conversation
	Target string `json:"target_message_uuid,omitempty"`
	Newest string `json:"last_seen_user_message_uuid,omitempty"`
	// mcp_message
	MCP mcpRequest `json:"message,omitzero"`
	// can_use_tool
	Tool     string          `json:"tool_name,omitempty"`
	ToolID   string          `json:"tool_use_id,omitempty"`
	Input    json.RawMessage `json:"input,omitempty"`
	OnlyOnce bool            `json:"suppress_always_allow_rule,omitempty"`
}

type modelFlag struct {
	Model string `json:"model"`
}

type tuningFlags struct {
	// EffortLevel is null to go back to the default.
	EffortLevel *string           `json:"effortLevel"`
	Env         map[string]string `json:"env"`
}

type controlResponse struct {
	Subtype   string        `json:"subtype"`
	RequestID string        `json:"request_id"`
	Error     string        `json:"error,omitempty"`
	Response  controlAnswer `json:"response,omitzero"`
}

type controlAnswer struct {
	MCP *mcpResponse `json:"mcp_response,omitempty"`
	// initialize
	Models modelList `json:"models,omitempty"`
	rewound
	// get_usage
	Usage *usageReport `json:"rate_limits,omitempty"`
	// get_context_usage
	ContextWindow int `json:"rawMaxTokens,omitempty"`
	// can_use_tool
	Behavior     string          `json:"behavior,omitempty"`
	Message      string          `json:"message,omitempty"`
	UpdatedInput json.RawMessage `json:"updatedInput,omitempty"`
}

// rewound is the answer to rewind_conversation.
type rewound struct {
	Done   bool   `json:"rewound,omitempty"`
	Target string `json:"targetMessageUuid,omitempty"`
	// Preceding is the newest answer that the process still has.
	Preceding string `json:"precedingAssistantUuid,omitempty"`
}

// modelList has the CLI's aliases for models, among them "default".
type modelList []listedModel

type listedModel struct {
	Alias            string `json:"value"`
	ID               string `json:"resolvedModel"`
	AdaptiveThinking bool   `json:"supportsAdaptiveThinking"`
}

// find takes an alias or an id. Of a model that is not listed it knows only the name.
func (l modelList) find(name string) listedModel {
	for _, model := range l {
		if model.Alias == name || model.ID == name {
			return model
		}
	}
	return listedModel{ID: name}
}
