package inbox

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// maxBody is the longest response, in characters. The contract holds requests to the same.
const maxBody = 50_000

// Answer is the content of a response. StructuredData is a JSON object, or empty.
type Answer struct {
	Body           string
	StructuredData string
	By             string
}

// check holds an answer to the action's response_schema.
func (a *action) check(answer Answer) error {
	if utf8.RuneCountInString(answer.Body) > maxBody {
		return problem.Invalid("body: the limit is %d characters.", maxBody)
	}
	if answer.StructuredData == "" {
		if strings.TrimSpace(answer.Body) == "" {
			return problem.Invalid("A response needs body or structured_data.")
		}
		return nil
	}
	if err := a.checkResponse(answer.StructuredData); err != nil {
		return problem.Invalid("structured_data: %s.", err)
	}
	return nil
}

// checkAnswer runs before the write, since a schema may be slow.
func (in *Inbox) checkAnswer(ctx context.Context, messageID string, answer Answer) error {
	m, err := Message(in.DB.Read(ctx).Select("action"), messageID)
	if err != nil {
		return err
	}
	c, err := in.catalog()
	if err != nil {
		return err
	}
	return c.of(m).check(answer)
}

// Respond adds a response to a message.
func (in *Inbox) Respond(
	ctx context.Context, messageID string, answer Answer, idempotencyKey string,
) (r models.InboxResponse, err error) {
	key, err := idempotency.NewKey(access.Caller(ctx).ID, "inbox.respond", idempotencyKey, messageID, answer.Body,
		RawJSON(answer.StructuredData), answer.By)
	if err != nil {
		return r, err
	}
	if err := in.checkAnswer(ctx, messageID, answer); err != nil {
		return r, err
	}
	err = in.DB.Write(ctx, func(tx *models.Tx) error {
		id, _, err := key.Once(tx, func() (string, error) { return in.respond(tx, messageID, answer) })
		if err == nil {
			r, err = byID[models.InboxResponse](tx.DB, "response", id)
		}
		return err
	})
	return r, err
}

// respond is the one way by which a response comes to be. It returns the response's id.
func (in *Inbox) respond(tx *models.Tx, messageID string, answer Answer) (string, error) {
	m, err := Message(tx.DB, messageID)
	if err != nil {
		return "", err
	}
	r := models.InboxResponse{
		ID: newID("resp_"), MessageID: m.ID, Status: models.DeliveryPending,
		RespondedBy: answer.By, Body: answer.Body, StructuredData: cmp.Or(answer.StructuredData, "{}"),
	}
	if err := tx.Create(&r).Error; err != nil {
		return "", err
	}
	if err := change(tx, &m, func() {
		m.Status, m.RespondedAt = models.MessageResponded, cmp.Or(m.RespondedAt, &r.CreatedAt)
	}); err != nil {
		return "", err
	}
	if err := tx.IndexResponse(m, r); err != nil || m.CallbackURL == "" {
		return r.ID, err
	}
	return r.ID, in.deliver(tx, &models.InboxDelivery{
		MessageID: m.ID, ResponseID: r.ID, Kind: models.DeliveryCallback, Target: m.CallbackURL,
	}, 0)
}

// Polled is a message with its responses, oldest first.
type Polled struct {
	Message   models.InboxMessage
	Responses []models.InboxResponse
	// Later are the responses after the one that the caller named.
	Later []models.InboxResponse
}

// Poll waits up to wait for a response later than after, or for any when after is empty.
func (in *Inbox) Poll(ctx context.Context, id, after string, wait time.Duration) (p Polled, err error) {
	caller := access.Caller(ctx)
	err = in.await(ctx, id, wait, func() (bool, error) {
		p, err = in.read(ctx, caller, id, after)
		return len(p.Later) > 0, err
	})
	if err != nil || caller.ID != p.Message.Principal {
		return p, err
	}
	var news []string
	for _, r := range p.Responses {
		if r.Status != models.DeliveryDelivered {
			news = append(news, r.ID)
		}
	}
	if len(news) == 0 {
		return p, nil
	}
	err = in.DB.Write(ctx, func(tx *models.Tx) error { return setResponseStatus(tx, models.DeliveryDelivered, news...) })
	if errors.Is(err, models.ErrUnavailable) { // a full disk is no reason to withhold what has been read
		in.Log.Warn("a polled response stays pending until the next poll", "message", id, "error", err)
		return p, nil
	}
	return p, err
}

func (in *Inbox) read(ctx context.Context, caller access.Principal, id, after string) (p Polled, err error) {
	// The long columns are left out, since thousands of polls may be holding their message.
	if p.Message, err = Message(in.DB.Read(ctx).Omit("body", "parameters", "metadata"), id); err != nil {
		return p, err
	}
	if caller.ID != p.Message.Principal && !caller.Has(access.ScopeInboxRespond) && !caller.Has(access.ScopeInboxManage) {
		return p, problem.NotFound("message")
	}
	if p.Message.Status == models.MessageResponded {
		if err := in.DB.Read(ctx).Order("seq").Find(&p.Responses, "message_id = ?", id).Error; err != nil {
			return p, err
		}
	}
	seen := slices.IndexFunc(p.Responses, func(r models.InboxResponse) bool { return r.ID == after })
	if seen < 0 && after != "" {
		return p, problem.Invalid("after: this message has no such response.")
	}
	p.Later = p.Responses[seen+1:]
	return p, nil
}

// setResponseStatus leaves a delivered response as it is.
func setResponseStatus(tx *models.Tx, status models.DeliveryStatus, ids ...string) error {
	return tx.Model(&models.InboxResponse{}).Where("id IN ? AND status <> ?", ids, models.DeliveryDelivered).
		Update("status", status).Error
}
