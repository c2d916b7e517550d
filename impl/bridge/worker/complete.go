package worker

import (
	"context"
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// Complete answers one inference call. It adds what workers do not handle themselves: the text of PDFs, stop strings,
// the tool choice, and the checks of JSON and of strict arguments. An answer that fails a check is asked for once more,
// unless some of it has been streamed.
//
// When there is an error, the answer holds only the usage so far.
func Complete(ctx context.Context, w Inferrer, call Inference) (turn.Answer, error) {
	call.Request = call.Request.ForModel()
	if slices.Contains(w.Ignores(), turn.OptionPDF) {
		messages, err := pdfsAsText(ctx, call.Request.Messages)
		if err != nil {
			return turn.Answer{}, err
		}
		call.Request.Messages = messages
	}
	out := &turn.AnswerBuilder{Emit: call.Emit}
	var usage turn.Usage
	for repairing := false; ; repairing = true {
		current := modelCall{filter: turn.NewFilter(call.Request, out), repairing: repairing}
		err := current.run(ctx, w, call)
		usage = usage.Add(current.usage)
		if err != nil {
			return turn.Answer{Usage: usage}, err
		}
		if current.violation == nil {
			answer := out.Answer(current.written.Finish == turn.FinishLength, usage)
			answer.StoppedBy = current.filter.StoppedBy()
			return answer, nil
		}
		partlyStreamed := call.Emit != nil && out.Begun()
		if repairing || partlyStreamed {
			return turn.Answer{Usage: usage}, invalidOutput(current.violation)
		}
		if call.Emit == nil {
			out = &turn.AnswerBuilder{}
		}
		call.Request = call.Request.Repair(current.written, current.violation)
	}
}

// modelCall is one of the at most two calls to the model that a completion takes.
type modelCall struct {
	filter    *turn.Filter
	repairing bool

	checked bool
	// written is what the model wrote, and violation says which of the request's rules that breaks.
	written   turn.Answer
	violation error
	usage     turn.Usage
}

func (m *modelCall) run(ctx context.Context, w Inferrer, call Inference) error {
	untilStop, stop := context.WithCancel(ctx)
	defer stop()
	begun := false
	call.Emit = func(event turn.Event) {
		begun = true
		m.filter.Add(event)
		if m.filter.Stopped() {
			stop()
		}
	}
	call.CanPark = func(raw turn.Answer) bool {
		m.check(raw)
		return m.violation == nil && !m.repairing && !m.filter.Stopped() && len(m.written.Calls) == len(raw.Calls)
	}
	raw, err := w.Infer(untilStop, call)
	// A provider has limits on attachments that we cannot know, and it does not say which one it has refused.
	if refusesAttachment(err) && !begun {
		if lighter := withoutOlderAttachments(call.Request.Messages); lighter != nil {
			call.Request.Messages = lighter
			raw, err = w.Infer(untilStop, call)
		}
	}
	m.usage = raw.Usage
	endedByStopString := m.filter.Stopped() && ctx.Err() == nil
	if err != nil && !endedByStopString {
		return err
	}
	m.check(raw)
	return nil
}

// check closes the filter the first time that it is called.
func (m *modelCall) check(raw turn.Answer) {
	if !m.checked {
		m.checked = true
		m.written, m.violation = m.filter.Close(raw.Finish == turn.FinishLength && !m.filter.Stopped())
	}
}

func invalidOutput(violation error) *turn.Failure {
	return &turn.Failure{
		Code: turn.FailInvalidOutput,
		Message: fmt.Sprintf("The model's answer was not what the request demands: %v. "+
			"Try again, simplify the schema, or use a stronger model.", violation),
	}
}
