package fakemodel

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
)

// Dialect is the API that a CLI speaks.
type Dialect string

// The dialects: Claude Code speaks Messages, and Codex speaks Responses. The endpoint worker and OpenCode speak Chat.
const (
	Chat      Dialect = "chat"
	Gemini    Dialect = "gemini"
	Messages  Dialect = "messages"
	Responses Dialect = "responses"
	// Scripted is the scripted worker's, which sends a Request as it is.
	Scripted Dialect = "scripted"
)

// Picture is a PNG of one pixel, as a data URL.
const Picture = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="

// Request is what a CLI sent, in one shape for both dialects.
type Request struct {
	// Number counts the model's requests from zero.
	Number  int
	Dialect Dialect
	Model   string
	// System joins all system and developer text, with what the CLI adds of its own.
	System string
	// Turns is the history. Neighbours of the same role are one turn.
	Turns []Turn
	Tools []Tool
	// Schema is the native structured output, if any was asked for.
	Schema      json.RawMessage `json:",omitempty"`
	Effort      string
	MaxTokens   int
	Temperature *float64
	TopP        *float64
	Host        string
	Header      http.Header
	Body        []byte

	streamed, compacting bool
	aborted              chan struct{}
}

// Turn is one side's part of the history. Tool results are in the user's turn.
type Turn struct {
	// Role is user or assistant.
	Role string
	// Texts leaves out the notes that Claude Code adds to a turn, which are in System.
	Texts []string
	// Images are data URLs. Any PDFs are among them.
	Images    []string
	Reasoning string
	Calls     []Call
	Results   []Result
}

// Result answers a call.
type Result struct {
	CallID string
	Text   string
	// Images are data URLs. Any PDFs are among them.
	Images []string
}

// Tool is a tool that the model was offered.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage

	namespace string
}

// Text joins the turn's texts with line breaks.
func (t Turn) Text() string { return strings.Join(t.Texts, "\n") }

// Last returns the newest turn.
func (r *Request) Last() Turn {
	if len(r.Turns) == 0 {
		return Turn{}
	}
	return r.Turns[len(r.Turns)-1]
}

// Contains reports whether text is anywhere in the request.
func (r *Request) Contains(text string) bool {
	quoted := encode(text)
	return bytes.Contains(r.Body, quoted[1:len(quoted)-1])
}

// ToolNames lists the tools on offer.
func (r *Request) ToolNames() []string {
	var names []string
	for _, tool := range r.Tools {
		names = append(names, tool.Name)
	}
	return names
}

// Tool returns the offered tool of that name.
func (r *Request) Tool(name string) (Tool, bool) {
	for _, tool := range r.Tools {
		if tool.Name == name {
			return tool, true
		}
	}
	return Tool{}, false
}

// Aborted is closed if the CLI hangs up while the reply is held.
func (r *Request) Aborted() <-chan struct{} { return r.aborted }

// Turn returns the newest turn if it has that role, and else starts one.
func (r *Request) Turn(role string) *Turn {
	if r.Last().Role != role {
		r.Turns = append(r.Turns, Turn{Role: role})
	}
	return &r.Turns[len(r.Turns)-1]
}

func (r *Request) addSystem(text string) {
	if r.System != "" && text != "" {
		r.System += "\n"
	}
	r.System += text
}

// content is a list of parts, for which both APIs also take a bare string.
type content []part

// part has the fields of every kind of content in both dialects.
type part struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Thinking string `json:"thinking"`
	ImageURL string `json:"image_url"`
	Source   struct {
		MediaType string `json:"media_type"`
		Data      string `json:"data"`
	} `json:"source"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	ToolUseID string          `json:"tool_use_id"`
	Content   content         `json:"content"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]part)(c))
}

func (c content) split() (texts, images []string) {
	for _, p := range c {
		switch p.Type {
		case "text", "input_text", "output_text", "summary_text":
			texts = append(texts, p.Text)
		case "image", "document":
			images = append(images, "data:"+p.Source.MediaType+";base64,"+p.Source.Data)
		case "input_image":
			images = append(images, p.ImageURL)
		}
	}
	return texts, images
}

func (c content) text() string {
	texts, _ := c.split()
	return strings.Join(texts, "\n")
}

func (c content) result(callID string) Result {
	_, images := c.split()
	return Result{CallID: callID, Text: c.text(), Images: images}
}

func (t *Turn) add(c content) {
	texts, images := c.split()
	t.Texts, t.Images = append(t.Texts, texts...), append(t.Images, images...)
}
