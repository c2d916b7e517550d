// Package responses stores the answers to messages, and hands them to senders that poll.
package responses

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"unicode/utf8"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/impl/inbox/events"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// MaxBody is the longest response, in characters. The contract holds requests to the same.
const MaxBody = 50_000

// Content is what a response says, and who says it. StructuredData is a JSON object, or empty.
type Content struct {
	Body           string
	StructuredData string
	// By is the name that the sender may be shown, and Author the one for staff. An empty Author is the same as By.
	By, Author string
	Files      *attachments.Upload
	// ReplyID names the mail that it was made of, whose files become its own.
	ReplyID string
	// IfUnanswered refuses the response if it would cross a colleague's.
	IfUnanswered bool
}

// Check holds the content to an action's response_schema. That may be slow, so do not call it inside a write.
func (c Content) Check(action *catalog.Action) error {
	switch {
	case utf8.RuneCountInString(c.Body) > MaxBody:
		return problem.Invalid("body: the limit is %d characters.", MaxBody)
	case c.StructuredData == "" && strings.TrimSpace(c.Body) == "" && len(c.Files.Files()) == 0:
		return problem.Invalid("A response needs body or structured_data, or an attachment.")
	case c.StructuredData == "":
		return nil
	}
	if err := action.CheckResponseData(c.StructuredData); err != nil {
		return problem.Invalid("structured_data: %s.", err)
	}
	return nil
}

// Responder is safe for concurrent use.
type Responder struct {
	DB        *models.DB
	Catalog   *catalog.Catalog
	Messages  *messages.Store
	Deliverer *delivery.Deliverer
	Clock     *clock.Clock
	Log       *slog.Logger

	hooks []func(tx *models.Tx, messageID string) error
}

// OnResponse adds a hook that runs in the transaction of every new response. Call it before the server starts.
func (r *Responder) OnResponse(hook func(tx *models.Tx, messageID string) error) {
	r.hooks = append(r.hooks, hook)
}

// Check holds content to the rules of a message's action.
func (r *Responder) Check(ctx context.Context, messageID string, content Content) error {
	m, err := messages.Get(r.DB.Read(ctx).Select("action"), messageID)
	if err != nil {
		return err
	}
	snapshot, err := r.Catalog.Current()
	if err != nil {
		return err
	}
	return content.Check(snapshot.Named(m.Action))
}

// Respond checks the caller's response, and adds it to a message.
func (r *Responder) Respond(
	ctx context.Context, messageID string, content Content, idempotencyKey string,
) (response models.InboxResponse, err error) {
	request := []any{messageID, content.Body, inbox.RawJSON(content.StructuredData), content.By}
	for _, file := range content.Files.Fingerprint() {
		request = append(request, file)
	}
	key, err := idempotency.NewKey(access.Caller(ctx).ID, "inbox.respond", idempotencyKey, request...)
	if err != nil {
		return response, err
	}
	// A refusal does not apply to the repeat of a request that was accepted before the action changed.
	refusal := r.Check(ctx, messageID, content)
	if refusal != nil && idempotencyKey == "" {
		return response, refusal
	}
	err = r.DB.Write(ctx, func(tx *models.Tx) error {
		id, _, err := key.Once(tx, func() (string, error) {
			if refusal != nil {
				return "", refusal
			}
			return r.Add(tx, messageID, content)
		})
		if err != nil {
			return err
		}
		if response, err = inbox.ByID[models.InboxResponse](tx.DB, "response", id); err != nil || content.Files == nil {
			return err
		}
		return tx.Order("seq").Find(&response.Attachments, "message_id = ? AND response_id = ?", messageID, id).Error
	})
	return response, err
}

// Add stores a response that has been checked, and returns its id. Every response is made here, whether it came through
// the API, by mail or from a draft.
func (r *Responder) Add(tx *models.Tx, messageID string, content Content) (string, error) {
	m, err := messages.Get(tx.DB, messageID)
	if err != nil {
		return "", err
	}
	response := models.InboxResponse{
		ID:             inbox.NewID("resp_"),
		MessageID:      m.ID,
		Status:         models.DeliveryPending,
		RespondedBy:    content.By,
		Author:         cmp.Or(content.Author, content.By),
		Body:           content.Body,
		StructuredData: cmp.Or(content.StructuredData, inbox.EmptyObject),
	}
	if err := r.guardAgainstCrossing(tx, m, response.Author, content); err != nil {
		return "", err
	}
	if err := tx.Create(&response).Error; err != nil {
		return "", err
	}
	if err := attachFiles(tx, response, content); err != nil {
		return "", err
	}
	if err := r.markResponded(tx, m, response); err != nil {
		return "", err
	}
	for _, hook := range r.hooks {
		if err := hook(tx, m.ID); err != nil {
			return "", err
		}
	}
	if err := r.Deliverer.QueuePushes(tx, m.ID, response.ID); err != nil {
		return "", err
	}
	return response.ID, r.Deliverer.QueueCallback(tx, m, response.ID)
}

func attachFiles(tx *models.Tx, response models.InboxResponse, content Content) error {
	if content.ReplyID == "" {
		return content.Files.Attach(tx, response.MessageID, response.ID, "")
	}
	return tx.Model(&models.InboxAttachment{}).
		Where("message_id = ? AND reply_id = ?", response.MessageID, content.ReplyID).
		Update("response_id", response.ID).Error
}

func (r *Responder) markResponded(tx *models.Tx, m models.InboxMessage, response models.InboxResponse) error {
	responded := m
	responded.Status = models.MessageResponded
	if responded.RespondedAt == nil {
		responded.RespondedAt = &response.CreatedAt
	}
	if err := messages.Update(tx, m, responded); err != nil {
		return err
	}
	if err := messages.CountResponse(tx, m, response, r.Clock.Now()); err != nil {
		return err
	}
	if err := events.Add(tx, api.InboxEventTypeResponded, m.ID, response.Author, response.ID); err != nil {
		return err
	}
	return tx.IndexResponse(m, response)
}
