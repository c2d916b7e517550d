package endpoint

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

type chatRequest struct {
	Model         string    `json:"model"`
	Messages      []message `json:"messages"`
	Stream        bool      `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`

	Tools         []tool         `json:"tools,omitempty"`
	ToolChoice    string         `json:"tool_choice,omitempty"`
	ParallelCalls *bool          `json:"parallel_tool_calls,omitempty"`
	Format        responseFormat `json:"response_format,omitzero"`

	MaxTokens           int      `json:"max_tokens,omitempty"`
	MaxCompletionTokens int      `json:"max_completion_tokens,omitempty"`
	Effort              string   `json:"reasoning_effort,omitempty"`
	Temperature         *float64 `json:"temperature,omitempty"`
	TopP                *float64 `json:"top_p,omitempty"`
}

type message struct {
	Role    turn.Role  `json:"role"`
	Content content    `json:"content"`
	Calls   []toolCall `json:"tool_calls,omitempty"`
	CallID  string     `json:"tool_call_id,omitempty"`
	// Reasoning is sent only to a server that demands it.
	Reasoning string `json:"reasoning_content,omitempty"`
}

// content is sent as one string unless it has a picture, since a server for text alone may take nothing else.
type content []turn.Part

func (c content) MarshalJSON() ([]byte, error) {
	if whole := (turn.Message{Parts: c}); !whole.HasImage() {
		return json.Marshal(whole.Text())
	}
	type image struct {
		URL string `json:"url"`
	}
	type part struct {
		Type  string `json:"type"`
		Text  string `json:"text,omitempty"`
		Image image  `json:"image_url,omitzero"`
	}
	parts := make([]part, len(c))
	for i, p := range c {
		parts[i] = part{Type: "text", Text: p.Text}
		if p.Image != nil {
			parts[i] = part{Type: "image_url", Image: image{"data:" + p.Image.MediaType + ";base64," + p.Image.Data}}
		}
	}
	return json.Marshal(parts)
}

type toolCall struct {
	// Index is only in an answer's fragments.
	Index    int    `json:"index,omitempty"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	// Extra is sent only to a server that demands it.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

type tool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
	Strict      bool            `json:"strict,omitempty"`
}

type responseFormat struct {
	Type   turn.FormatKind `json:"type"`
	Schema jsonSchema      `json:"json_schema,omitzero"`
}

type jsonSchema struct {
	Name   string          `json:"name"`
	Schema json.RawMessage `json:"schema"`
	Strict bool            `json:"strict,omitempty"`
}

func (w *Worker) chatRequest(r turn.Request, model string) chatRequest {
	body := chatRequest{
		Model: model, Messages: messagesOf(r), Stream: true, MaxTokens: r.MaxTokens,
		Effort: turn.NearestEffort(r.Effort, w.settings.Efforts), Temperature: r.Temperature, TopP: r.TopP,
	}
	body.StreamOptions.IncludeUsage = true
	// OpenAI's newer models refuse the older name, and Ollama knows only that.
	if address, _ := url.Parse(w.settings.BaseURL); openAIHost.MatchString(address.Hostname()) {
		body.renameLimit()
	}
	for _, t := range r.Tools {
		offered := function{Name: wireName(t.Name), Description: t.Description, Parameters: t.Parameters, Strict: t.Strict}
		if len(t.Parameters) == 0 {
			offered.Parameters, offered.Strict = json.RawMessage(`{"type":"object","properties":{}}`), false
		}
		body.Tools = append(body.Tools, tool{Type: "function", Function: offered})
	}
	if len(r.Tools) > 0 {
		body.ToolChoice = string(r.ToolChoice.Mode) // a named function is the only one on offer by now
		if r.SerialCalls {
			body.ParallelCalls = new(false)
		}
	}
	switch {
	case r.Format.Kind == turn.FormatJSONSchema && len(r.Format.Schema) > 0:
		schema := jsonSchema{Name: wireName(cmp.Or(r.Format.Name, "answer")), Schema: r.Format.Schema, Strict: r.Format.Strict}
		body.Format = responseFormat{Type: turn.FormatJSONSchema, Schema: schema}
	case r.Format.Kind != turn.FormatText:
		body.Format.Type = turn.FormatJSONObject
	}
	return body
}

var (
	openAIHost = regexp.MustCompile(`(?i)(^|\.)(api\.openai\.com|openai\.azure\.com)$`)
	notInName  = regexp.MustCompile(`[^a-zA-Z0-9_-]`)
)

// wireName is a name that every server takes. One that has to be changed stays distinct, and the same at every call.
func wireName(name string) string {
	const longest = 64
	if len(name) <= longest && !notInName.MatchString(name) {
		return name
	}
	return fmt.Sprintf("%.55s_%.4x", notInName.ReplaceAllString(name, "_"), sha256.Sum256([]byte(name)))
}

// messagesOf lets the sides alternate after one system message, as the chat templates of local models demand.
func messagesOf(r turn.Request) (messages []message) {
	if len(r.System) > 0 {
		messages = append(messages, message{Role: turn.RoleSystem, Content: content{{Text: strings.Join(r.System, "\n\n")}}})
	}
	for _, exchange := range turn.Normalize(r.Messages) {
		said := message{Role: turn.RoleUser}
		for _, result := range exchange.Results {
			messages = append(messages, message{Role: turn.RoleTool, CallID: result.CallID, Content: content{{Text: result.Text()}}})
			for _, part := range result.Parts {
				if part.Image != nil { // a tool's message can hold only text
					said.Content = append(said.Content, turn.Part{Text: "From the result of " + result.CallID + ":"}, part)
				}
			}
		}
		said.Content = append(said.Content, exchange.Parts...)
		if exchange.Assistant {
			said.Role = turn.RoleAssistant
		}
		for _, call := range exchange.Calls {
			sent := toolCall{ID: call.ID, Type: "function"}
			sent.Function.Name, sent.Function.Arguments = wireName(call.Name), string(turn.AsObject(call.Arguments))
			said.Calls = append(said.Calls, sent)
		}
		if len(said.Content) > 0 || len(said.Calls) > 0 {
			messages = append(messages, said)
		}
	}
	return messages
}
