package letters

import (
	"context"
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/models"
)

// maxWarnedAnswers is how many of a message's answers a warning shows.
const maxWarnedAnswers = 5

// notice is a mail about a message that cannot be answered, since it carries no token.
func (c Composer) notice(d models.InboxDelivery, m models.InboxMessage, title, text string) mail.Letter {
	return mail.Letter{
		From:    c.Mailbox.From,
		To:      d.Target,
		ID:      d.ID + "@" + mail.Domain(c.Mailbox.From.Address),
		Date:    d.CreatedAt,
		Subject: title + ": " + subjectOf(m),
		Text:    text,
	}
}

// refusal tells a reply's author why it, or some of its files, did not count.
func (c Composer) refusal(ctx context.Context, d models.InboxDelivery, m models.InboxMessage) (mail.Letter, error) {
	reply, err := inbox.ByID[models.InboxReply](c.DB.Read(ctx), "reply", d.ReplyID)
	if err != nil {
		return mail.Letter{}, err
	}
	if reply.Status == models.ReplyAccepted && reply.Detail != "" {
		return c.notice(d, m, "A file in your reply was not passed on",
			fmt.Sprintf("Your reply to %s was passed on to its sender, but not all of its files.\n\n%s\n", m.ID,
				reply.Detail)), nil
	}
	return c.notice(d, m, "Your reply was not passed on", fmt.Sprintf(
		"Your reply to %s was not passed on to its sender.\n\n%s\n\nIt has been kept as %s.\n",
		m.ID, reply.Detail, reply.ID)), nil
}

// warning shows the authors of two answers what the sender has been told.
func (c Composer) warning(ctx context.Context, d models.InboxDelivery, m models.InboxMessage) (mail.Letter, error) {
	answers, err := messages.LatestAnswers(c.DB.Read(ctx), m, maxWarnedAnswers)
	if err != nil {
		return mail.Letter{}, err
	}
	var rows []Row
	for _, answer := range slices.Backward(answers) {
		rows = append(rows, passageOf(messages.Turn{
			Kind: api.InboxTurnKindResponse, Author: answer.Author, Body: answer.Body, Data: answer.StructuredData,
			At: answer.CreatedAt,
		}))
	}
	return c.notice(d, m, "Answered twice", "More than one person has answered this message, and its sender has been "+
		"given every answer. If they differ, agree on one and send it.\n"+
		passages(rows)+"\n"+c.Links.Console(m.ID)+"\n"), nil
}

func (c Composer) cancellation(d models.InboxDelivery, m models.InboxMessage) mail.Letter {
	return c.notice(d, m, "Canceled",
		fmt.Sprintf("The sender has canceled %s. It needs no answer.\n\n%s\n", m.ID, c.Links.Console(m.ID)))
}
