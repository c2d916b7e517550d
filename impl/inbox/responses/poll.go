package responses

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Polled is a message, without its content, and its responses, oldest first.
type Polled struct {
	Message   models.InboxMessage
	Responses []models.InboxResponse
	// Later are the responses after the one that the caller named.
	Later []models.InboxResponse
}

// Poll waits up to wait for a response later than after, or for any when after is empty. The wait also ends if the message
// is closed meanwhile. When the caller is the message's sender, the responses count as delivered.
func (r *Responder) Poll(ctx context.Context, messageID, after string, wait time.Duration) (polled Polled, err error) {
	// A poll of a message that was closed already waits all the same, or a sender's loop would never pause.
	var wasUnclosed bool
	err = r.Messages.Await(ctx, messageID, wait, func() (done bool, err error) {
		polled, err = r.read(ctx, messageID, after)
		closed := polled.Message.ClosedAt != nil
		wasUnclosed = wasUnclosed || !closed
		return len(polled.Later) > 0 || (closed && wasUnclosed), err
	})
	if err != nil {
		return Polled{}, err
	}
	return polled, r.markDelivered(ctx, polled)
}

// Collect is Poll without a wait, for a sender that cannot be sent on to another message. If a follow-up was answered
// in the message's place, that one's responses are among them.
func (r *Responder) Collect(ctx context.Context, messageID string) (Polled, error) {
	polled, err := r.Poll(ctx, messageID, "", 0)
	if err != nil || polled.Message.AnsweredIn == "" {
		return polled, err
	}
	if polled.Responses, err = messages.ReadAnswers(r.DB.Read(ctx), polled.Message); err != nil {
		return Polled{}, err
	}
	return polled, r.markDelivered(ctx, polled)
}

func (r *Responder) read(ctx context.Context, messageID, after string) (Polled, error) {
	// The content is left out, since thousands of waiting polls may each be holding their message.
	m, err := messages.Get(messages.WithoutContent(r.DB.Read(ctx)), messageID)
	if err != nil {
		return Polled{}, err
	}
	caller := access.Caller(ctx)
	if caller.ID != m.Principal && !caller.Has(access.ScopeInboxRespond) && !caller.Has(access.ScopeInboxManage) {
		return Polled{}, problem.NotFound("message")
	}
	all, err := messages.ReadResponses(r.DB.Read(ctx), &m)
	if err != nil {
		return Polled{}, err
	}
	if after == "" {
		return Polled{Message: m, Responses: all, Later: all}, nil
	}
	seen := slices.IndexFunc(all, func(response models.InboxResponse) bool { return response.ID == after })
	if seen < 0 {
		return Polled{}, problem.Invalid("after: this message has no such response.")
	}
	return Polled{Message: m, Responses: all, Later: all[seen+1:]}, nil
}

func (r *Responder) markDelivered(ctx context.Context, polled Polled) error {
	var undelivered []string
	for _, response := range polled.Responses {
		if response.Status != models.DeliveryDelivered {
			undelivered = append(undelivered, response.ID)
		}
	}
	if len(undelivered) == 0 || access.Caller(ctx).ID != polled.Message.Principal {
		return nil
	}
	err := r.DB.Write(ctx, func(tx *models.Tx) error {
		return messages.SetResponseStatus(tx, models.DeliveryDelivered, undelivered...)
	})
	if errors.Is(err, models.ErrUnavailable) { // a full disk is no reason to withhold what has been read
		r.Log.Warn("a polled response stays pending until the next poll", "message", polled.Message.ID, "error", err)
		return nil
	}
	return err
}
