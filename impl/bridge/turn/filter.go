package turn

import "strings"

// Filter stands between one model call and the caller's answer. It applies the stop strings,
// strips a fence from JSON, and holds back whatever may yet prove to break the request's rules,
// so that there is room to ask again.
type Filter struct {
	request Request
	out     *AnswerBuilder
	// written is all that the model wrote up to any stop string, less the fence and surplus calls.
	written  AnswerBuilder
	stopper  stopper
	unfencer unfencer

	// textReleased is true once text is passed on as it comes. sentText and sentCalls count what has been passed on.
	textReleased bool
	sentText     int
	sentCalls    int
}

// NewFilter filters the answer to request, which has been through ForModel, into out.
func NewFilter(request Request, out *AnswerBuilder) *Filter {
	return &Filter{request: request, out: out, stopper: stopper{stops: request.Stop}}
}

// Stopped reports whether a stop string has ended the answer.
func (f *Filter) Stopped() bool { return f.stopper.hit != "" }

// StoppedBy is that stop string.
func (f *Filter) StoppedBy() string { return f.stopper.hit }

// Add takes the model's next event.
func (f *Filter) Add(event Event) {
	switch {
	case f.Stopped(): // whatever follows a stop string is dropped
	case event.Kind == EventReasoning:
		f.out.Add(event)
	case event.Kind == EventText:
		f.addText(f.stopper.write(event.Text))
	case !f.request.SerialCalls || event.Index == 0:
		f.addText(f.stopper.flush())
		f.addToCall(event)
	}
}

func (f *Filter) addText(text string) {
	wantsJSON := f.request.Format.Kind != FormatText
	if wantsJSON {
		text = f.unfencer.write(text)
	}
	if text == "" {
		return
	}
	if f.written.text.Len() == 0 && !f.request.mustCall() {
		f.textReleased = f.textReleased || !wantsJSON || strings.ContainsAny(text[:1], "{[")
	}
	f.written.Add(Event{Kind: EventText, Text: text})
	if f.textReleased {
		f.releaseText()
	}
}

func (f *Filter) releaseText() {
	text := f.written.text.String()
	f.out.Add(Event{Kind: EventText, Text: text[f.sentText:]})
	f.textReleased, f.sentText = true, len(text)
}

// addToCall keeps the calls in order: those after one that is held are held too.
func (f *Filter) addToCall(event Event) {
	f.written.Add(event)
	if event.Kind == EventCall && event.Index == f.sentCalls && !f.request.mustCheck(event.Name) {
		f.releaseText()
		f.sentCalls++
	}
	if event.Index < f.sentCalls {
		f.out.Add(event)
	}
}

// Close ends the answer. If it keeps the rules, what was held is passed on; if not, violation says
// why. An answer that the token limit cut short has no violation, and loses only a checked call that is invalid.
func (f *Filter) Close(cutShort bool) (written Answer, violation error) {
	f.addText(f.stopper.flush())
	written = f.written.Answer(cutShort, Usage{})
	if len(written.Calls) == 0 && !cutShort {
		if violation := f.request.checkText(written.Text); violation != nil {
			return written, violation
		}
	}
	var valid []Call
	for _, call := range written.Calls[f.sentCalls:] {
		if violation := f.request.checkCall(call); violation == nil {
			valid = append(valid, call)
		} else if !cutShort {
			return written, violation
		}
	}
	f.releaseText()
	for _, call := range valid {
		f.out.AddCall(call)
	}
	return written, nil
}
