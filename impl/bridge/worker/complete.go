package worker

import (
	"context"
	"fmt"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// Complete answers one inference call, adding to the worker what no CLI does by itself: stop
// strings, the tool choice, and the checks of JSON and of strict arguments. An answer that
// fails a check is asked for once more, unless some of it has been streamed.
//
// Beside an error, the result holds only the usage so far.
func Complete(ctx context.Context, w Inferrer, call Inference) (turn.Answer, error) {
	call.Request = call.Request.Offer()
	out := &turn.AnswerBuilder{Emit: call.Emit}
	var usage turn.Usage
	for repairing := false; ; repairing = true {
		try := attempt{filter: turn.NewFilter(call.Request, out), repairing: repairing}
		err := try.run(ctx, w, call)
		usage = usage.Add(try.usage)
		switch {
		case err != nil:
			return turn.Answer{Usage: usage}, err
		case try.fault == nil:
			result := out.Answer(try.seen.Finish == turn.FinishLength, usage)
			result.StoppedBy = try.filter.StoppedBy()
			return result, nil
		case repairing || call.Emit != nil && out.Begun():
			return turn.Answer{Usage: usage}, invalidOutput(try.fault)
		case call.Emit == nil:
			out = &turn.AnswerBuilder{}
		}
		call.Request = call.Request.Repair(try.seen, try.fault)
	}
}

// attempt is one model call of a completion.
type attempt struct {
	filter    *turn.Filter
	repairing bool

	closed bool
	seen   turn.Answer
	fault  error
	usage  turn.Usage
}

func (a *attempt) run(ctx context.Context, w Inferrer, call Inference) error {
	work, cut := context.WithCancel(ctx)
	defer cut()
	call.Emit = func(event turn.Event) {
		if a.filter.Add(event); a.filter.Stopped() {
			cut()
		}
	}
	call.CanPark = func(raw turn.Answer) bool {
		a.close(raw)
		return a.fault == nil && !a.repairing && !a.filter.Stopped() && len(a.seen.Calls) == len(raw.Calls)
	}
	raw, err := w.Infer(work, call)
	a.usage = raw.Usage
	if err != nil && (ctx.Err() != nil || !a.filter.Stopped()) {
		return err
	}
	a.close(raw)
	return nil
}

func (a *attempt) close(raw turn.Answer) {
	if !a.closed {
		a.closed = true
		a.seen, a.fault = a.filter.Close(raw.Finish == turn.FinishLength && !a.filter.Stopped())
	}
}

func invalidOutput(fault error) *turn.Failure {
	return &turn.Failure{
		Code: turn.FailInvalidOutput,
		Message: fmt.Sprintf("The model's answer was not what the request demands: %v. "+
			"Try again, simplify the schema, or use a stronger model.", fault),
	}
}
