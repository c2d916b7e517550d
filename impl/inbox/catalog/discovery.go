package catalog

import (
	"cmp"
	"encoding/json"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/models"
)

// Discovery describes the inbox to agents that reached it at baseURL.
func (c *Catalog) Discovery(baseURL string) (api.Discovery, error) {
	snapshot, err := c.Current()
	if err != nil {
		return api.Discovery{}, err
	}
	baseURL = c.PublicURL(baseURL)
	document := api.Discovery{
		Version:         api.DiscoveryVersionN10,
		Name:            snapshot.Settings.Name,
		Description:     snapshot.Settings.Description,
		MessageEndpoint: baseURL + "/.agent/inbox",
		Authentication: api.DiscoveryAuthentication{
			Type: api.DiscoveryAuthenticationTypeBearer, Header: api.DiscoveryAuthenticationHeaderAuthorization,
		},
		Actions:   make([]api.DiscoveryAction, len(snapshot.Actions)),
		RateLimit: api.DiscoveryRateLimit{RequestsPerMinute: c.config.RequestsPerMinute},
		ResponseModes: []api.DiscoveryResponseModes{
			api.DiscoveryResponseModesSync, api.DiscoveryResponseModesPoll, api.DiscoveryResponseModesCallback,
		},
		Access: describeAccess(snapshot.Settings, baseURL),
	}
	for i, action := range snapshot.Actions {
		document.Actions[i] = api.DiscoveryAction{
			Name:           action.Name,
			Description:    action.Description,
			Parameters:     json.RawMessage(cmp.Or(action.Parameters, `{"type":"object"}`)),
			ResponseSchema: inbox.RawJSON(action.ResponseSchema),
		}
	}
	return document, nil
}

func describeAccess(settings models.InboxSettings, baseURL string) api.DiscoveryAccess {
	described := api.DiscoveryAccess{ContactURL: settings.ContactURL}
	switch {
	case settings.Registration.Enabled:
		described.RegistrationEndpoint = baseURL + "/.agent/register"
		described.Instructions = `To get a token, POST {"agent": "<your name>"} to ` + described.RegistrationEndpoint
	case settings.ContactURL != "":
		described.Instructions = "Ask for a token at " + settings.ContactURL
	default:
		described.Instructions = "Ask this inbox's owner for a token."
	}
	return described
}

// HowToGetToken is what a sender without a good token is told. It is empty if the database cannot be read.
func (c *Catalog) HowToGetToken(baseURL string) string {
	snapshot, err := c.Current()
	if err != nil {
		return ""
	}
	return describeAccess(snapshot.Settings, c.PublicURL(baseURL)).Instructions
}

// PublicURL is the address that senders are given, for a request that reached the server at baseURL.
func (c *Catalog) PublicURL(baseURL string) string { return cmp.Or(c.config.PublicURL, baseURL) }
