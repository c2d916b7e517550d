package letters

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/models"
)

// These bound the table that shows a JSON object.
const (
	maxRows  = 200
	maxDepth = 3
)

// These bound what a mail repeats of its conversation.
const (
	maxEarlierMessages = 10
	maxEarlierLength   = 5000
)

// pageOf reads a message's files and its conversation.
func (c Composer) pageOf(ctx context.Context, m *models.InboxMessage) (Page, error) {
	db := c.DB.Read(ctx)
	if err := messages.ReadFiles(db, m, nil); err != nil {
		return Page{}, err
	}
	earlier, err := messages.EarlierTurns(db, *m, maxEarlierMessages)
	if err != nil {
		return Page{}, err
	}
	page := Page{
		Sender: withValues([]Row{
			{"Agent", m.Agent},
			{"On behalf of", m.OnBehalfOf},
			{"About", m.Subject},
			{"Priority", m.Priority},
			{"Thread", m.ThreadID},
			{"Files", attachments.Names(m.Attachments)},
		}),
		Body:       m.Body,
		Parameters: rowsOf(m.Parameters),
		Metadata:   rowsOf(m.Metadata),
		Routing: withValues([]Row{
			{"Action", m.Action + ", " + howChosen(*m)},
			{"Routed to", m.RoutedTo},
			{"Assigned to", m.Assignee},
			{"Answer by", timeText(m.DueAt)},
			{"Sender's token", m.Principal},
			{"Message", m.ID},
			{"Open in the console", c.Links.Console(m.ID)},
		}),
		HowToReply: "Reply to this mail to answer. Your words and attachments go to the agent, without quotes.",
	}
	for _, turn := range slices.Backward(earlier) {
		page.Earlier = append(page.Earlier, passageOf(turn))
	}
	return page, nil
}

func passageOf(turn messages.Turn) Row {
	name := "Message from " + turn.Author
	if turn.Kind == api.InboxTurnKindResponse {
		name = "Answer from " + turn.Author
	}
	lines := []string{turn.Subject, inbox.Shorten(turn.Body, maxEarlierLength)}
	if turn.Data != inbox.EmptyObject {
		lines = append(lines, inbox.Shorten(turn.Data, maxEarlierLength))
	}
	if len(turn.Attachments) > 0 {
		lines = append(lines, "Files: "+attachments.Names(turn.Attachments))
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return Row{Name: name + ", " + inbox.TimeText(turn.At), Value: strings.Join(lines, "\n")}
}

// timeText is empty for no time.
func timeText(at *time.Time) string {
	if at == nil {
		return ""
	}
	return inbox.TimeText(*at)
}

func howChosen(m models.InboxMessage) string {
	switch m.Method {
	case models.MethodSender:
		return "named by the sender"
	case models.MethodModel:
		return "classified by a model"
	case models.MethodManual:
		return "rerouted by staff"
	case models.MethodThread:
		return "kept from earlier in the conversation"
	case models.MethodHook:
		return "set by its webhook"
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
