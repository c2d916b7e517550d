package inbox

import (
	"cmp"
	"encoding/json"

	"github.com/switchboard/switchboard/gen/api"
)

// Discovery describes the inbox to agents that reached it at baseURL.
func (in *Inbox) Discovery(baseURL string) (api.Discovery, error) {
	c, err := in.catalog()
	if err != nil {
		return api.Discovery{}, err
	}
	baseURL = cmp.Or(in.Config.PublicURL, baseURL)
	document := api.Discovery{
		Version:         api.DiscoveryVersionN10,
		Name:            c.settings.Name,
		Description:     c.settings.Description,
		MessageEndpoint: baseURL + "/.agent/inbox",
		Authentication: api.DiscoveryAuthentication{
			Type: api.DiscoveryAuthenticationTypeBearer, Header: api.DiscoveryAuthenticationHeaderAuthorization,
		},
		Actions:   make([]api.DiscoveryAction, len(c.actions)),
		RateLimit: api.DiscoveryRateLimit{RequestsPerMinute: in.Config.RequestsPerMinute},
		ResponseModes: []api.DiscoveryResponseModes{
			api.DiscoveryResponseModesSync, api.DiscoveryResponseModesPoll, api.DiscoveryResponseModesCallback,
		},
		Access: api.DiscoveryAccess{
			ContactURL: c.settings.ContactURL, Instructions: "Ask this inbox's owner for a token.",
		},
	}
	for i, a := range c.actions {
		document.Actions[i] = api.DiscoveryAction{
			Name:           a.Name,
			Description:    a.Description,
			Parameters:     json.RawMessage(cmp.Or(a.Parameters, `{"type":"object"}`)),
			ResponseSchema: RawJSON(a.ResponseSchema),
		}
	}
	switch access := &document.Access; {
	case c.settings.Registration.Enabled:
		access.RegistrationEndpoint = baseURL + "/.agent/register"
		access.Instructions = `To get a token, POST {"agent": "<your name>"} to ` + access.RegistrationEndpoint
	case access.ContactURL != "":
		access.Instructions = "Ask for a token at " + access.ContactURL
	}
	return document, nil
}

// HowToGetToken is what a sender without a good token is told.
func (in *Inbox) HowToGetToken(baseURL string) string {
	document, _ := in.Discovery(baseURL) // the 401 stands without its hint
	return document.Access.Instructions
}
