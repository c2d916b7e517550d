package turn

import "strings"

// Filter stands between one model call and the caller's answer. It applies the stop strings,
// strips a fence from JSON, and holds back whatever may yet prove to break the request's rules,
// so that there is room to ask again.
type Filter struct {
	request Request
	out     *AnswerBuilder
	// seen is all that the model wrote up to any stop string, less the fence and surplus calls.
	seen     AnswerBuilder
	stopper  stopper
	unfencer unfencer

	textFlows bool
	sentText  int
	sentCalls int
}

// NewFilter filters the answer to request, which has been through Offer, into out.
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
	case f.Stopped():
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
	if f.seen.text.Len() == 0 && !f.request.mustCall() {
		f.textFlows = f.textFlows || !wantsJSON || strings.ContainsAny(text[:1], "{[")
	}
	f.seen.Add(Event{Kind: EventText, Text: text})
	if f.textFlows {
		f.releaseText()
	}
}

func (f *Filter) releaseText() {
	text := f.seen.text.String()
	f.out.Add(Event{Kind: EventText, Text: text[f.sentText:]})
	f.textFlows, f.sentText = true, len(text)
}

// addToCall keeps the calls in order: those after one that is held are held too.
func (f *Filter) addToCall(event Event) {
	f.seen.Add(event)
	if event.Kind == EventCall && event.Index == f.sentCalls && !f.request.guards(event.Name) {
		f.releaseText()
		f.sentCalls++
	}
	if event.Index < f.sentCalls {
		f.out.Add(event)
	}
}

// Close ends the answer. If it keeps the rules, what was held is passed on; if not, fault says
// why. An answer that the token limit cut short has no fault, and loses only a broken guarded call.
func (f *Filter) Close(cutShort bool) (seen Answer, fault error) {
	f.addText(f.stopper.flush())
	seen = f.seen.Answer(cutShort, Usage{})
	if len(seen.Calls) == 0 && !cutShort {
		if fault = f.request.checkText(seen.Text); fault != nil {
			return seen, fault
		}
	}
	var sound []Call
	for _, call := range seen.Calls[f.sentCalls:] {
		if fault = f.request.checkCall(call); fault == nil {
			sound = append(sound, call)
		} else if !cutShort {
			return seen, fault
		}
	}
	f.releaseText()
	for _, call := range sound {
		f.out.AddCall(call)
	}
	return seen, nil
}
