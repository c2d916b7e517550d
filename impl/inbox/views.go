package inbox

import (
	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/models"
)

func pollView(p Polled) api.InboxPoll {
	m := p.Message
	view := api.InboxPoll{
		ID: m.ID, Status: api.InboxStatus(m.Status), ReceivedAt: m.ReceivedAt, Responses: Views(p.Later, answerView),
	}
	if m.Status != models.MessageClassifying {
		view.Action, view.AutoReply, view.RoutedTo = &m.Action, orNull(m.AutoReply), orNull(m.RoutedTo)
	}
	if len(p.Responses) > 0 {
		view.Response = new(answerView(p.Responses[len(p.Responses)-1]))
	}
	return view
}

func answerView(r models.InboxResponse) api.InboxAnswer {
	return api.InboxAnswer{
		ID: r.ID, Body: orNull(r.Body), StructuredData: RawJSON(r.StructuredData), RespondedAt: r.CreatedAt,
	}
}

// ResponseView is a response as responders and staff see it.
func ResponseView(r models.InboxResponse) api.InboxResponseRecord {
	return api.InboxResponseRecord{
		ID:             r.ID,
		MessageID:      r.MessageID,
		Status:         api.InboxResponseStatus(r.Status),
		Body:           orNull(r.Body),
		StructuredData: RawJSON(r.StructuredData),
		RespondedBy:    r.RespondedBy,
		CreatedAt:      r.CreatedAt,
		UpdatedAt:      r.UpdatedAt,
	}
}

// Views maps rows to a list that is never null.
func Views[Row, View any](rows []Row, view func(Row) View) []View {
	views := make([]View, len(rows))
	for i, row := range rows {
		views[i] = view(row)
	}
	return views
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
