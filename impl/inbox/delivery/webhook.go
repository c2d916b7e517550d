package delivery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// WebhookSecret returns what signs the posts of an action to a URL. It is empty for no URL.
func (d *Deliverer) WebhookSecret(action, url string) string {
	if url == "" {
		return ""
	}
	return webhook.SecretOf(d.opts.Key.Derive("action webhook " + action + " " + url))
}

// QueueWebhook posts a message to its action's URL, if that has one.
func (d *Deliverer) QueueWebhook(tx *models.Tx, messageID, url string) error {
	if url == "" {
		return nil
	}
	return d.queue(tx, &models.InboxDelivery{MessageID: messageID, Kind: models.DeliveryWebhook, Target: url}, 0)
}

// CancelWebhooks ends the posts of a message that have not arrived, since it has left their action.
func CancelWebhooks(tx *models.Tx, messageID string) error {
	return cancel(deliveriesOf(tx, messageID, models.DeliveryWebhook))
}

var errNoWebhook = errors.New("the message's action no longer has a webhook_url")

// followWebhook points a post at the URL that its action has now. The old one may have been given up because it was wrong, or
// because its secret had leaked.
func (d *Deliverer) followWebhook(ctx context.Context, row *models.InboxDelivery, action string) error {
	url, err := catalog.WebhookURL(d.opts.DB.Read(ctx), action)
	switch {
	case err != nil || url == row.Target:
		return err
	case url == "":
		return errNoWebhook
	}
	row.Target = url
	return d.opts.DB.Write(ctx, func(tx *models.Tx) error {
		return tx.Model(&models.InboxDelivery{}).Where("id = ? AND task_id = ?", row.ID, row.TaskID).Update("target", url).Error
	})
}

func (d *Deliverer) messagePost(
	ctx context.Context, row models.InboxDelivery, _ models.InboxMessage,
) (webhook.Request, error) {
	db := d.opts.DB.Read(ctx)
	m, err := messages.Get(db, row.MessageID)
	if err != nil {
		return webhook.Request{}, err
	}
	if err := messages.ReadFiles(db, &m, nil); err != nil {
		return webhook.Request{}, err
	}
	request := webhook.Request{URL: row.Target, ID: row.ID, Secret: d.WebhookSecret(m.Action, row.Target)}
	link, server := d.opts.Links.Console(m.ID), d.opts.Links.ForStaff()
	if webhook.IsSlack(row.Target) {
		request.Body, err = webhook.SlackBody(fmt.Sprintf("A message for %s from %.100s\n%s\n%s",
			m.Action, mail.OneLine(m.Agent), inbox.ExcerptOf(m), link))
		return request, err
	}
	request.Body, err = json.Marshal(api.InboxMessagePost{
		Type: api.InboxMessagePostTypeMessageReceived, ID: m.ID, Action: m.Action, Sender: m.Principal,
		From:    api.InboxFrom{Agent: m.Agent, OnBehalfOf: m.OnBehalfOf},
		Subject: m.Subject, Body: m.Body, Parameters: inbox.RawJSON(m.Parameters), Metadata: inbox.RawJSON(m.Metadata),
		Priority: api.InboxPriority(m.Priority), ThreadID: m.ThreadID, Follows: m.Follows, ReceivedAt: m.ReceivedAt,
		Attachments: attachments.Views(m.Attachments, server),
		RespondURL:  server + "/.agent/inbox/" + m.ID + "/respond", Link: link,
	})
	return request, err
}
