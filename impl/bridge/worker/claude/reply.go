package claude

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// lengthReasons are the stop reasons of an answer that was cut short.
var lengthReasons = []string{"max_tokens", "model_context_window_exceeded"}

// droppedError lists functions that the CLI has silently left out, as it does for a schema
// of an older draft or with unusual property names.
type droppedError struct{ functions []worker.Function }

func (droppedError) Error() string { return "Claude Code dropped a function" }

// reply reads one answer from a session.
type reply struct {
	*session
	conversation *conversation
	call         worker.Inference
	answer       turn.AnswerBuilder
	hints        hints
	usage        usage

	// streamed is true once the model's stream has opened, and reached once the provider has said anything.
	streamed, reached bool
	// calls maps the number of a content block to the index of its call.
	calls map[int]int
	// stopReason is set when the answer is whole, and over when the CLI's turn is.
	stopReason string
	over       bool

	// A web search divides an answer into several messages. searches counts the searches, and searchUsage the tokens of
	// the messages before the present one. searching is true from the request for a search until the next message.
	searches    int
	searchUsage turn.Usage
	searching   bool
}

// maxSearches is how many web searches one answer may take.
const maxSearches = 30

// read starts the model call and returns when the answer is whole.
func (r *reply) read(ctx context.Context) error {
	r.callWanted.Store(true)
	if held := r.held; held != nil {
		r.held = nil
		r.takeCall(held)
	} else {
		c := r.conversation
		r.tell(c.messages(c.last)[0], c.key, true)
	}
	for r.stopReason == "" {
		if err := r.step(ctx); err != nil {
			return err
		}
	}
	if r.stopReason == "refusal" {
		return r.program.Fail(turn.FailRejected, "the model declined to answer")
	}
	return nil
}

// awaitIdle waits until the CLI has ended its turn or holds a call. It has reported the quota by then.
func (r *reply) awaitIdle(ctx context.Context) error {
	if len(r.calls) > 0 {
		r.ask(ping)
	}
	for !r.over && (r.held == nil || r.replied < r.asked) {
		if err := r.step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// quotaDelay is well above the few milliseconds between the end of an answer and the report of its quota.
const quotaDelay = time.Second

// awaitQuota takes in the quota after an answer that the CLI would go on from by itself. It is killed before it can.
func (r *reply) awaitQuota(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, quotaDelay)
	defer cancel()
	for {
		l, err := r.next(ctx, false)
		if err != nil {
			return
		}
		r.hints.note(l, r.call.ReportQuota)
		if l.Type != "stream_event" && l.Type != "assistant" {
			return
		}
	}
}

func (r *reply) step(ctx context.Context) error {
	l, err := r.next(ctx, false)
	if err != nil {
		return err
	}
	return r.take(l)
}

func (r *reply) take(l *line) error {
	r.hints.note(l, r.call.ReportQuota)
	switch {
	case l.Type == "stream_event":
		return r.takeEvent(l.Event)
	case l.Type == "assistant" && l.Error == "" && !r.streamed:
		return r.takeWhole(l.Message)
	case l.Type == "system" && l.Subtype == "init":
		return r.checkTools(l.Tools)
	case l.Type == "result":
		return r.takeResult(l)
	case l.isFunctionCall():
		r.takeCall(l)
	}
	return nil
}

// checkTools fails closed: the model must have the caller's functions, any search that it asked for, and nothing else.
func (r *reply) checkTools(tools []string) error {
	if r.conversation.setup.Search {
		tools = slices.DeleteFunc(tools, func(tool string) bool { return tool == searchTool })
	}
	var dropped []worker.Function
	for _, function := range r.conversation.setup.Functions {
		if i := slices.Index(tools, function.Name); i >= 0 {
			tools = slices.Delete(tools, i, i+1)
		} else {
			dropped = append(dropped, function)
		}
	}
	if len(tools) > 0 {
		return r.program.Fail(turn.FailIsolation, "it offered the model "+strings.Join(tools, ", "))
	}
	if len(dropped) > 0 {
		return droppedError{dropped}
	}
	return nil
}

// takeCall answers a call of the previous answer with the caller's result, and holds one of this answer.
func (r *reply) takeCall(call *line) {
	for _, result := range r.conversation.last.Results {
		if !r.reached && result.CallID == call.Request.MCP.Params.Meta.CallID {
			r.answerMCP(call, callResult(result.Parts))
			return
		}
	}
	r.held = call
	if r.reached && !r.streamed {
		r.stopReason = "tool_use"
	}
}

func (r *reply) takeEvent(event streamEvent) error {
	index, isCall := r.calls[event.Index]
	switch event.Type {
	case "message_start":
		if r.searching {
			r.resumeAfterSearch()
		} else if !r.answer.Empty() {
			return r.program.Fail(turn.FailProvider, "the stream broke off")
		}
		r.streamed, r.reached, r.usage = true, true, event.Message.Usage
	case "content_block_start":
		return r.openBlock(event.Index, event.Block)
	case "content_block_delta":
		r.streamed = true
		r.answer.Add(turn.Event{Kind: turn.EventText, Text: event.Delta.Text})
		r.answer.Add(turn.Event{Kind: turn.EventReasoning, Text: event.Delta.Thinking})
		if isCall {
			r.answer.Add(turn.Event{Kind: turn.EventArguments, Index: index, Text: event.Delta.JSON})
		}
	case "content_block_stop":
		if isCall {
			r.answer.CloseCall(index)
		}
	case "message_delta":
		r.usage = r.usage.updated(event.Usage)
		goesOn := r.searching && len(r.calls) == 0 && event.Delta.StopReason == "tool_use"
		// After a broken stream the CLI closes the message itself; the result says what went wrong.
		if r.hints.kind == "" && !goesOn {
			r.stopReason = event.Delta.StopReason
		}
	}
	return nil
}

// resumeAfterSearch begins the message that follows a search.
func (r *reply) resumeAfterSearch() {
	r.searching, r.searchUsage = false, r.totalUsage()
	if text := r.whole().Text; text != "" && !strings.HasSuffix(text, "\n") {
		r.answer.Add(turn.Event{Kind: turn.EventText, Text: "\n\n"})
	}
}

func (r *reply) totalUsage() turn.Usage { return r.searchUsage.Add(r.usage.neutral()) }

func (r *reply) openBlock(number int, b block) error {
	names := r.conversation.names
	switch {
	case r.isSearch(b):
		r.searching = true
		r.searches++
		if r.searches > maxSearches {
			return r.program.Fail(turn.FailCLIError, fmt.Sprintf("the limit is %d searches for one answer", maxSearches))
		}
	case strings.HasSuffix(b.Type, "_tool_use"),
		b.Type == "tool_use" && slices.Contains(ownTools, b.Name) && !names.Known(b.Name):
		return r.program.Fail(turn.FailIsolation, "the model asked for "+b.Name)
	case b.Type == "tool_use":
		r.calls[number] = r.answer.OpenCall(b.ID, names.ForCaller(b.Name))
	default:
		r.answer.Add(turn.Event{Kind: turn.EventText, Text: b.Text})
		r.answer.Add(turn.Event{Kind: turn.EventReasoning, Text: b.Thinking})
	}
	return nil
}

// takeWhole takes a message that came with no deltas.
func (r *reply) takeWhole(m message) error {
	r.reached, r.usage = true, m.Usage
	for _, b := range m.Content {
		number := len(r.calls)
		if err := r.openBlock(number, b); err != nil {
			return err
		}
		if index, isCall := r.calls[number]; isCall {
			r.answer.Add(turn.Event{Kind: turn.EventArguments, Index: index, Text: string(b.Input)})
		}
	}
	return nil
}

func (r *reply) takeResult(result *line) error {
	r.over = true
	r.reached = r.reached || result.APIStatus != 0
	if result.IsError {
		return r.hints.failure(r.program, result)
	}
	if r.stopReason == "" {
		r.stopReason, r.usage = "end_turn", r.usage.updated(result.Usage)
		if !r.answer.Begun() {
			r.answer.Add(turn.Event{Kind: turn.EventText, Text: result.Result})
		}
	}
	return nil
}

// whole returns the answer that has been read.
func (r *reply) whole() turn.Answer {
	return r.answer.Answer(slices.Contains(lengthReasons, r.stopReason), r.totalUsage())
}

// waitsForUs reports whether the CLI will wait for us after this answer. After an empty one, a search beside a
// call, or a call that it cannot make, it would talk to the model by itself.
func (r *reply) waitsForUs(answer turn.Answer) bool {
	if r.searching {
		return false
	}
	for _, call := range answer.Calls {
		if _, offered := r.call.Request.Tool(call.Name); !offered || !turn.IsObject(call.Arguments) {
			return false
		}
	}
	return answer.Finish != turn.FinishLength && (len(answer.Calls) > 0 || strings.TrimSpace(answer.Text) != "")
}

// resumable reports whether the CLI's history matches the one that the caller will send back. It does not if the CLI
// holds another call than the caller got, has rounded a long number in the arguments, or has searched.
func (r *reply) resumable(answer turn.Answer) bool {
	if r.searches > 0 {
		return false
	}
	for _, call := range answer.Calls {
		if worker.HasLongNumber([]byte(call.Arguments)) {
			return false
		}
	}
	return len(answer.Calls) == 0 || r.held != nil && r.held.Request.MCP.Params.Meta.CallID == answer.Calls[0].ID
}
