// Package turn holds the neutral form of one model call. Every wire dialect is
// translated into a Request and rendered from Events and an Answer, and every
// worker speaks only these types.
package turn

import "encoding/json"

// MaxTools is the most tools in one request.
const MaxTools = 10_000

// Request is one call to a model. Its JSON form is stored with the job, so a
// field's tag is part of the data format.
type Request struct {
	// Model is the CLI's own name for a model. Empty means the profile's.
	Model string `json:"model,omitempty"`
	// System holds the caller's system and developer instructions that come before any message, in order.
	System   []string  `json:"system,omitempty"`
	Messages []Message `json:"messages,omitempty"`

	Tools      []Tool     `json:"tools,omitempty"`
	ToolChoice ToolChoice `json:"toolChoice,omitzero"`
	// SerialCalls allows at most one call in the answer.
	SerialCalls bool `json:"serialCalls,omitempty"`
	// Search lets the model use the CLI's own web search, and MustSearch tells it to.
	Search     Search `json:"search,omitempty"`
	MustSearch bool   `json:"mustSearch,omitempty"`

	Format Format   `json:"format,omitzero"`
	Stop   []string `json:"stop,omitempty"`
	// MaxTokens limits the answer. Zero leaves the limit to the CLI.
	MaxTokens int `json:"maxTokens,omitempty"`
	// Effort is none, minimal, low, medium, high, xhigh or max. A worker takes the nearest level that it has.
	Effort string `json:"effort,omitempty"`
	// ShowReasoning asks for a summary of the reasoning, where a worker gives none unasked.
	ShowReasoning bool     `json:"showReasoning,omitempty"`
	Temperature   *float64 `json:"temperature,omitempty"`
	TopP          *float64 `json:"topP,omitempty"`
}

// Role says who wrote a message.
type Role string

// The roles in a history.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
	// RoleSystem is for an instruction in the middle of a history. Moving it to the front would spoil the provider's cache.
	RoleSystem Role = "system"
)

// Message is one entry of a history.
type Message struct {
	Role  Role   `json:"role"`
	Parts []Part `json:"parts,omitempty"`
	// Calls are the functions that an assistant message asked for.
	Calls []Call `json:"calls,omitempty"`
	// CallID names the call that a tool message answers.
	CallID string `json:"callId,omitempty"`
}

// Part is a piece of text or, when Image or PDF is set, an attachment.
type Part struct {
	Text  string `json:"text,omitempty"`
	Image *Image `json:"image,omitempty"`
	PDF   *PDF   `json:"pdf,omitempty"`
	// Commentary marks text of the assistant's as a remark on the way to an answer, if the caller said so.
	Commentary bool `json:"commentary,omitempty"`
	// Instruction marks the text of a system message, which Normalize puts into the user's turn.
	Instruction bool `json:"-"`
}

// Image is a PNG, JPEG, GIF or WebP picture.
type Image struct {
	MediaType string `json:"mediaType"`
	// Data is in standard base64, which is how both clients and CLIs carry it.
	Data string `json:"data"`
}

// PDF is a document. A file of any other kind reaches a worker as text.
type PDF struct {
	// Name may be empty.
	Name string `json:"name,omitempty"`
	// Data is in standard base64.
	Data string `json:"data"`
}

// Call is the model's request that the caller run one of its functions.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is JSON text as the model wrote it. It need not be valid unless the tool is strict.
	Arguments string `json:"arguments"`
}

// Tool is a function that the caller offers to the model.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
	// Strict holds the call's arguments to Parameters.
	Strict bool `json:"strict,omitempty"`
	// Namespace and Kind say how the caller declared a tool that it did not send as a plain function. Only its dialect
	// reads them, to give a call back in the same form.
	Namespace string `json:"namespace,omitempty"`
	Kind      string `json:"kind,omitempty"`
}

// Search is a kind of web search. The zero value is none.
type Search string

// The kinds of web search.
const (
	SearchLive Search = "live"
	// SearchCached reads only the provider's own index, and visits no site.
	SearchCached Search = "cached"
)

// ToolChoice says whether the model must call a function. The zero value leaves it free.
type ToolChoice struct {
	Mode ToolMode `json:"mode,omitempty"`
	// Name is the one function that must be called, under ToolsRequired. Empty means any.
	Name string `json:"name,omitempty"`
}

// ToolMode is the kind of a ToolChoice.
type ToolMode string

// The ways in which tools can be offered.
const (
	ToolsAuto     ToolMode = ""
	ToolsNone     ToolMode = "none"
	ToolsRequired ToolMode = "required"
)

// Format is the shape that the answer's text must have. The zero value is free text.
type Format struct {
	Kind        FormatKind      `json:"kind,omitempty"`
	Name        string          `json:"name,omitempty"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"schema,omitempty"`
	Strict      bool            `json:"strict,omitempty"`
}

// FormatKind is the kind of a Format.
type FormatKind string

// The formats of an answer.
const (
	FormatText       FormatKind = ""
	FormatJSONObject FormatKind = "json_object"
	FormatJSONSchema FormatKind = "json_schema"
)

// Option names a part of a Request that a worker may be unable to honour.
type Option string

// The options that depend on the worker.
const (
	OptionMaxTokens    Option = "max_tokens"
	OptionTemperature  Option = "temperature"
	OptionTopP         Option = "top_p"
	OptionEffort       Option = "effort"
	OptionLiveSearch   Option = "live_search"
	OptionCachedSearch Option = "cached_search"
	// OptionPDF is passing a PDF on as it is. A worker that cannot is given the PDF's text.
	OptionPDF Option = "pdf"
)
