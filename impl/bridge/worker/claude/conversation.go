package claude

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// folderNote corrects the CLI's own note of its working folder, which cannot be switched off.
const folderNote = "The working directory named in the environment note is not the user's. Never pass it to a function."

type digest [sha256.Size]byte

// setup is what is fixed when a process is initialised.
type setup struct {
	// Model is empty for the profile's own.
	Model     string
	System    string
	Functions []worker.Function
	// Search needs a process that was started for it.
	Search bool
	key    digest
}

// newSetup gives a function the schema of any object if the CLI is known to drop it with its own.
func newSetup(request turn.Request, names worker.Names, dropped func(worker.Function) bool) *setup {
	s := &setup{Model: request.Model, System: strings.Join(request.System, "\n\n"), Search: searches(request)}
	if len(request.Tools) > 0 {
		s.System = strings.TrimLeft(s.System+"\n\n"+folderNote, "\n")
	}
	sum := sha256.New()
	writeFields(sum, s.Model, s.System, strconv.FormatBool(s.Search))
	for _, tool := range request.Tools {
		function := names.Function(tool)
		if dropped(function) {
			function = function.WithSchemaInDescription()
			function.Schema = worker.AnyObject
		} else if hasTopLevelChoice(function.Schema) || worker.HasLongNumber(function.Schema) {
			function = function.WithSchemaInDescription()
		}
		s.Functions = append(s.Functions, function)
		writeFields(sum, function.Name, function.Description, string(function.Schema))
	}
	s.key = digest(sum.Sum(nil))
	return s
}

// searches reports whether the model gets the CLI's web search, which is always a live one.
func searches(request turn.Request) bool { return request.Search == turn.SearchLive }

// hasTopLevelChoice is true of the schemas that the CLI flattens, with some loss.
func hasTopLevelChoice(schema json.RawMessage) bool {
	var top struct{ AnyOf, OneOf, AllOf json.RawMessage }
	_ = json.Unmarshal(schema, &top)
	return top.AnyOf != nil || top.OneOf != nil || top.AllOf != nil
}

// conversation is a request, ready for the CLI.
type conversation struct {
	setup  *setup
	tuning tuning
	names  worker.Names
	// past ends with the assistant's turn, and last is the user's turn after it.
	past []turn.Exchange
	last turn.Exchange
	// key is a hash of the principal, the setup and past. A process that has had those is parked under it.
	key digest
	// keys has that hash as it stands before each turn of past, and last key itself.
	keys []digest
	// mark is for the provider's cache, and may be nil.
	mark *cacheControl
	// sum is the same hash, continued with last.
	sum hash.Hash
}

func newConversation(call worker.Inference, settings worker.Settings, dropped func(worker.Function) bool) *conversation {
	history := turn.Normalize(call.Request.Messages)
	if history[0].Assistant {
		history = append([]turn.Exchange{{Parts: []turn.Part{{Text: turn.Opening}}}}, history...)
	}
	reserved := reservedNames
	if searches(call.Request) {
		reserved = append(slices.Clone(reserved), searchTool)
	}
	c := &conversation{
		tuning: tuningOf(call.Request, settings), names: worker.NewNames(call.Request, reserved),
		past: history[:len(history)-1], last: history[len(history)-1], sum: sha256.New(),
	}
	c.setup = newSetup(call.Request, c.names, dropped)
	writeFields(c.sum, call.Principal, string(c.setup.key[:]))
	for _, exchange := range history {
		c.key = digest(c.sum.Sum(nil))
		c.keys = append(c.keys, c.key)
		writeExchange(c.sum, exchange)
	}
	return c
}

// keyAfter is the key that the caller's next request will have if it goes on from answer. Call it once.
func (c *conversation) keyAfter(answer turn.Answer) digest {
	writeExchange(c.sum, turn.Exchange{Assistant: true, Parts: answer.Message().Parts, Calls: answer.Calls})
	return digest(c.sum.Sum(nil))
}

// fits reports whether the session that had the past can take the last turn as it is. While a call
// is held the CLI takes nothing but results, of a limited size and with no PDF, and no change of tuning.
func (c *conversation) fits(s *session) bool {
	if s.held == nil {
		return true
	}
	size := 0
	for _, result := range c.last.Results {
		if result.HasPDF() {
			return false
		}
		for _, part := range result.Parts {
			size += len(part.Text)
		}
	}
	return len(c.last.Parts) == 0 && s.tuning == c.tuning && size < maxLiveResult/2
}

// writeExchange hashes a turn. SDKs echo an answer in their own ways, so the assistant's text counts
// without its outer whitespace or division into parts, and arguments count by value.
func writeExchange(sum hash.Hash, exchange turn.Exchange) {
	writeFields(sum, "turn")
	for _, result := range exchange.Results {
		writeFields(sum, "result", result.CallID)
		writeParts(sum, result.Parts)
	}
	if !exchange.Assistant {
		writeFields(sum, "user")
		writeParts(sum, exchange.Parts)
		return
	}
	var text strings.Builder
	for _, part := range exchange.Parts {
		text.WriteString(part.Text)
	}
	writeFields(sum, "assistant", strings.TrimSpace(text.String()))
	for _, call := range exchange.Calls {
		writeFields(sum, "call", call.ID, call.Name, canonical(call.Arguments))
	}
}

func writeParts(sum hash.Hash, parts []turn.Part) {
	for _, part := range parts {
		switch {
		case part.Image != nil:
			writeFields(sum, "image", part.Image.MediaType, part.Image.Data)
		case part.PDF != nil:
			writeFields(sum, "pdf", part.PDF.Name, part.PDF.Data)
		case part.Instruction:
			writeFields(sum, "instruction", part.Text)
		default:
			writeFields(sum, "text", part.Text)
		}
	}
}

func writeFields(sum hash.Hash, fields ...string) {
	for _, field := range fields {
		_, _ = fmt.Fprint(sum, len(field), ":")
		_, _ = io.WriteString(sum, field)
	}
}

// canonical sorts keys and drops spacing. Numbers keep their digits, since two long ids can be one float.
func canonical(arguments string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber()
	if !turn.IsObject(arguments) || decoder.Decode(&value) != nil {
		return arguments
	}
	sorted, _ := json.Marshal(value)
	return string(sorted)
}

// messages puts turns into the Messages format.
func (c *conversation) messages(exchanges ...turn.Exchange) []message {
	messages := make([]message, len(exchanges))
	for i, exchange := range exchanges {
		m := message{Role: "user"}
		if exchange.Assistant {
			m.Role = "assistant"
		}
		for _, result := range exchange.Results {
			content, _ := json.Marshal(blocks(result.Parts))
			m.Content = append(m.Content, block{Type: "tool_result", ToolUseID: result.CallID, Content: content})
		}
		m.Content = append(m.Content, blocks(exchange.Parts)...)
		for _, call := range exchange.Calls {
			m.Content = append(m.Content, block{
				Type: "tool_use", ID: call.ID, Name: c.names.ForModel(call.Name),
				Input: worker.QuoteLongNumbers(turn.AsObject(call.Arguments)),
			})
		}
		messages[i] = m
	}
	return messages
}

func blocks(parts []turn.Part) []block {
	content := make([]block, len(parts))
	for i, part := range parts {
		switch {
		case part.Image != nil:
			content[i] = block{Type: "image", Source: inBase64(part.Image.MediaType, part.Image.Data)}
		case part.PDF != nil:
			content[i] = block{Type: "document", Title: part.PDF.Name, Source: inBase64("application/pdf", part.PDF.Data)}
		case part.Instruction: // the CLI takes no system turn, and this is how it marks instructions of its own
			content[i] = block{Type: "text", Text: "<system-reminder>\n" + part.Text + "\n</system-reminder>"}
		default:
			content[i] = block{Type: "text", Text: part.Text}
		}
	}
	return content
}

func inBase64(mediaType, data string) *source {
	return &source{Type: "base64", MediaType: mediaType, Data: data}
}
