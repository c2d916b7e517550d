package view

import (
	"cmp"
	"fmt"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/attachments"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// InboxHistory is a message with all that happened to it, as staff see it.
func InboxHistory(h messages.History) api.InboxMessageDetail {
	m := h.Message
	return api.InboxMessageDetail{
		Message:       InboxSummary(m),
		From:          api.InboxFrom{Agent: m.Agent, OnBehalfOf: m.OnBehalfOf, CallbackURL: webhook.MaskURL(m.CallbackURL)},
		Body:          m.Body,
		Parameters:    inbox.RawJSON(m.Parameters),
		Metadata:      inbox.RawJSON(m.Metadata),
		AutoReply:     m.AutoReply,
		Responses:     gateway.Each(h.Responses, InboxResponse),
		Deliveries:    gateway.Each(h.Deliveries, InboxDelivery),
		Replies:       gateway.Each(h.Replies, InboxReply),
		Reroutes:      gateway.Each(h.Reroutes, inboxReroute),
		Drafts:        gateway.Each(h.Drafts, InboxDraft),
		Thread:        gateway.Each(h.Thread, InboxSummary),
		Attachments:   attachments.Views(m.Attachments, ""),
		Notes:         gateway.Each(h.Notes, InboxNote),
		SenderBlocked: h.SenderBlocked,
	}
}

// InboxNote is a private note.
func InboxNote(n models.InboxNote) api.InboxNote {
	return api.InboxNote{ID: n.ID, Author: n.Author, Text: n.Text, CreatedAt: n.CreatedAt}
}

// InboxResponse is a response as responders and staff see it.
func InboxResponse(r models.InboxResponse) api.InboxResponseRecord {
	return api.InboxResponseRecord{
		ID:             r.ID,
		MessageID:      r.MessageID,
		Status:         api.InboxResponseStatus(r.Status),
		Body:           inbox.OrNull(r.Body),
		StructuredData: inbox.RawJSON(r.StructuredData),
		RespondedBy:    r.RespondedBy,
		CreatedAt:      r.CreatedAt,
		UpdatedAt:      r.UpdatedAt,
		Attachments:    attachments.Views(r.Attachments, ""),
	}
}

// InboxSummary is a message as a list shows it.
func InboxSummary(m models.InboxMessage) api.InboxMessageSummary {
	return api.InboxMessageSummary{
		ID:         m.ID,
		Sender:     m.Principal,
		Agent:      m.Agent,
		Subject:    m.Subject,
		Preview:    fmt.Sprintf("%.*s", messages.PreviewLength, m.Body),
		Priority:   api.InboxPriority(m.Priority),
		ThreadID:   m.ThreadID,
		Status:     api.InboxStatus(m.Status),
		Action:     m.Action,
		Method:     api.InboxMethod(m.Method),
		Confidence: m.Confidence,
		RoutedTo:   m.RoutedTo,
		ReceivedAt: m.ReceivedAt,

		Open:            m.Open,
		Closed:          m.ClosedAt != nil,
		ClosedBy:        m.ClosedBy,
		Canceled:        m.Canceled,
		AnsweredIn:      m.AnsweredIn,
		Assignee:        m.Assignee,
		DueAt:           *cmp.Or(m.DueAt, &time.Time{}),
		AttachmentCount: m.AttachmentCount,
	}
}

// InboxDelivery is a delivery with its tries.
func InboxDelivery(d models.InboxDelivery) api.InboxDelivery {
	target := d.Target
	if d.Kind.IsPost() {
		target = webhook.MaskURL(target)
	}
	message := cmp.Or(d.Message, &models.InboxMessage{})
	return api.InboxDelivery{
		ID:         d.ID,
		Subject:    message.Subject,
		Sender:     message.Principal,
		MessageID:  d.MessageID,
		ResponseID: d.ResponseID,
		Kind:       api.InboxDeliveryKind(d.Kind),
		Target:     target,
		Status:     api.InboxDeliveryStatus(d.Status),
		NextTryAt:  *cmp.Or(d.NextTryAt, &time.Time{}),
		CreatedAt:  d.CreatedAt,
		Tries: gateway.Each(d.Tries, func(t models.InboxTry) api.InboxTry {
			return api.InboxTry{At: t.StartedAt, DurationMs: t.DurationMs, HTTPStatus: t.HTTPStatus, Error: t.Error}
		}),
	}
}

// InboxReply is an incoming mail.
func InboxReply(r models.InboxReply) api.InboxReply {
	return api.InboxReply{
		ID:          r.ID,
		Status:      api.InboxReplyStatus(r.Status),
		Reason:      api.InboxReplyReason(r.Reason),
		Detail:      r.Detail,
		MessageID:   *cmp.Or(r.MessageID, new("")),
		ResponseID:  r.ResponseID,
		From:        r.Author,
		Subject:     r.Subject,
		Body:        r.Body,
		Attachments: r.Attachments,
		Files:       attachments.Views(r.Files, ""),
		CreatedAt:   r.CreatedAt,
	}
}

// InboxDraft is a draft.
func InboxDraft(d models.InboxDraft) api.InboxDraft {
	return api.InboxDraft{
		ID:             d.ID,
		MessageID:      d.MessageID,
		Status:         api.InboxDraftStatus(d.Status),
		Body:           d.Body,
		StructuredData: inbox.RawJSON(d.StructuredData),
		Error:          d.Error,
		JobID:          d.JobID,
		RunID:          d.RunID,
		ResponseID:     d.ResponseID,
		Withdrawn:      d.Withdrawn,
		DecidedBy:      d.DecidedBy,
		CreatedAt:      d.CreatedAt,
		UpdatedAt:      d.UpdatedAt,
	}
}

func inboxReroute(r models.InboxReroute) api.InboxReroute {
	return api.InboxReroute{
		From: r.FromAction, To: r.ToAction, By: r.Principal, Taught: r.Example != "", CreatedAt: r.CreatedAt,
	}
}
