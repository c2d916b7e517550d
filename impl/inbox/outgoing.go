package inbox

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

func (in *Inbox) sendMail(ctx context.Context, d models.InboxDelivery, m models.InboxMessage) (outcome, error) {
	if in.Post.SMTP == nil { // another node may take the next try, or this one after a restart
		result := outcome{err: errors.New("the server that took this try has no inbox.smtp")}
		result.wait, result.again = mailRetry(d.Failures+1, false)
		return result, nil
	}
	compose := in.letter
	if d.Kind == models.DeliveryNotice {
		compose = in.refusalNotice
	}
	letter, err := compose(ctx, d, m)
	if err != nil {
		return outcome{}, err
	}
	result := outcome{err: in.Post.SMTP.Send(ctx, letter)}
	result.wait, result.again = mailRetry(d.Failures+1, errors.Is(result.err, mail.ErrRefused))
	return result, nil
}

// mailRetry gives the pause after a failed try: at most a minute for the first ten minutes, five minutes for
// three hours, then half an hour for three days. From the third try on, a refusal is believed.
func mailRetry(try int, refused bool) (wait time.Duration, again bool) {
	switch {
	case refused && try >= 3 || try >= 200:
		return 0, false
	case try <= 15:
		return min(time.Second<<try, time.Minute), true
	case try <= 50:
		return 5 * time.Minute, true
	default:
		return 30 * time.Minute, true
	}
}

func (in *Inbox) sendCallback(ctx context.Context, d models.InboxDelivery, m models.InboxMessage) (outcome, error) {
	keys, err := in.Tokens.CallbackKeys(ctx, m.TokenID)
	switch {
	case errors.Is(err, access.ErrRevoked):
		return outcome{err: errors.New("the sender's token has been revoked")}, nil
	case errors.Is(err, secret.ErrWrongKey):
		return outcome{err: err}, nil
	case err != nil:
		return outcome{}, err
	}
	r, err := byID[models.InboxResponse](in.DB.Read(ctx), "response", d.ResponseID)
	if err != nil {
		return outcome{}, err
	}
	by, err := in.publicAuthor(ctx, r)
	if err != nil {
		return outcome{}, err
	}
	body, err := json.Marshal(api.InboxCallback{
		MessageID: m.ID, ResponseID: r.ID, Body: orNull(r.Body), StructuredData: RawJSON(r.StructuredData),
		RespondedBy: by, RespondedAt: r.CreatedAt,
	})
	if err != nil {
		return outcome{}, err
	}
	posted := in.callbacks.Post(ctx, webhook.Request{
		URL: d.Target, ID: r.ID, Body: body, Secret: keys.WebhookSecret, Token: keys.Token,
	})
	result := outcome{err: posted.Err, httpStatus: posted.Status}
	result.wait, result.again = posted.Next(d.Failures + 1)
	return result, nil
}

// publicAuthor keeps from the sender the address of whoever replied by mail, who never chose to give it.
func (in *Inbox) publicAuthor(ctx context.Context, r models.InboxResponse) (string, error) {
	var mails int64
	err := in.DB.Read(ctx).Model(&models.InboxReply{}).Where("message_id = ? AND response_id = ?", r.MessageID, r.ID).
		Count(&mails).Error
	if mails > 0 {
		return "email", err
	}
	return r.RespondedBy, err
}
