package letters

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/models"
)

// These bound the table that shows a JSON object.
const (
	maxRows  = 200
	maxDepth = 3
)

func pageOf(m models.InboxMessage) Page {
	return Page{
		Sender: withValues([]Row{
			{"Agent", m.Agent},
			{"On behalf of", m.OnBehalfOf},
			{"About", m.Subject},
			{"Priority", m.Priority},
			{"Thread", m.ThreadID},
		}),
		Body:       m.Body,
		Parameters: rowsOf(m.Parameters),
		Metadata:   rowsOf(m.Metadata),
		Routing: withValues([]Row{
			{"Action", m.Action + ", " + howChosen(m)},
			{"Routed to", m.RoutedTo},
			{"Sender's token", m.Principal},
			{"Message", m.ID},
		}),
		HowToReply: "Reply to this mail to answer. Your words go to the agent, without quotes or attachments.",
	}
}

func howChosen(m models.InboxMessage) string {
	switch m.Method {
	case models.MethodSender:
		return "named by the sender"
	case models.MethodModel:
		return "classified by a model"
	case models.MethodManual:
		return "rerouted by staff"
	default:
		return fmt.Sprintf("classified with %.0f%% confidence", 100*m.Confidence)
	}
}

// withValues puts each value on one line, and leaves out the rows that have none.
func withValues(rows []Row) (kept []Row) {
	for _, row := range rows {
		if value := mail.OneLine(row.Value); value != "" {
			kept = append(kept, Row{Name: row.Name, Value: value})
		}
	}
	return kept
}

// rowsOf gives a row to each value of a JSON object, in the sender's order, under names such as items.1.price.
func rowsOf(object string) []Row {
	rows := appendRows(nil, "", gjson.Parse(object), 1)
	if len(rows) > maxRows {
		rows = append(rows[:maxRows], Row{Name: "…", Value: "The rest is in the stored message."})
	}
	return rows
}

func appendRows(rows []Row, prefix string, parent gjson.Result, depth int) []Row {
	parent.ForEach(func(key, value gjson.Result) bool {
		name := fmt.Sprintf("%s%.100s", prefix, key.Str)
		if parent.IsArray() {
			name = fmt.Sprint(prefix, key.Int()+1)
		}
		switch {
		case value.Type == gjson.JSON && depth < maxDepth && len(value.Raw) > len("{ }"):
			rows = appendRows(rows, name+".", value, depth+1)
		case value.Type == gjson.String:
			rows = append(rows, Row{Name: name, Value: value.Str})
		default:
			rows = append(rows, Row{Name: name, Value: value.Raw})
		}
		return len(rows) <= maxRows
	})
	return rows
}
