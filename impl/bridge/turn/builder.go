package turn

import (
	"crypto/rand"
	"strings"
)

// AnswerBuilder sums events into an Answer and passes each one on, so that the two cannot differ.
// The zero value passes nothing on.
type AnswerBuilder struct {
	// Emit may be nil.
	Emit func(Event)

	text, reasoning strings.Builder
	calls           []*partialCall
}

type partialCall struct {
	id, name  string
	arguments strings.Builder
}

// Add takes the next event. One that has nothing to say is dropped.
func (a *AnswerBuilder) Add(event Event) {
	if event.Kind != EventCall && event.Text == "" {
		return
	}
	switch event.Kind {
	case EventText:
		a.text.WriteString(event.Text)
	case EventReasoning:
		a.reasoning.WriteString(event.Text)
	case EventCall:
		a.calls = append(a.calls, &partialCall{id: event.CallID, name: event.Name})
	case EventArguments:
		a.calls[event.Index].arguments.WriteString(event.Text)
	}
	if a.Emit != nil {
		a.Emit(event)
	}
}

// OpenCall starts a call and returns its index. An id that is missing or already taken is replaced.
func (a *AnswerBuilder) OpenCall(id, name string) int {
	for _, call := range a.calls {
		if call.id == id {
			id = ""
		}
	}
	if id == "" {
		id = "call_" + rand.Text()
	}
	index := len(a.calls)
	a.Add(Event{Kind: EventCall, Index: index, CallID: id, Name: name})
	return index
}

// CloseCall ends a call. One with no arguments is given an empty object, which clients can parse.
func (a *AnswerBuilder) CloseCall(index int) {
	if a.calls[index].arguments.Len() == 0 {
		a.Add(Event{Kind: EventArguments, Index: index, Text: "{}"})
	}
}

// AddCall adds a whole call.
func (a *AnswerBuilder) AddCall(call Call) {
	index := a.OpenCall(call.ID, call.Name)
	a.Add(Event{Kind: EventArguments, Index: index, Text: call.Arguments})
	a.CloseCall(index)
}

// Begun reports whether there is any text or call.
func (a *AnswerBuilder) Begun() bool { return a.text.Len() > 0 || len(a.calls) > 0 }

// Empty reports whether there is nothing at all, not even reasoning.
func (a *AnswerBuilder) Empty() bool { return !a.Begun() && a.reasoning.Len() == 0 }

// Answer returns what has been added so far. An answer with calls finishes as FinishToolCalls unless it was cut short.
func (a *AnswerBuilder) Answer(cutShort bool, usage Usage) Answer {
	result := Answer{Text: a.text.String(), Reasoning: a.reasoning.String(), Finish: FinishStop, Usage: usage}
	for _, call := range a.calls {
		result.Calls = append(result.Calls, Call{ID: call.id, Name: call.name, Arguments: call.arguments.String()})
		result.Finish = FinishToolCalls
	}
	if cutShort {
		result.Finish = FinishLength
	}
	return result
}

// Message is the answer as the next entry of its history.
func (r Answer) Message() Message {
	return Message{Role: RoleAssistant, Parts: []Part{{Text: r.Text}}, Calls: r.Calls}
}
