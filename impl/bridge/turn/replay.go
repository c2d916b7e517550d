package turn

// Events gives the events of an answer that was not streamed when it was written.
func (r Answer) Events() (events []Event) {
	if r.Reasoning != "" {
		events = append(events, Event{Kind: EventReasoning, Text: r.Reasoning})
	}
	if r.Text != "" {
		events = append(events, Event{Kind: EventText, Text: r.Text})
	}
	for i, call := range r.Calls {
		events = append(events,
			Event{Kind: EventCall, Index: i, CallID: call.ID, Name: call.Name},
			Event{Kind: EventArguments, Index: i, Text: call.Arguments})
	}
	return events
}
