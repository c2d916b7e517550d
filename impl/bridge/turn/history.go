package turn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// These texts fill the parts of a history that a provider insists on and the caller left out.
const (
	// Opening is the user's turn before a history that starts with the assistant's, or is empty.
	Opening    = "(The conversation begins.)"
	continuing = "(Continue from where your last message ends, without repeating it.)"
	noResult   = "(The call gave no result.)"
)

// acceptedID is what both providers take as the id of a call.
var acceptedID = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// Exchange is one side's turn in a normalized history.
type Exchange struct {
	Assistant bool
	// Results answer the calls of the turn before, one each and in their order. They precede Parts.
	Results []Message
	Parts   []Part
	Calls   []Call
}

// Normalize returns a history in the form that providers demand: the sides alternate, no turn is
// empty, the last is the user's, every call has an id of its own, and exactly one result.
func Normalize(messages []Message) []Exchange {
	t := normalizer{taken: map[string]bool{}}
	for _, message := range messages {
		parts := slices.DeleteFunc(slices.Clone(message.Parts), func(part Part) bool {
			return part.IsText() && strings.TrimSpace(part.Text) == ""
		})
		if message.Role == RoleTool && t.addResult(message.CallID, parts) {
			continue
		}
		switch {
		case len(parts) == 0 && len(message.Calls) == 0: // an empty message is left out
		case message.Role == RoleAssistant:
			t.addAssistant(parts, message.Calls)
		default:
			for i := range parts {
				parts[i].Instruction = message.Role == RoleSystem
			}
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

type normalizer struct {
	turns []Exchange
	taken map[string]bool
	// open holds the caller's ids of the latest calls, and answered says which have a result.
	open     []string
	answered []bool
	results  []Message
}

// side returns the last turn if it is that side's, and else starts one.
func (t *normalizer) side(assistant bool) *Exchange {
	if len(t.turns) == 0 || t.turns[len(t.turns)-1].Assistant != assistant {
		t.turns = append(t.turns, Exchange{Assistant: assistant})
	}
	return &t.turns[len(t.turns)-1]
}

func (t *normalizer) addAssistant(parts []Part, calls []Call) {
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

// addResult gives a result to the first call with that id which has none, or else appends it to the last such call's.
// It reports whether there is such a call.
func (t *normalizer) addResult(callID string, parts []Part) (found bool) {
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
