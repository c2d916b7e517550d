package inboxadmin

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/platform/precondition"
	"github.com/switchboard/switchboard/models"
)

// GetInboxSettings gives the settings.
func (h Handlers) GetInboxSettings(
	ctx context.Context, _ inboxadminapi.GetInboxSettingsRequestObject,
) (inboxadminapi.GetInboxSettingsResponseObject, error) {
	settings, err := h.Catalog.Settings(ctx)
	return inboxadminapi.GetInboxSettings200JSONResponse{
		Body:    h.settingsView(settings),
		Headers: inboxadminapi.GetInboxSettings200ResponseHeaders{ETag: precondition.ETag(settings)},
	}, err
}

// PutInboxSettings replaces the settings.
func (h Handlers) PutInboxSettings(
	ctx context.Context, request inboxadminapi.PutInboxSettingsRequestObject,
) (inboxadminapi.PutInboxSettingsResponseObject, error) {
	given, registration := request.Body, request.Body.Registration
	err := h.Catalog.SaveSettings(ctx, models.InboxSettings{
		Name:                given.Name,
		Description:         given.Description,
		DefaultEmail:        given.DefaultEmail,
		DefaultAutoReply:    given.DefaultAutoReply,
		DefaultRepliers:     given.DefaultRepliers,
		DefaultHandler:      handlerFrom(given.DefaultHandler),
		DefaultAnswerWithin: given.DefaultAnswerWithin,
		DefaultEscalateTo:   given.DefaultEscalateTo,
		DefaultWebhookURL:   given.DefaultWebhookURL,
		ContactURL:          given.ContactURL,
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
		Body:    h.settingsView(settings),
		Headers: inboxadminapi.PutInboxSettings200ResponseHeaders{ETag: precondition.ETag(settings)},
	}, err
}

func (h Handlers) settingsView(s models.InboxSettings) api.InboxSettings {
	return api.InboxSettings{
		Name:                 s.Name,
		Description:          s.Description,
		DefaultEmail:         s.DefaultEmail,
		DefaultAutoReply:     s.DefaultAutoReply,
		DefaultRepliers:      s.DefaultRepliers,
		DefaultHandler:       handlerView(s.DefaultHandler),
		DefaultAnswerWithin:  s.DefaultAnswerWithin,
		DefaultEscalateTo:    s.DefaultEscalateTo,
		DefaultWebhookURL:    s.DefaultWebhookURL,
		DefaultWebhookSecret: h.Deliverer.WebhookSecret(inbox.General, s.DefaultWebhookURL),
		ContactURL:           s.ContactURL,
		Registration: api.InboxRegistration{
			Enabled: s.Registration.Enabled, PerDay: s.Registration.PerDay,
			PerAddressPerDay: s.Registration.PerAddressPerDay, AllowModels: s.Registration.AllowModels,
		},
	}
}
