package inboxadmin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/models"
)

const previewLength = 200

func summaries(query *gorm.DB) *gorm.DB {
	return query.Select("seq, id, principal, status, action, method, confidence, routed_to, priority, thread_id, " +
		"received_at, agent, subject, " +
		models.StartOf(query, "body", previewLength))
}

// ListInboxMessages lists or searches messages.
func (h Handlers) ListInboxMessages(
	ctx context.Context, request inboxadminapi.ListInboxMessagesRequestObject,
) (inboxadminapi.ListInboxMessagesResponseObject, error) {
	params := request.Params
	query, seq := summaries(h.Inbox.DB.Read(ctx)), "seq"
	if words := strings.TrimSpace(gateway.Or(params.Q, "")); words != "" {
		if err := h.Inbox.DB.IndexMessages(ctx); err != nil {
			return nil, err
		}
		query, seq = models.SearchMessages(query, words)
	}
	rows, next, err := page(filter(query, seq, params), seq, paging{params.Cursor, params.Limit},
		func(m models.InboxMessage) int64 { return m.Seq })
	return inboxadminapi.ListInboxMessages200JSONResponse{Messages: inbox.Views(rows, summaryView), NextCursor: next}, err
}

func filter(query *gorm.DB, seq string, params api.ListInboxMessagesParams) *gorm.DB {
	// The literal tests let the database use its partial indexes.
	if gateway.Or(params.Priority, api.InboxPriorityNormal) != api.InboxPriorityNormal {
		query = query.Where("priority <> 'normal'")
	}
	if gateway.Or(params.ThreadID, "") != "" {
		query = query.Where("thread_id <> ''")
	}
	// Messages are numbered in the order of their times, so a time is turned into a number that any index can page by.
	if params.Since != nil {
		query = query.Where(seq+
			" >= (SELECT seq FROM inbox_messages WHERE received_at >= ? ORDER BY received_at, seq LIMIT 1)",
			models.Stored(*params.Since))
	}
	if params.Until != nil {
		query = query.Where(seq+
			" <= (SELECT seq FROM inbox_messages WHERE received_at < ? ORDER BY received_at DESC, seq DESC LIMIT 1)",
			models.Stored(*params.Until))
	}
	return query.Scopes(equal("status", params.Status), equal("action", params.Action), equal("priority", params.Priority),
		equal("principal", params.Sender), equal("thread_id", params.ThreadID))
}

// GetInboxMessage gives a message with its history.
func (h Handlers) GetInboxMessage(
	ctx context.Context, request inboxadminapi.GetInboxMessageRequestObject,
) (inboxadminapi.GetInboxMessageResponseObject, error) {
	detail, err := Detail(h.Inbox.DB.Read(ctx), request.ID)
	return inboxadminapi.GetInboxMessage200JSONResponse(detail), err
}

// RerouteInboxMessage corrects a message's action.
func (h Handlers) RerouteInboxMessage(
	ctx context.Context, request inboxadminapi.RerouteInboxMessageRequestObject,
) (inboxadminapi.RerouteInboxMessageResponseObject, error) {
	if err := h.Inbox.Reroute(ctx, request.ID, request.Body.Action, gateway.Or(request.Body.Teach, true)); err != nil {
		return nil, err
	}
	detail, err := Detail(h.Inbox.DB.Read(ctx), request.ID)
	return inboxadminapi.RerouteInboxMessage200JSONResponse(detail), err
}

// GetInboxLetter gives the mail that a message is sent as.
func (h Handlers) GetInboxLetter(
	ctx context.Context, request inboxadminapi.GetInboxLetterRequestObject,
) (inboxadminapi.GetInboxLetterResponseObject, error) {
	letter, err := h.Inbox.Letter(ctx, request.ID)
	return inboxadminapi.GetInboxLetter200JSONResponse{
		To: letter.To, ReplyTo: letter.ReplyTo, Subject: letter.Subject, Text: letter.Text, HTML: letter.HTML,
	}, err
}

// Detail is a message with all that happened to it.
func Detail(db *gorm.DB, id string) (api.InboxMessageDetail, error) {
	m, err := inbox.Message(db, id)
	if err != nil {
		return api.InboxMessageDetail{}, err
	}
	var (
		responses  []models.InboxResponse
		deliveries []models.InboxDelivery
		replies    []models.InboxReply
		reroutes   []models.InboxReroute
		drafts     []models.InboxDraft
		thread     []models.InboxMessage
	)
	history := db.Where("message_id = ?", id).Order("seq").Session(&gorm.Session{})
	err = errors.Join(
		history.Find(&responses).Error,
		history.Scopes(withTries).Find(&deliveries).Error,
		history.Find(&replies).Error,
		history.Find(&reroutes).Error,
		history.Find(&drafts).Error,
		summaries(inbox.Thread(db, m)).Order("seq DESC").Limit(100).Find(&thread).Error,
	)
	slices.Reverse(thread)
	return api.InboxMessageDetail{
		Message:    summaryView(m),
		From:       api.InboxFrom{Agent: m.Agent, OnBehalfOf: m.OnBehalfOf, CallbackURL: m.CallbackURL},
		Body:       m.Body,
		Parameters: inbox.RawJSON(m.Parameters),
		Metadata:   inbox.RawJSON(m.Metadata),
		AutoReply:  m.AutoReply,
		Responses:  inbox.Views(responses, inbox.ResponseView),
		Deliveries: inbox.Views(deliveries, deliveryView),
		Replies:    inbox.Views(replies, replyView),
		Reroutes:   inbox.Views(reroutes, rerouteView),
		Drafts:     inbox.Views(drafts, draftView),
		Thread:     inbox.Views(thread, summaryView),
	}, err
}

func summaryView(m models.InboxMessage) api.InboxMessageSummary {
	return api.InboxMessageSummary{
		ID:         m.ID,
		Sender:     m.Principal,
		Agent:      m.Agent,
		Subject:    m.Subject,
		Preview:    fmt.Sprintf("%.*s", previewLength, m.Body),
		Priority:   api.InboxPriority(m.Priority),
		ThreadID:   m.ThreadID,
		Status:     api.InboxStatus(m.Status),
		Action:     m.Action,
		Method:     api.InboxMethod(m.Method),
		Confidence: m.Confidence,
		RoutedTo:   m.RoutedTo,
		ReceivedAt: m.ReceivedAt,
	}
}

func rerouteView(r models.InboxReroute) api.InboxReroute {
	return api.InboxReroute{
		From: r.FromAction, To: r.ToAction, By: r.Principal, Taught: r.Example != "", CreatedAt: r.CreatedAt,
	}
}
