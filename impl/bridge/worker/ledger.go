package worker

import (
	"fmt"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// Ledger passes on what an agent does, sums it into an Outcome, and holds it to the task's limits.
type Ledger struct {
	task    Task
	outcome Outcome

	turns, written int
	// midMessage is true from a message's first delta until Say.
	midMessage bool
	subagents  map[string]Subagent
	denied     map[string]bool
}

// NewLedger starts the account of one task.
func NewLedger(task Task) *Ledger {
	return &Ledger{task: task, subagents: map[string]Subagent{}, denied: map[string]bool{}}
}

// Outcome is what has been summed so far.
func (l *Ledger) Outcome() Outcome { return l.outcome }

// Report passes on an activity that needs no counting.
func (l *Ledger) Report(activity Activity) {
	if l.task.Report != nil {
		l.task.Report(activity)
	}
}

// Spend adds the usage of a model call.
func (l *Ledger) Spend(usage turn.Usage) { l.outcome.Usage = l.outcome.Usage.Add(usage) }

// Write passes on the next piece of a message. A blank line parts it from the message before.
func (l *Ledger) Write(text string) error {
	if text == "" {
		return nil
	}
	separate := !l.midMessage && l.written > 0
	l.midMessage = true
	l.written += len(text)
	if limit := l.task.Limits.OutputBytes; limit > 0 && l.written > limit {
		return overLimit(turn.FailOutputLimit, limit, "bytes of output")
	}
	if separate {
		text = "\n\n" + text
	}
	if l.task.Emit != nil {
		l.task.Emit(turn.Event{Kind: turn.EventText, Text: text})
	}
	return nil
}

// Say ends a message. If it came with no deltas, it is written now.
func (l *Ledger) Say(text string) error {
	if !l.midMessage {
		if err := l.Write(text); err != nil {
			return err
		}
	}
	l.midMessage = false
	if text != "" {
		l.outcome.Text = text
		l.Report(Said{Text: text})
	}
	return nil
}

// Turn counts a model call of the main agent.
func (l *Ledger) Turn() error {
	l.turns++
	if limit := l.task.Limits.Turns; limit > 0 && l.turns > limit {
		return l.OutOfTurns()
	}
	return nil
}

// OutOfTurns is the failure for a task that has used all its turns.
func (l *Ledger) OutOfTurns() error {
	return overLimit(turn.FailTurnLimit, l.task.Limits.Turns, "turns")
}

// Subagent reports a change of state. An empty description is taken from the earlier report.
func (l *Ledger) Subagent(subagent Subagent) error {
	before := l.subagents[subagent.ID]
	if subagent.Description == "" {
		subagent.Description = before.Description
	}
	if l.subagents[subagent.ID] = subagent; subagent.Status != before.Status {
		l.Report(subagent)
	}
	if limit := l.task.Limits.Subagents; limit > 0 && len(l.subagents) > limit {
		return overLimit(turn.FailSubagentLimit, limit, "subagents")
	}
	return nil
}

// Deny records a refused request, once however often the CLI mentions it.
func (l *Ledger) Deny(denial Denial) {
	if denial.ToolID != "" && l.denied[denial.ToolID] {
		return
	}
	l.denied[denial.ToolID] = true
	l.Report(denial)
}

func overLimit(code turn.FailureCode, limit int, unit string) error {
	return &turn.Failure{
		Code: code,
		Message: fmt.Sprintf("The agent was stopped at its limit of %d %s. Raise the limit, or give it a smaller task.",
			limit, unit),
	}
}
