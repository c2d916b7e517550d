package anthropic

import (
	"encoding/json"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/models"
)

// IDPrefix and a job's id make the id of its message.
const IDPrefix = "msg_"

// Writer renders an answer as the events of a message.
type Writer struct {
	message api.AnthropicMessage
	send    func(api.AnthropicEvent)
	blocks  dialect.Blocks
}

// NewWriter passes each event to send.
func NewWriter(job *models.Job, showReasoning bool, send func(api.AnthropicEvent)) *Writer {
	w := &Writer{send: send, message: api.AnthropicMessage{
		ID: IDPrefix + job.ID, Type: api.AnthropicMessageTypeMessage, Role: api.AnthropicMessageRoleAssistant,
		Model: job.Model, Content: []api.AnthropicBlock{},
	}}
	w.blocks = dialect.Blocks{To: w, ShowReasoning: showReasoning}
	return w
}

// Whole renders a job's whole answer.
func Whole(job *models.Job, showReasoning bool, answer turn.Answer) api.AnthropicMessage {
	w := NewWriter(job, showReasoning, func(api.AnthropicEvent) {})
	for _, event := range answer.Events() {
		w.Add(event)
	}
	w.Close(answer)
	return w.message
}

// Open begins the stream. The usage is not known until its end.
func (w *Writer) Open() {
	w.send(api.AnthropicEvent{Type: api.AnthropicEventTypeMessageStart, Message: new(w.message)})
}

// Add takes the answer's next event.
func (w *Writer) Add(event turn.Event) { w.blocks.Add(event) }

// KeepAlive tells the client that the answer is still on its way.
func (w *Writer) KeepAlive() { w.send(api.AnthropicEvent{Type: api.AnthropicEventTypePing}) }

// Close ends the stream.
func (w *Writer) Close(answer turn.Answer) {
	w.blocks.Close()
	m, usage := &w.message, answer.Usage
	m.StopReason, m.StopSequence = new(stopReason(answer)), gateway.OrNull(answer.StoppedBy)
	m.Usage = api.AnthropicUsage{
		InputTokens: usage.Input - usage.Cached, CacheReadInputTokens: usage.Cached, OutputTokens: usage.Output,
	}
	sequence, _ := json.Marshal(m.StopSequence) // a string always encodes
	w.send(api.AnthropicEvent{
		Type:  api.AnthropicEventTypeMessageDelta,
		Delta: api.AnthropicDelta{StopReason: *m.StopReason, StopSequence: sequence}, Usage: &m.Usage,
	})
	w.send(api.AnthropicEvent{Type: api.AnthropicEventTypeMessageStop})
}

func stopReason(answer turn.Answer) string {
	switch {
	case answer.Finish == turn.FinishLength:
		return "max_tokens"
	case answer.Finish == turn.FinishToolCalls:
		return "tool_use"
	case answer.StoppedBy != "":
		return "stop_sequence"
	default:
		return "end_turn"
	}
}

// OpenBlock implements dialect.BlockWriter.
func (w *Writer) OpenBlock(block *dialect.Block) {
	w.send(api.AnthropicEvent{
		Type: api.AnthropicEventTypeContentBlockStart, Index: &block.Index, ContentBlock: new(render(block)),
	})
}

// ExtendBlock implements dialect.BlockWriter.
func (w *Writer) ExtendBlock(block *dialect.Block, piece string) {
	var delta api.AnthropicDelta
	switch block.Opening.Kind {
	case turn.EventText:
		delta.Type, delta.Text = api.AnthropicDeltaTypeTextDelta, piece
	case turn.EventReasoning:
		delta.Type, delta.Thinking = api.AnthropicDeltaTypeThinkingDelta, piece
	default:
		delta.Type, delta.PartialJSON = api.AnthropicDeltaTypeInputJSONDelta, piece
	}
	w.send(api.AnthropicEvent{Type: api.AnthropicEventTypeContentBlockDelta, Index: &block.Index, Delta: delta})
}

// CloseBlock implements dialect.BlockWriter.
func (w *Writer) CloseBlock(block *dialect.Block) {
	w.message.Content = append(w.message.Content, render(block))
	w.send(api.AnthropicEvent{Type: api.AnthropicEventTypeContentBlockStop, Index: &block.Index})
}

func render(block *dialect.Block) api.AnthropicBlock {
	switch opening, text := block.Opening, block.Text(); opening.Kind {
	case turn.EventText:
		return api.AnthropicBlock{Type: api.AnthropicBlockTypeText, Text: &text}
	case turn.EventReasoning:
		return api.AnthropicBlock{Type: api.AnthropicBlockTypeThinking, Thinking: &text, Signature: new("")}
	default:
		return api.AnthropicBlock{
			Type: api.AnthropicBlockTypeToolUse, ID: opening.CallID, Name: opening.Name, Input: turn.AsObject(text),
		}
	}
}
