package delivery

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// QueueCallback posts a response to its message's callback URL, if it has one.
func (d *Deliverer) QueueCallback(tx *models.Tx, m models.InboxMessage, responseID string) error {
	if m.CallbackURL == "" {
		return nil
	}
	return d.queue(tx, &models.InboxDelivery{
		MessageID: m.ID, ResponseID: responseID, Kind: models.DeliveryCallback, Target: m.CallbackURL,
	}, 0)
}

func (d *Deliverer) runCallbackTask(ctx context.Context, row models.InboxDelivery) error {
	m, err := messages.Get(messages.WithoutContent(d.opts.DB.Read(ctx)), row.MessageID)
	if err != nil {
		return err
	}
	release, acquired := d.limiter.Acquire(m.Principal, row.Target)
	if !acquired {
		// The longer the endpoint has been busy, the less often it is worth another look.
		overdue := max(0, -d.opts.Clock.Until(*row.NextTryAt))
		return river.JobSnooze(min(overdue/4, 30*time.Second) + 100*time.Millisecond)
	}
	defer release()
	result, err := d.post(ctx, row, m)
	if err != nil {
		return err
	}
	return d.record(ctx, row, result)
}

// post makes one try. An error is the database's.
func (d *Deliverer) post(ctx context.Context, row models.InboxDelivery, m models.InboxMessage) (tryResult, error) {
	result := tryResult{started: time.Now()}
	keys, err := d.opts.Tokens.CallbackKeys(ctx, m.TokenID)
	switch {
	case errors.Is(err, access.ErrRevoked):
		result.err = errors.New("the sender's token has been revoked")
		return result, nil
	case errors.Is(err, secret.ErrWrongKey):
		result.err = err
		return result, nil
	case err != nil:
		return result, err
	}
	body, err := d.callbackBody(ctx, row.ResponseID)
	if err != nil {
		return result, err
	}
	posted := d.callbacks.Post(ctx, webhook.Request{
		URL: row.Target, ID: row.ResponseID, Body: body, Secret: keys.WebhookSecret, Token: keys.Token,
	})
	result.err, result.httpStatus = posted.Err, posted.Status
	result.retryIn, result.retry = posted.Next(row.Failures + 1)
	return result, nil
}

func (d *Deliverer) callbackBody(ctx context.Context, responseID string) ([]byte, error) {
	db := d.opts.DB.Read(ctx)
	response, err := inbox.ByID[models.InboxResponse](db, "response", responseID)
	if err != nil {
		return nil, err
	}
	var mails int64
	err = db.Model(&models.InboxReply{}).Where("message_id = ? AND response_id = ?", response.MessageID, response.ID).
		Count(&mails).Error
	if err != nil {
		return nil, err
	}
	if mails > 0 { // whoever replied by mail never chose to give the sender their address
		response.RespondedBy = "email"
	}
	return json.Marshal(api.InboxCallback{
		MessageID:      response.MessageID,
		ResponseID:     response.ID,
		Body:           inbox.OrNull(response.Body),
		StructuredData: inbox.RawJSON(response.StructuredData),
		RespondedBy:    response.RespondedBy,
		RespondedAt:    response.CreatedAt,
	})
}
