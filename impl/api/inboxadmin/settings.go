package inboxadmin

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/platform/precondition"
	"github.com/switchboard/switchboard/models"
)

// GetInboxSettings gives the settings.
func (h Handlers) GetInboxSettings(
	ctx context.Context, _ inboxadminapi.GetInboxSettingsRequestObject,
) (inboxadminapi.GetInboxSettingsResponseObject, error) {
	settings, err := h.Catalog.Settings(ctx)
	return inboxadminapi.GetInboxSettings200JSONResponse{
		Body:    settingsView(settings),
		Headers: inboxadminapi.GetInboxSettings200ResponseHeaders{ETag: precondition.ETag(settings)},
	}, err
}

// PutInboxSettings replaces the settings.
func (h Handlers) PutInboxSettings(
	ctx context.Context, request inboxadminapi.PutInboxSettingsRequestObject,
) (inboxadminapi.PutInboxSettingsResponseObject, error) {
	given, registration := request.Body, request.Body.Registration
	err := h.Catalog.SaveSettings(ctx, models.InboxSettings{
		Name:             given.Name,
		Description:      given.Description,
		DefaultEmail:     given.DefaultEmail,
		DefaultAutoReply: given.DefaultAutoReply,
		DefaultRepliers:  given.DefaultRepliers,
		ContactURL:       given.ContactURL,
		Registration: models.InboxRegistration{
			Enabled: registration.Enabled, PerDay: registration.PerDay, PerAddressPerDay: registration.PerAddressPerDay,
			AllowModels: registration.AllowModels,
		},
	}, precondition.From(request.Params.IfMatch, nil))
	if err != nil {
		return nil, err
	}
	settings, err := h.Catalog.Settings(ctx)
	return inboxadminapi.PutInboxSettings200JSONResponse{
		Body:    settingsView(settings),
		Headers: inboxadminapi.PutInboxSettings200ResponseHeaders{ETag: precondition.ETag(settings)},
	}, err
}

func settingsView(s models.InboxSettings) api.InboxSettings {
	return api.InboxSettings{
		Name:             s.Name,
		Description:      s.Description,
		DefaultEmail:     s.DefaultEmail,
		DefaultAutoReply: s.DefaultAutoReply,
		DefaultRepliers:  s.DefaultRepliers,
		ContactURL:       s.ContactURL,
		Registration: api.InboxRegistration{
			Enabled: s.Registration.Enabled, PerDay: s.Registration.PerDay,
			PerAddressPerDay: s.Registration.PerAddressPerDay, AllowModels: s.Registration.AllowModels,
		},
	}
}

// ListInboxSenders lists the senders that registered themselves.
func (h Handlers) ListInboxSenders(
	ctx context.Context, request inboxadminapi.ListInboxSendersRequestObject,
) (inboxadminapi.ListInboxSendersResponseObject, error) {
	page, err := h.Registrar.List(ctx, paging(request.Params.Cursor, request.Params.Limit))
	senders := view.Each(page.Rows, func(s models.InboxSender) api.InboxSender {
		return api.InboxSender{ID: s.ID, Agent: s.Agent, Contact: s.Contact, Address: s.Address, CreatedAt: s.CreatedAt}
	})
	return inboxadminapi.ListInboxSenders200JSONResponse{Senders: senders, NextCursor: nextCursor(page)}, err
}
