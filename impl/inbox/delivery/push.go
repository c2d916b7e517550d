package delivery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"golang.org/x/net/http/httpguts"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// These limit the pushes of one message.
const (
	maxPushes    = 5
	maxPushID    = 200
	maxPushField = 4096
)

var errPushDeleted = errors.New("the sender has deleted this push notification's configuration")

// PushRenderer writes a message and its responses as a task of one version of A2A, and names the body's type.
type PushRenderer func(
	m models.InboxMessage, responses []models.InboxResponse, version, baseURL string,
) (body []byte, contentType string, err error)

// Push is a URL at which an A2A client wants to hear what comes of its message.
type Push struct {
	ID, URL, Version string
	PushSecrets
}

// PushSecrets are what a push shows to prove that it is ours.
type PushSecrets struct {
	Token       string `json:"token"`
	Scheme      string `json:"scheme"`
	Credentials string `json:"credentials"`
}

// CheckPush refuses a push that could never be sent.
func (d *Deliverer) CheckPush(push Push) error {
	if err := d.opts.Guard.CheckURL(push.URL); err != nil {
		return problem.Invalid("The push notification's url: %s.", err)
	}
	if len(push.ID) > maxPushID {
		return problem.Invalid("The push notification's id: the limit is %d characters.", maxPushID)
	}
	for _, field := range []string{push.URL, push.Token, push.Scheme, push.Credentials} {
		if len(field) > maxPushField || !httpguts.ValidHeaderFieldValue(field) {
			return problem.Invalid(
				"A push notification's url, token and credentials are each one line of up to %d characters.", maxPushField)
		}
	}
	return nil
}

// SetPush adds a push that has passed CheckPush, or replaces the one with its id. If the message already has its outcome,
// that is pushed at once.
func (d *Deliverer) SetPush(tx *models.Tx, messageID string, push Push) error {
	m, err := messages.Get(messages.WithoutContent(tx.DB), messageID)
	if err != nil {
		return err
	}
	var others int64
	err = tx.Model(&models.InboxPush{}).Where("message_id = ? AND id <> ?", m.ID, push.ID).Count(&others).Error
	if err != nil {
		return err
	}
	if others >= maxPushes {
		return problem.Invalid("A task has up to %d push notifications. Delete one first.", maxPushes)
	}
	secrets, err := json.Marshal(push.PushSecrets)
	if err != nil {
		return err
	}
	if err := deletePush(tx, m.ID, push.ID); err != nil {
		return err
	}
	row := models.InboxPush{
		MessageID: m.ID, ID: push.ID, URL: push.URL, Version: push.Version, SealedSecrets: d.opts.Key.Seal(string(secrets)),
	}
	if err := tx.Create(&row).Error; err != nil || messages.OutcomeOf(m) == messages.Waiting {
		return err
	}
	return d.queuePush(tx, row, "")
}

// AddPush is SetPush for a message that is stored already. It refuses a blocked sender, since a push makes us post.
func (d *Deliverer) AddPush(ctx context.Context, messageID string, push Push) error {
	return d.opts.DB.Write(ctx, func(tx *models.Tx) error {
		if err := inbox.CheckNotBlocked(tx, access.Caller(ctx).ID); err != nil {
			return err
		}
		return d.SetPush(tx, messageID, push)
	})
}

// RemovePush also ends its posts that have not arrived. It does nothing if there is no such push.
func (d *Deliverer) RemovePush(ctx context.Context, messageID, id string) error {
	return d.opts.DB.Write(ctx, func(tx *models.Tx) error { return deletePush(tx, messageID, id) })
}

func deletePush(tx *models.Tx, messageID, id string) error {
	if err := cancel(deliveriesOf(tx, messageID, models.DeliveryPush).Where("push_id = ?", id)); err != nil {
		return err
	}
	return tx.Delete(&models.InboxPush{}, "message_id = ? AND id = ?", messageID, id).Error
}

// Pushes returns those of a message, by id.
func (d *Deliverer) Pushes(ctx context.Context, messageID string) ([]Push, error) {
	var rows []models.InboxPush
	if err := d.opts.DB.Read(ctx).Order("id").Find(&rows, "message_id = ?", messageID).Error; err != nil {
		return nil, err
	}
	pushes := make([]Push, len(rows))
	for i, row := range rows {
		pushes[i] = Push{ID: row.ID, URL: row.URL, Version: row.Version}
		secrets, err := d.opts.Key.Open(row.SealedSecrets)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal([]byte(secrets), &pushes[i].PushSecrets); err != nil {
			return nil, err
		}
	}
	return pushes, nil
}

// QueuePushes tells a message's sender of a change. The response is the one that made it, if one did.
func (d *Deliverer) QueuePushes(tx *models.Tx, messageID, responseID string) error {
	var rows []models.InboxPush
	if err := tx.Find(&rows, "message_id = ?", messageID).Error; err != nil {
		return err
	}
	for _, row := range rows {
		if err := d.queuePush(tx, row, responseID); err != nil {
			return err
		}
	}
	return nil
}

func (d *Deliverer) queuePush(tx *models.Tx, to models.InboxPush, responseID string) error {
	return d.queue(tx, &models.InboxDelivery{
		MessageID: to.MessageID, ResponseID: responseID, PushID: to.ID, Kind: models.DeliveryPush, Target: to.URL,
	}, 0)
}

// push carries the whole task as it is now, so that posts which arrive out of order do no harm.
func (d *Deliverer) push(ctx context.Context, row models.InboxDelivery, m models.InboxMessage) (webhook.Request, error) {
	request, err := d.toSender(ctx, row, m)
	if err != nil {
		return request, err
	}
	pushes, err := d.Pushes(ctx, m.ID)
	if err != nil {
		return request, err
	}
	at := slices.IndexFunc(pushes, func(push Push) bool { return push.ID == row.PushID && push.URL == row.Target })
	if at < 0 {
		return request, errPushDeleted
	}
	responses, err := messages.ReadAnswers(d.opts.DB.Read(ctx), m)
	if err != nil {
		return request, err
	}
	body, contentType, err := d.opts.RenderPush(m, responses, pushes[at].Version, d.opts.Links.ForSenders())
	request.Body, request.Header = body, pushes[at].header()
	request.Header.Set("Content-Type", contentType)
	return request, err
}

func (s PushSecrets) header() http.Header {
	header := http.Header{}
	if s.Token != "" { // the protocol's SDKs differ on this header's name
		header.Set("A2A-Notification-Token", s.Token)
		header.Set("X-A2A-Notification-Token", s.Token)
	}
	if s.Credentials != "" {
		header.Set("Authorization", cmp.Or(s.Scheme, "Bearer")+" "+s.Credentials)
	}
	return header
}
