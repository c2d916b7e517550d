package codex

import (
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// historyItem is an input item of the Responses API.
type historyItem struct {
	Type      string    `json:"type"`
	Role      string    `json:"role,omitempty"`
	Content   []content `json:"content,omitempty"`
	Phase     string    `json:"phase,omitempty"`
	CallID    string    `json:"call_id,omitempty"`
	Name      string    `json:"name,omitempty"`
	Arguments *string   `json:"arguments,omitempty"`
	Output    []content `json:"output,omitempty"`
}

type content struct {
	Type     string  `json:"type"`
	Text     *string `json:"text,omitempty"`
	ImageURL string  `json:"image_url,omitempty"`
	// URL is a picture's in a turn's input, where ImageURL is in a history.
	URL string `json:"url,omitempty"`
}

type dynamicTool struct {
	Type string `json:"type"`
	worker.Function
}

// history returns the conversation as items to inject. It includes the last turn, because "$name" in a turn's own
// input would pull in that skill's file.
func history(messages []turn.Message, names worker.Names) (items []historyItem) {
	for _, exchange := range turn.Normalize(messages) {
		for _, result := range exchange.Results {
			if len(result.Parts) == 0 {
				result.Parts = []turn.Part{{}}
			}
			items = append(items, historyItem{
				Type: "function_call_output", CallID: result.CallID, Output: contents(result.Parts...),
			})
		}
		if exchange.Assistant {
			items = append(items, assistantMessages(exchange)...)
		} else {
			items = append(items, userMessages(exchange)...)
		}
		for _, call := range exchange.Calls {
			items = append(items, historyItem{
				Type: "function_call", CallID: call.ID, Name: names.ForModel(call.Name), Arguments: &call.Arguments,
			})
		}
	}
	return items
}

// userMessages gives the instructions in a user's turn their own role, and leaves them where they stand.
func userMessages(exchange turn.Exchange) (items []historyItem) {
	for _, part := range exchange.Parts {
		role := "user"
		if part.Instruction {
			role = "developer"
		}
		if len(items) == 0 || items[len(items)-1].Role != role {
			items = append(items, historyItem{Type: "message", Role: role})
		}
		last := &items[len(items)-1]
		last.Content = append(last.Content, contents(part)...)
	}
	return items
}

// assistantMessages gives the assistant's text its phases. Text that goes with a call is commentary; without that
// mark, the model would take it for a final answer that it had given too soon.
func assistantMessages(exchange turn.Exchange) (items []historyItem) {
	for _, part := range exchange.Parts {
		phase := phaseFinal
		if part.Commentary || len(exchange.Calls) > 0 {
			phase = phaseCommentary
		}
		if len(items) == 0 || items[len(items)-1].Phase != phase {
			items = append(items, historyItem{Type: "message", Role: "assistant", Phase: phase})
		}
		last := &items[len(items)-1]
		last.Content = append(last.Content, content{Type: "output_text", Text: &part.Text})
	}
	return items
}

// longestInput is, in bytes, well below what turn/start refuses.
const longestInput = 100_000

// asInput returns a conversation as a turn's own input if Codex would pass it on unchanged, and otherwise nothing.
// That saves injecting it, which takes as long as the turn. In an input, $ and @ begin mentions and < the CLI's own markup.
func asInput(items []historyItem) []content {
	if len(items) == 1 && items[0].Role == "user" && len(items[0].Content) == 1 {
		if only := items[0].Content[0]; only.ImageURL == "" && len(*only.Text) <= longestInput &&
			!strings.ContainsAny(*only.Text, "$@<") {
			return []content{{Type: "text", Text: only.Text}}
		}
	}
	return []content{}
}

func contents(parts ...turn.Part) []content {
	list := make([]content, len(parts))
	for i, part := range parts {
		list[i] = content{Type: "input_text", Text: &part.Text}
		if image := part.Image; image != nil {
			list[i] = content{Type: "input_image", ImageURL: "data:" + image.MediaType + ";base64," + image.Data}
		}
	}
	return list
}

// functions also puts a schema in its function's description if Codex would drop or change some of it.
// With describeOnly, every schema is only there.
func functions(tools []turn.Tool, names worker.Names, describeOnly bool) (offer []dynamicTool) {
	for _, tool := range tools {
		function := names.Function(tool)
		altered := len(function.Schema) > longestIntactSchema || lostKeywords.Match(function.Schema) ||
			worker.HasLongNumber(function.Schema)
		if describeOnly || altered {
			function = function.WithSchemaInDescription()
		}
		if describeOnly {
			function.Schema = worker.AnyObject
		}
		offer = append(offer, dynamicTool{Type: "function", Function: function})
	}
	return offer
}
