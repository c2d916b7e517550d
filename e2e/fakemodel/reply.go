package fakemodel

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// Reply is what the model does with one request: reasoning, then text, then calls.
type Reply struct {
	Reasoning string
	// Commentary is a message before the text, which only Codex gets.
	Commentary string
	// Text is sent as one delta for each element.
	Text  []string
	Calls []Call
	Stop  Stop
	// Usage defaults to DefaultUsage.
	Usage Usage
	// Quota is sent in headers.
	Quota *Quota
	// Error refuses the request instead.
	Error *Error
	// Failure is for the scripted worker alone, which ends with it after any text.
	Failure *turn.Failure

	// Hold stops the stream after the first piece of text, or at its start when there is no text,
	// until the channel is closed or the CLI hangs up.
	Hold <-chan struct{} `json:"-"`
	// Cut drops the connection at that same place, after any Hold.
	Cut bool
}

// Forever is a Hold that is never released.
var Forever <-chan struct{} = make(chan struct{})

// Call is a use of a tool. Its arguments are sent in up to three fragments.
type Call struct {
	// ID is made up when it is empty, unless NoID is set.
	ID        string
	NoID      bool
	Name      string
	Arguments string

	// freeform marks a Responses tool whose input is not JSON.
	freeform bool
	// builtin makes the call for whichever CLI is asking.
	builtin func(*Request) Call
}

// Stop is why a reply ends. The zero value is the usual reason, which depends on its calls.
type Stop string

// The unusual reasons for which a reply ends.
const (
	StopLength Stop = "max_tokens"
	// StopEndTurn is a normal end even though there are calls.
	StopEndTurn Stop = "end_turn"
	StopRefusal Stop = "refusal"
)

// Usage counts tokens. Input includes Cached.
type Usage struct{ Input, Cached, Output int }

// DefaultUsage is that of a reply which gives none.
var DefaultUsage = Usage{Input: 14, Cached: 3, Output: 6}

// Quota is the state of one of a subscription's limits.
type Quota struct {
	// Used runs from 0 to 1. Claude is warned from 0.9.
	Used     float64
	ResetsAt time.Time
	// Overage means that the plan is used up and the call was paid for.
	Overage bool
	// Credit means that calls are paid for once the plan is used up.
	Credit bool
	// BilledByUse means that there is no plan, and every call is paid for. Only Claude has that.
	BilledByUse bool
	// Model makes the limit cover only that model: for Claude a family such as opus, and for Codex a model's name.
	Model string
	// BodyOnly gives Codex the time of the reset in the error's body, and no headers.
	BodyOnly bool
}

// Error is an HTTP error.
type Error struct {
	Status     int
	Message    string
	RetryAfter time.Duration
	// Code is the provider's own. With one, Codex gets the error inside the stream.
	Code string
}

// Say replies with text, one delta for each piece.
func Say(pieces ...string) Reply { return Reply{Text: pieces} }

// Use replies with one call.
func Use(name, arguments string) Reply {
	return Reply{Calls: []Call{{Name: name, Arguments: arguments}}}
}

// Refuse replies with an HTTP error.
func Refuse(status int, message string) Reply {
	return Reply{Error: &Error{Status: status, Message: message}}
}

// Exhausted refuses as a subscription does that is used up until resetsAt.
func Exhausted(resetsAt time.Time) Reply {
	reply := Refuse(http.StatusTooManyRequests, "quota used up")
	reply.Quota = &Quota{Used: 1, ResetsAt: resetsAt}
	return reply
}

// Overflow refuses a request as too long for the model's context.
func Overflow() Reply {
	reply := Refuse(http.StatusBadRequest, "prompt is too long: 1200000 tokens > 1000000 maximum")
	reply.Error.Code = "context_length_exceeded"
	return reply
}

// complete fills in what the script left open.
func (r Reply) complete(request *Request) Reply {
	r.Usage = cmp.Or(r.Usage, DefaultUsage)
	r.Calls = slices.Clone(r.Calls)
	for i, call := range r.Calls {
		if call.builtin != nil {
			call = call.builtin(request)
		}
		if call.ID == "" && !call.NoID {
			call.ID = fmt.Sprintf("call_%d_%d", request.Number, i)
		}
		r.Calls[i] = call
	}
	return r
}

func (c Call) fragments() []string {
	var fragments []string
	characters := []rune(c.Arguments)
	for fragment := range slices.Chunk(characters, len(characters)/3+1) {
		fragments = append(fragments, string(fragment))
	}
	return fragments
}
