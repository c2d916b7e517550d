package delivery

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

var errSenderRevoked = errors.New("the sender's token has been revoked")

// runPostTask makes one try at a callback, a push or an action's webhook.
func (d *Deliverer) runPostTask(ctx context.Context, row models.InboxDelivery) error {
	m, err := messages.Get(messages.WithoutContent(d.opts.DB.Read(ctx)), row.MessageID)
	if err != nil {
		return err
	}
	whose, prepare := m.Principal, d.callback
	switch row.Kind {
	case models.DeliveryWebhook:
		whose, prepare = "action "+m.Action, d.messagePost
		if err := d.followWebhook(ctx, &row, m.Action); errors.Is(err, errNoWebhook) {
			return d.record(ctx, row, tryResult{started: time.Now(), err: err})
		} else if err != nil {
			return err
		}
	case models.DeliveryPush:
		prepare = d.push
	default:
	}
	release, acquired := d.limiter.Acquire(whose, row.Target)
	if !acquired {
		// The longer the endpoint has been busy, the less often it is worth another look.
		overdue := max(0, -d.opts.Clock.Until(*row.NextTryAt))
		return river.JobSnooze(min(overdue/4, 30*time.Second) + 100*time.Millisecond)
	}
	defer release()

	result := tryResult{started: time.Now()}
	switch request, err := prepare(ctx, row, m); {
	case errors.Is(err, errSenderRevoked), errors.Is(err, errPushDeleted), errors.Is(err, secret.ErrWrongKey):
		result.err = err
	case err != nil: // the database's
		return err
	default:
		posted := d.posts.Post(ctx, request)
		result.err, result.httpStatus = posted.Err, posted.Status
		result.retryIn, result.retry = posted.Next(row.Failures + 1)
	}
	return d.record(ctx, row, result)
}

// toSender begins a post that is signed with the keys of a message's sender.
func (d *Deliverer) toSender(
	ctx context.Context, row models.InboxDelivery, m models.InboxMessage,
) (webhook.Request, error) {
	keys, err := d.opts.Tokens.CallbackKeys(ctx, m.TokenID)
	if errors.Is(err, access.ErrRevoked) {
		err = errSenderRevoked
	}
	return webhook.Request{URL: row.Target, ID: row.ID, Secret: keys.WebhookSecret, Token: keys.Token}, err
}
