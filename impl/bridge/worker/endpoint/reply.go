package endpoint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// reply puts an answer together from its chunks.
type reply struct {
	tools      []turn.Tool
	out        turn.AnswerBuilder
	usage      turn.Usage
	finish     string
	fromOllama bool

	calls []*partialCall
	// streaming says that the first call has been opened in out.
	streaming bool
}

type partialCall struct {
	index    int
	id, name string
	// arguments holds what has not been passed on yet.
	arguments strings.Builder
}

// addFragment passes the first call on as it is written. The others wait for the end, since a server may mix their
// fragments and no dialect can.
func (r *reply) addFragment(fragment toolCall) {
	call := r.callOf(fragment)
	call.id, call.name = cmp.Or(call.id, fragment.ID), cmp.Or(call.name, fragment.Function.Name)
	call.arguments.WriteString(fragment.Function.Arguments)
	if call != r.calls[0] || call.name == "" {
		return
	}
	if !r.streaming {
		r.streaming = true
		r.out.OpenCall(call.id, r.callersName(call.name))
	}
	r.out.Add(turn.Event{Kind: turn.EventArguments, Text: call.arguments.String()})
	call.arguments.Reset()
}

// callOf goes by the id as well as the index, since some servers give every call the index 0.
func (r *reply) callOf(fragment toolCall) *partialCall {
	for _, call := range slices.Backward(r.calls) {
		another := fragment.Function.Name != "" && fragment.ID != "" && call.id != "" && fragment.ID != call.id
		if call.index == fragment.Index && !another {
			return call
		}
	}
	r.calls = append(r.calls, &partialCall{index: fragment.Index})
	return r.calls[len(r.calls)-1]
}

func (r *reply) callersName(onWire string) string {
	if i := slices.IndexFunc(r.tools, func(tool turn.Tool) bool { return wireName(tool.Name) == onWire }); i >= 0 {
		return r.tools[i].Name
	}
	return onWire
}

func (r *reply) answer() turn.Answer {
	for i, call := range r.calls {
		switch {
		case i == 0 && r.streaming:
			r.out.CloseCall(0)
		case call.name != "":
			r.out.AddCall(turn.Call{ID: call.id, Name: r.callersName(call.name), Arguments: call.arguments.String()})
		}
	}
	// The second is Mistral's word for a context that has filled up.
	return r.out.Answer(r.finish == "length" || r.finish == "model_length", r.usage)
}
