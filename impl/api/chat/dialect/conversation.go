// Package dialect is what the wire dialects share in translating to and from the neutral turn.
package dialect

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
)

// MaxMessages bounds a conversation that is put together from stored ones. The contract bounds the others.
const MaxMessages = 20_000

// Decoded is a request in neutral form.
type Decoded struct {
	Request turn.Request
	// Dropped names the details that had to be left behind.
	Dropped []string
	// Options holds the options that were set and that not every job can honour, by the dialect's names for them.
	// An agent job honours none of them. The value is empty for one that every worker honours in inference.
	Options map[string]turn.Option

	// offered holds the index of each function in Request.Tools, by name. mayReplace lets one take another's place.
	offered    map[string]int
	mayReplace bool
}

// Drop notes a detail that has no effect.
func (d *Decoded) Drop(name string) {
	if !slices.Contains(d.Dropped, name) {
		d.Dropped = append(d.Dropped, name)
	}
}

// NoteOption records an option if it is set.
func (d *Decoded) NoteOption(name string, set bool, option turn.Option) {
	if d.Options == nil {
		d.Options = map[string]turn.Option{}
	}
	if set {
		d.Options[name] = option
	}
}

// Conversation gathers a request's messages.
type Conversation struct {
	system []string
	// exchanges holds each message followed by the results of its calls. Models need a result straight after
	// its call, and some editors put a user message in between.
	exchanges [][]turn.Message
	// unanswered holds, by id, the exchange of each call that has no result yet.
	unanswered map[string]int
	// leftOut names the kinds of part that became notes. refusal is set while the newest turn has such a part.
	leftOut []string
	refusal error
}

// Instruct adds to the system prompt.
func (c *Conversation) Instruct(texts ...string) { c.system = append(c.system, texts...) }

// Say adds a message. One from the system joins the system prompt if it comes before all others, and otherwise stays
// where it stands.
func (c *Conversation) Say(role turn.Role, content Content) {
	message := turn.Message{Role: role, Parts: content.Parts}
	c.leftOut = append(c.leftOut, content.leftOut...)
	if role != turn.RoleSystem {
		c.refusal = nil // what came before is now history
	}
	switch {
	case role == turn.RoleSystem && len(c.exchanges) == 0:
		c.Instruct(message.Text())
	case role != turn.RoleSystem || len(message.Parts) > 0:
		c.exchanges = append(c.exchanges, []turn.Message{message})
		c.refusal = cmp.Or(c.refusal, content.refusal)
	}
}

// Call adds a call to the newest message if that is the assistant's and unanswered, and else to a new one.
// Its error needs the call's field put in front: see At.
func (c *Conversation) Call(call turn.Call) error {
	last := len(c.exchanges) - 1
	if last < 0 || c.exchanges[last][0].Role != turn.RoleAssistant || len(c.exchanges[last]) > 1 {
		c.Say(turn.RoleAssistant, Content{})
		last++
	}
	c.refusal = nil
	if call.ID == "" || call.Name == "" {
		return problem.Invalid(": a call needs its id and the function's name.")
	}
	if exchange, open := c.unanswered[call.ID]; open && exchange == last {
		return problem.Invalid(": another call of this message has the same id.")
	}
	if c.unanswered == nil {
		c.unanswered = map[string]int{}
	}
	c.unanswered[call.ID] = last
	c.exchanges[last][0].Calls = append(c.exchanges[last][0].Calls, call)
	return nil
}

// Awaits reports whether a call still needs its result.
func (c *Conversation) Awaits(callID string) bool {
	_, open := c.unanswered[callID]
	return open
}

// AddResult adds the result of a call. The field is the place of the call's id in the request.
func (c *Conversation) AddResult(field, callID string, content Content) {
	if !c.Awaits(callID) {
		var stray Content
		stray.LeaveOut("result", problem.Invalid(
			"%s: no earlier assistant message has a call with this id that still needs a result.", field))
		c.Say(turn.RoleUser, stray)
		return
	}
	exchange := c.unanswered[callID]
	delete(c.unanswered, callID)
	c.exchanges[exchange] = append(c.exchanges[exchange], turn.Message{
		Role: turn.RoleTool, CallID: callID, Parts: content.Parts,
	})
	c.leftOut, c.refusal = append(c.leftOut, content.leftOut...), cmp.Or(c.refusal, content.refusal)
}

// Resume starts from an earlier request and its answer.
func (c *Conversation) Resume(earlier Earlier) {
	// These have been through Call and AddResult before, or come from the model with ids of their own.
	for _, message := range append(earlier.Request.Messages, earlier.Answer.Message()) {
		if message.Role == turn.RoleTool {
			c.AddResult("", message.CallID, Content{Parts: message.Parts})
			continue
		}
		c.Say(message.Role, Content{Parts: withoutEmpty(message.Parts)})
		for _, call := range message.Calls {
			_ = c.Call(call)
		}
	}
}

// Earlier is a call that has been answered.
type Earlier struct {
	Request turn.Request
	Answer  turn.Answer
}

// Into gives a request its instructions and history, unless the newest turn has a part that cannot be carried.
func (c *Conversation) Into(decoded *Decoded) error {
	if c.refusal != nil {
		return c.refusal
	}
	for _, kind := range c.leftOut {
		decoded.Drop("history." + kind)
	}
	request := &decoded.Request
	request.System, request.Messages = c.system, slices.Concat(c.exchanges...)
	switch last := len(c.system) - 1; {
	case len(request.Messages) > MaxMessages:
		return problem.New(http.StatusBadRequest, string(turn.FailContextLength),
			"The prompt is too long: the limit is %d messages.", MaxMessages)
	case len(request.Messages) > 0:
	case last < 0:
		return problem.Invalid("The request holds no message.")
	default: // OpenAI answers instructions alone. A CLI needs a user's turn, so the last instruction becomes one.
		request.System, request.Messages = c.system[:last], []turn.Message{
			{Role: turn.RoleUser, Parts: []turn.Part{{Text: c.system[last]}}},
		}
	}
	return nil
}

func withoutEmpty(parts []turn.Part) []turn.Part {
	return slices.DeleteFunc(parts, func(part turn.Part) bool { return part.IsText() && part.Text == "" })
}

// At puts the name of a field before a refusal's message. Any other error, nil included, stays as it is.
func At(err error, field string, args ...any) error {
	if err == nil || problem.From(err).Cause != nil {
		return err
	}
	refusal := *problem.From(err)
	refusal.Message = fmt.Sprintf(field, args...) + refusal.Message
	return &refusal
}

// Unsupported refuses what cannot be ignored without making the answer wrong.
func Unsupported(format string, args ...any) error {
	return problem.New(http.StatusBadRequest, "unsupported_parameter", format, args...)
}
