package turn

// Event is one piece of an answer, passed on while the model is still writing.
type Event struct {
	Kind EventKind
	// Text is the next piece of the text, of the reasoning, or of a call's arguments.
	Text string
	// Index counts the calls of one answer from zero.
	Index int
	// CallID and Name are set on EventCall only, and are never empty there.
	CallID string
	Name   string
}

// EventKind is the kind of an Event.
type EventKind int

// The kinds of Event.
const (
	EventText EventKind = iota
	EventReasoning
	// EventCall opens a call. Its arguments follow as EventArguments with the same Index.
	EventCall
	EventArguments
)

// Answer is a whole answer. It holds exactly the events that were passed on.
// Its JSON form is stored with the job.
type Answer struct {
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Calls     []Call `json:"calls,omitempty"`
	Finish    Finish `json:"finish"`
	// StoppedBy is the stop string that ended the answer, if one did.
	StoppedBy string `json:"stoppedBy,omitempty"`
	Usage     Usage  `json:"usage,omitzero"`
}

// Finish says why an answer ended.
type Finish string

// The reasons for which an answer ends.
const (
	FinishStop      Finish = "stop"
	FinishLength    Finish = "length"
	FinishToolCalls Finish = "tool_calls"
)

// Usage counts tokens. Input includes Cached, and Output includes reasoning.
type Usage struct {
	Input  int `json:"input"`
	Cached int `json:"cached,omitempty"`
	Output int `json:"output"`
}

// Add returns the sum of two counts.
func (u Usage) Add(other Usage) Usage {
	return Usage{Input: u.Input + other.Input, Cached: u.Cached + other.Cached, Output: u.Output + other.Output}
}
