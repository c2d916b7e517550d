package responses

import (
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// Writer renders an answer as the events of a response.
type Writer struct {
	response *Response
	send     func(api.ResponseEvent)
	blocks   dialect.Blocks
	output   []api.ResponseItem
	sequence int
	// item is the id of the open item, and status what it will end as.
	item   string
	status api.ResponseItemStatus
	// called is the tool of the open item, if that is a call.
	called turn.Tool
	// SendToolSearch takes the one event that is no api.ResponseEvent. It may be nil.
	SendToolSearch func(api.ResponseToolSearchEvent)
}

// Writer passes each event to send.
func (r *Response) Writer(send func(api.ResponseEvent)) *Writer {
	w := &Writer{response: r, send: send, output: []api.ResponseItem{}, status: api.ResponseItemStatusCompleted}
	w.blocks = dialect.Blocks{To: w, ShowReasoning: r.Request.ShowReasoning}
	return w
}

func (w *Writer) emit(kind api.ResponseEventType, event api.ResponseEvent) {
	event.Type, event.SequenceNumber = kind, w.sequence
	w.sequence++
	w.send(event)
}

// Open begins the stream.
func (w *Writer) Open() {
	begun := api.ResponseEvent{Response: new(w.response.render(api.ModelResponseStatusInProgress))}
	w.emit(api.ResponseEventTypeResponseCreated, begun)
	w.emit(api.ResponseEventTypeResponseInProgress, begun)
}

// Add takes the answer's next event.
func (w *Writer) Add(event turn.Event) { w.blocks.Add(event) }

// KeepAlive tells the client that the answer is still on its way. Codex does not count a comment as a sign of life.
func (w *Writer) KeepAlive() { w.emit(api.ResponseEventTypeKeepalive, api.ResponseEvent{}) }

// Close ends the stream with the whole response.
func (w *Writer) Close(answer turn.Answer) {
	response := w.finish(answer)
	w.emit(api.ResponseEventType("response."+response.Status), api.ResponseEvent{Response: &response})
}

// errorEvent gives the error both flat, as OpenAI documents it, and nested, as its SDKs look for it.
func errorEvent(failure api.ErrorDetail) api.ResponseEvent {
	return api.ResponseEvent{Code: failure.Code, Message: failure.Message, Error: &failure}
}

// Interrupt ends the stream of a response that has not failed. It takes no new number, so that a later stream can go on
// from the last.
func (w *Writer) Interrupt(failure api.ErrorDetail) {
	w.sequence--
	w.emit(api.ResponseEventTypeError, errorEvent(failure))
}

// Fail ends the stream of a response that has failed.
func (w *Writer) Fail(failure api.ErrorDetail) {
	w.emit(api.ResponseEventTypeError, errorEvent(failure))
	response := w.response.render(api.ModelResponseStatusFailed)
	response.Error = &api.ResponseFailure{Code: failure.Code, Message: failure.Message}
	w.emit(api.ResponseEventTypeResponseFailed, api.ResponseEvent{Response: &response})
}

func (w *Writer) finish(answer turn.Answer) api.ModelResponse {
	response := w.response.render(api.ModelResponseStatusCompleted)
	if answer.Finish == turn.FinishLength {
		w.status, response.Status = api.ResponseItemStatusIncomplete, api.ModelResponseStatusIncomplete
		response.IncompleteDetails = &api.ResponseCutShort{Reason: api.ResponseCutShortReasonMaxOutputTokens}
	}
	w.blocks.Close()
	usage := answer.Usage
	response.Output, response.Usage = w.output, &api.ResponseUsage{
		InputTokens: usage.Input, InputTokensDetails: api.ResponseInputUsage{CachedTokens: usage.Cached},
		OutputTokens: usage.Output, TotalTokens: usage.Input + usage.Output,
	}
	return response
}

// eventTypes are those of each kind of block. A call has no part.
var eventTypes = map[turn.EventKind]struct{ partAdded, delta, done, partDone api.ResponseEventType }{
	turn.EventText: {
		api.ResponseEventTypeResponseContentPartAdded, api.ResponseEventTypeResponseOutputTextDelta,
		api.ResponseEventTypeResponseOutputTextDone, api.ResponseEventTypeResponseContentPartDone,
	},
	turn.EventReasoning: {
		api.ResponseEventTypeResponseReasoningSummaryPartAdded, api.ResponseEventTypeResponseReasoningSummaryTextDelta,
		api.ResponseEventTypeResponseReasoningSummaryTextDone, api.ResponseEventTypeResponseReasoningSummaryPartDone,
	},
	turn.EventCall: {
		delta: api.ResponseEventTypeResponseFunctionCallArgumentsDelta,
		done:  api.ResponseEventTypeResponseFunctionCallArgumentsDone,
	},
}

// OpenBlock implements dialect.BlockWriter.
func (w *Writer) OpenBlock(block *dialect.Block) {
	w.item, w.called = itemID(w.response.Job.ID, block), turn.Tool{Name: block.Opening.Name}
	if tool, offered := w.response.Request.Tool(block.Opening.Name); offered {
		w.called = tool
	}
	if w.called.Kind == kindToolSearch {
		return
	}
	item := w.itemOf(block, api.ResponseItemStatusInProgress, []api.ResponsePart{})
	w.emit(api.ResponseEventTypeResponseOutputItemAdded, api.ResponseEvent{OutputIndex: &block.Index, Item: &item})
	w.emitPart(eventTypes[block.Opening.Kind].partAdded, block)
}

// ExtendBlock implements dialect.BlockWriter.
func (w *Writer) ExtendBlock(block *dialect.Block, piece string) {
	if w.called.Kind != "" { // what the caller gets of such a call is known only once its arguments are whole
		return
	}
	event := w.within(block)
	event.Delta = piece
	w.emit(eventTypes[block.Opening.Kind].delta, event)
}

// CloseBlock implements dialect.BlockWriter.
func (w *Writer) CloseBlock(block *dialect.Block) {
	switch types, done := eventTypes[block.Opening.Kind], w.within(block); {
	case w.called.Kind == kindToolSearch:
		w.closeToolSearch(block)
		return
	case w.called.Kind == kindCustom:
		delta := w.within(block)
		delta.Delta = inputOf(block.Text())
		done.Input = &delta.Delta
		w.emit(api.ResponseEventTypeResponseCustomToolCallInputDelta, delta)
		w.emit(api.ResponseEventTypeResponseCustomToolCallInputDone, done)
	case block.Opening.Kind == turn.EventCall:
		done.Name, done.Arguments = declaredName(w.called), new(block.Text())
		w.emit(types.done, done)
	default:
		done.Text = block.Text()
		w.emit(types.done, done)
		w.emitPart(types.partDone, block)
	}
	item := w.itemOf(block, w.status, []api.ResponsePart{partOf(block)})
	w.output = append(w.output, item)
	w.emit(api.ResponseEventTypeResponseOutputItemDone, api.ResponseEvent{OutputIndex: &block.Index, Item: &item})
}

// closeToolSearch sends a search for tools. Its arguments are an object where those of every other item are a string,
// so it has an event of its own, and no place in a whole response.
func (w *Writer) closeToolSearch(block *dialect.Block) {
	if w.SendToolSearch == nil {
		return
	}
	w.SendToolSearch(api.ResponseToolSearchEvent{
		Type: api.ResponseToolSearchEventTypeResponseOutputItemDone, SequenceNumber: w.sequence, OutputIndex: block.Index,
		Item: api.ResponseToolSearchCall{
			Type: api.ResponseToolSearchCallTypeToolSearchCall, ID: w.item, CallID: block.Opening.CallID,
			Status: string(w.status), Execution: byClient, Arguments: turn.AsObject(block.Text()),
		},
	})
	w.sequence++
}

func (w *Writer) emitPart(kind api.ResponseEventType, block *dialect.Block) {
	if kind != "" {
		event := w.within(block)
		event.Part, event.Logprobs = new(partOf(block)), nil
		w.emit(kind, event)
	}
}

// within returns an event that says where in the response it belongs.
func (w *Writer) within(block *dialect.Block) api.ResponseEvent {
	event := api.ResponseEvent{ItemID: w.item, OutputIndex: &block.Index}
	switch block.Opening.Kind {
	case turn.EventText:
		event.ContentIndex, event.Logprobs = new(0), []api.JSONObject{}
	case turn.EventReasoning:
		event.SummaryIndex = new(0)
	default:
	}
	return event
}

func (w *Writer) itemOf(block *dialect.Block, status api.ResponseItemStatus, parts []api.ResponsePart) api.ResponseItem {
	item := api.ResponseItem{ID: w.item, Status: status}
	switch opening := block.Opening; opening.Kind {
	case turn.EventText:
		item.Type, item.Role, item.Content = api.ResponseItemTypeMessage, api.ResponseItemRoleAssistant, parts
	case turn.EventReasoning:
		item.Type, item.Summary = api.ResponseItemTypeReasoning, parts
	default:
		item.CallID, item.Name, item.Namespace = opening.CallID, declaredName(w.called), w.called.Namespace
		if w.called.Kind == kindCustom {
			item.Type, item.Input = api.ResponseItemTypeCustomToolCall, new(inputOf(block.Text()))
		} else {
			item.Type, item.Arguments = api.ResponseItemTypeFunctionCall, new(block.Text())
		}
	}
	return item
}

func partOf(block *dialect.Block) api.ResponsePart {
	if block.Opening.Kind == turn.EventReasoning {
		return api.ResponsePart{Type: api.ResponsePartTypeSummaryText, Text: block.Text()}
	}
	return api.ResponsePart{Type: api.ResponsePartTypeOutputText, Text: block.Text(), Annotations: []api.JSONObject{}}
}
