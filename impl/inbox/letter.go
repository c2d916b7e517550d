package inbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/models"
)

// Letter returns the mail that a message is sent as.
func (in *Inbox) Letter(ctx context.Context, id string) (mail.Letter, error) {
	m, err := Message(in.DB.Read(ctx), id)
	if err != nil {
		return mail.Letter{}, err
	}
	return in.letter(ctx, models.InboxDelivery{Target: m.RoutedTo}, m)
}

func (in *Inbox) letter(ctx context.Context, d models.InboxDelivery, m models.InboxMessage) (l mail.Letter, err error) {
	page := pageOf(m)
	l = mail.Letter{
		From: in.Post.From, To: d.Target, ReplyTo: in.replyTo(m.ID), ID: in.mailID(m.ID, d.ID),
		Subject: subjectOf(m), Text: page.Text(), Date: m.ReceivedAt, Priority: m.Priority,
	}
	l.From.Name = cmp.Or(l.From.Name, fmt.Sprintf("%.40s via Switchboard", strings.ReplaceAll(m.Agent, "=?", "= ?")))
	if l.References, err = in.earlierMail(ctx, m); err != nil {
		return l, err
	}
	if len(l.References) > 0 {
		l.InReplyTo = l.References[len(l.References)-1]
	}
	// Some services replace the Message-ID. A reply then still has ours among its References, and is kept with its message.
	l.References = append(l.References, l.ID)
	l.HTML, err = page.HTML()
	return l, err
}

// earlierMail returns the ids of the latest mails in a message's thread, oldest first.
func (in *Inbox) earlierMail(ctx context.Context, m models.InboxMessage) (ids []string, err error) {
	if m.ThreadID == "" {
		return nil, nil
	}
	db := in.DB.Read(ctx)
	earlier := Thread(db, m).Select("id").Where("seq < ?", m.Seq).Order("seq DESC").Limit(10)
	var mails []models.InboxDelivery
	err = db.Where("message_id IN (?)", earlier).Order("seq").Find(&mails).Error
	for _, d := range mails {
		if d.Kind == models.DeliveryMail && strings.EqualFold(d.Target, m.RoutedTo) {
			ids = append(ids, in.mailID(d.MessageID, d.ID))
		}
	}
	return ids, err
}

func subjectOf(m models.InboxMessage) string {
	subject := "[" + m.Action + "] " + cmp.Or(m.Subject, "Message from "+m.Agent)
	if m.Priority == "urgent" {
		return "[URGENT] " + subject
	}
	return subject
}

func pageOf(m models.InboxMessage) mail.Page {
	chosen := map[string]string{
		models.MethodSender:  "named by the sender",
		models.MethodBuiltIn: fmt.Sprintf("classified with %.0f%% confidence", 100*m.Confidence),
		models.MethodModel:   "classified by a model",
		models.MethodManual:  "rerouted by staff",
	}[m.Method]
	return mail.Page{
		Sender: rows("Agent", m.Agent, "On behalf of", m.OnBehalfOf, "About", m.Subject, "Priority", m.Priority,
			"Thread", m.ThreadID),
		Body:       m.Body,
		Parameters: tableOf(m.Parameters),
		Metadata:   tableOf(m.Metadata),
		Routing: rows("Action", m.Action+", "+chosen, "Routed to", m.RoutedTo, "Sender's token", m.Principal,
			"Message", m.ID),
		HowToReply: "Reply to this mail to answer. Your words go to the agent, without quotes or attachments.",
	}
}

// rows takes names and values in turn, and leaves out those with no value.
func rows(pairs ...string) (table []mail.Row) {
	for pair := range slices.Chunk(pairs, 2) {
		if value := mail.OneLine(pair[1]); value != "" {
			table = append(table, mail.Row{Name: pair[0], Value: value})
		}
	}
	return table
}

// tableOf gives a row to each value of a JSON object, in the sender's order, under names such as items.1.price.
func tableOf(object string) (table []mail.Row) {
	const maxRows, maxDepth = 200, 3
	var add func(prefix string, parent gjson.Result, depth int)
	add = func(prefix string, parent gjson.Result, depth int) {
		parent.ForEach(func(key, value gjson.Result) bool {
			name := fmt.Sprintf("%s%.100s", prefix, key.Str)
			if parent.IsArray() {
				name = fmt.Sprint(prefix, key.Int()+1)
			}
			switch {
			case value.Type == gjson.JSON && depth < maxDepth && len(value.Raw) > len("{ }"):
				add(name+".", value, depth+1)
			case value.Type == gjson.String:
				table = append(table, mail.Row{Name: name, Value: value.Str})
			default:
				table = append(table, mail.Row{Name: name, Value: value.Raw})
			}
			return len(table) <= maxRows
		})
	}
	add("", gjson.Parse(object), 1)
	if len(table) > maxRows {
		table = append(table[:maxRows], mail.Row{Name: "…", Value: "The rest is in the stored message."})
	}
	return table
}

// refusalNotice tells a reply's author why it did not count. It carries no token.
func (in *Inbox) refusalNotice(ctx context.Context, d models.InboxDelivery, m models.InboxMessage) (mail.Letter, error) {
	reply, err := byID[models.InboxReply](in.DB.Read(ctx), "reply", d.ReplyID)
	return mail.Letter{
		From: in.Post.From, To: d.Target, ID: d.ID + "@" + mail.Domain(in.Post.From.Address), Date: d.CreatedAt,
		Subject: "Your reply was not passed on: " + subjectOf(m),
		Text: "Your reply to " + m.ID + " was not passed on to its sender.\n\n" + reply.Detail +
			"\n\nIt has been kept as " + reply.ID + ".\n",
	}, err
}
