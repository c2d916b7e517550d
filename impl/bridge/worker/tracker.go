package worker

import (
	"fmt"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// Tracker passes on what an agent does, adds up its usage, and stops it at the request's limits.
type Tracker struct {
	request AgentRequest
	answer  turn.Answer

	turns, written int
	// midMessage is true from a message's first delta until Say.
	midMessage bool
	subagents  map[string]Subagent
	denied     map[string]bool
}

// NewTracker starts to follow one turn.
func NewTracker(request AgentRequest) *Tracker {
	return &Tracker{
		request: request, answer: turn.Answer{Finish: turn.FinishStop},
		subagents: map[string]Subagent{}, denied: map[string]bool{},
	}
}

// Answer has the agent's latest message and its usage so far.
func (t *Tracker) Answer() turn.Answer { return t.answer }

// Report passes on an activity that needs no counting.
func (t *Tracker) Report(activity Activity) {
	if t.request.Report != nil {
		t.request.Report(activity)
	}
}

// Spend adds the usage of a model call.
func (t *Tracker) Spend(usage turn.Usage) { t.answer.Usage = t.answer.Usage.Add(usage) }

// Write passes on the next piece of a message. A blank line separates it from the message before.
func (t *Tracker) Write(text string) error {
	if text == "" {
		return nil
	}
	separate := !t.midMessage && t.written > 0
	t.midMessage = true
	t.written += len(text)
	if limit := t.request.Limits.OutputBytes; limit > 0 && t.written > limit {
		return overLimit(turn.FailOutputLimit, limit, "bytes of output")
	}
	if separate {
		text = "\n\n" + text
	}
	if t.request.Emit != nil {
		t.request.Emit(turn.Event{Kind: turn.EventText, Text: text})
	}
	return nil
}

// Say ends a message. If it came with no deltas, it is written now.
func (t *Tracker) Say(text string) error {
	if !t.midMessage {
		if err := t.Write(text); err != nil {
			return err
		}
	}
	t.midMessage = false
	if text != "" {
		t.answer.Text = text
		t.Report(Said{Text: text})
	}
	return nil
}

// Turn counts a model call of the main agent.
func (t *Tracker) Turn() error {
	t.turns++
	if limit := t.request.Limits.Turns; limit > 0 && t.turns > limit {
		return t.OutOfTurns()
	}
	return nil
}

// OutOfTurns is the failure for an agent that has used all its turns.
func (t *Tracker) OutOfTurns() error {
	return overLimit(turn.FailTurnLimit, t.request.Limits.Turns, "turns")
}

// Subagent reports a change of state. An empty description is taken from the earlier report.
func (t *Tracker) Subagent(subagent Subagent) error {
	before := t.subagents[subagent.ID]
	if subagent.Description == "" {
		subagent.Description = before.Description
	}
	t.subagents[subagent.ID] = subagent
	if subagent.Status != before.Status {
		t.Report(subagent)
	}
	if limit := t.request.Limits.Subagents; limit > 0 && len(t.subagents) > limit {
		return overLimit(turn.FailSubagentLimit, limit, "subagents")
	}
	return nil
}

// Deny records a refused request, once however often the CLI mentions it.
func (t *Tracker) Deny(denial Denial) {
	if denial.ToolID != "" && t.denied[denial.ToolID] {
		return
	}
	t.denied[denial.ToolID] = true
	t.Report(denial)
}

func overLimit(code turn.FailureCode, limit int, unit string) error {
	return &turn.Failure{
		Code: code,
		Message: fmt.Sprintf("The agent was stopped at its limit of %d %s. Raise the limit, or give it a smaller request.",
			limit, unit),
	}
}
