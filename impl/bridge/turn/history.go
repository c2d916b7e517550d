package turn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// What stands in for a part of a history that a provider insists on and the caller left out.
const (
	// Opening is the user's turn before a history that starts with the assistant's, or is empty.
	Opening    = "(The conversation begins.)"
	continuing = "(Continue from where your last message ends, without repeating it.)"
	noResult   = "(The call gave no result.)"
)

// acceptedID is what both providers take as the id of a call.
var acceptedID = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// Exchange is one side's turn in a tidy history.
type Exchange struct {
	Assistant bool
	// Results answer the calls of the turn before, one each and in their order. They precede Parts.
	Results []Message
	Parts   []Part
	Calls   []Call
}

// Tidy returns a history in the form that providers demand: the sides alternate, no turn is
// empty, the last is the user's, every call has an id of its own, and exactly one result.
func Tidy(messages []Message) []Exchange {
	t := tidier{taken: map[string]bool{}}
	for _, message := range messages {
		parts := slices.DeleteFunc(slices.Clone(message.Parts), func(part Part) bool {
			return part.Image == nil && strings.TrimSpace(part.Text) == ""
		})
		switch {
		case message.Role == RoleTool && t.answer(message.CallID, parts):
		case len(parts) == 0 && len(message.Calls) == 0:
		case message.Role == RoleAssistant:
			t.addAssistant(parts, message.Calls)
		default:
			user := t.side(false)
			user.Parts = append(user.Parts, parts...)
		}
	}
	if len(t.turns) == 0 {
		t.side(false).Parts = []Part{{Text: Opening}}
	} else if t.turns[len(t.turns)-1].Assistant {
		t.side(false).Parts = []Part{{Text: continuing}}
	}
	return t.turns
}

type tidier struct {
	turns []Exchange
	taken map[string]bool
	// open holds the caller's ids of the latest calls, and answered says which have a result.
	open     []string
	answered []bool
	results  []Message
}

// side returns the last turn if it is that side's, and else starts one.
func (t *tidier) side(assistant bool) *Exchange {
	if len(t.turns) == 0 || t.turns[len(t.turns)-1].Assistant != assistant {
		t.turns = append(t.turns, Exchange{Assistant: assistant})
	}
	return &t.turns[len(t.turns)-1]
}

func (t *tidier) addAssistant(parts []Part, calls []Call) {
	assistant := t.side(true)
	assistant.Parts = append(assistant.Parts, parts...)
	if len(calls) == 0 {
		return
	}
	t.open, t.answered, t.results = nil, make([]bool, len(calls)), nil
	for _, call := range calls {
		t.open = append(t.open, call.ID)
		for n := len(t.taken); t.taken[call.ID] || !acceptedID.MatchString(call.ID); n++ {
			call.ID = fmt.Sprint("call_", n)
		}
		t.taken[call.ID] = true
		assistant.Calls = append(assistant.Calls, call)
		t.results = append(t.results, Message{Role: RoleTool, CallID: call.ID, Parts: []Part{{Text: noResult}}})
	}
	t.side(false).Results = t.results
}

// answer files a result under the first call with that id which has none, or else adds it to the last.
func (t *tidier) answer(callID string, parts []Part) (found bool) {
	last := -1
	for i, id := range t.open {
		if id != callID {
			continue
		}
		if !t.answered[i] {
			t.answered[i], t.results[i].Parts = true, parts
			return true
		}
		last = i
	}
	if last >= 0 {
		t.results[last].Parts = append(t.results[last].Parts, parts...)
	}
	return last >= 0
}
