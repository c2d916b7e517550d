package a2a

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2acompat/a2av0"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/version"
)

var modes = []string{"text/plain", "application/json", "*/*"}

func card(inbox api.Discovery) a2a.AgentCard {
	endpoint := strings.TrimSuffix(inbox.MessageEndpoint, "inbox") + "a2a"
	skills := []a2a.AgentSkill{{
		ID: freeForm, Name: "Send a message", Tags: []string{"message"},
		Description: "Any text. It is routed to whoever can answer it, which may be a person and take hours.",
	}}
	for _, action := range inbox.Actions {
		skills = append(skills, a2a.AgentSkill{
			ID: action.Name, Name: action.Name, Tags: []string{"action"},
			Description: fmt.Sprintf(
				"%s\n\nSet the message's metadata.action to %q, and add a data part that fits this JSON Schema: %s",
				action.Description, action.Name, action.Parameters),
		})
	}
	return a2a.AgentCard{
		Name: inbox.Name, Description: cmp.Or(inbox.Description, "An inbox for agents."), Version: version.String(),
		SupportedInterfaces: []*a2a.AgentInterface{
			a2a.NewAgentInterface(endpoint, a2a.TransportProtocolJSONRPC),
			{URL: endpoint, ProtocolBinding: a2a.TransportProtocolJSONRPC, ProtocolVersion: a2av0.Version},
		},
		Capabilities:      a2a.AgentCapabilities{Streaming: true, PushNotifications: true},
		DefaultInputModes: modes, DefaultOutputModes: modes, Skills: skills,
		SecuritySchemes: a2a.NamedSecuritySchemes{
			"token": a2a.HTTPAuthSecurityScheme{Scheme: "Bearer", Description: inbox.Access.Instructions},
		},
		SecurityRequirements: a2a.SecurityRequirementsOptions{{"token": {}}},
	}
}

// cardOfBoth is a card of 1.0 with the fields that 0.3 has in other places. The SDK's own form of that spells a security
// scheme in a way that clients of 1.0 cannot read.
type cardOfBoth struct {
	a2a.AgentCard
	URL                string                        `json:"url"`
	ProtocolVersion    a2a.ProtocolVersion           `json:"protocolVersion"`
	PreferredTransport a2a.TransportProtocol         `json:"preferredTransport"`
	Security           []map[string][]string         `json:"security"`
	SecuritySchemes    map[string]bearerSchemeOfBoth `json:"securitySchemes"`
}

type bearerSchemeOfBoth struct {
	Type    string             `json:"type"`
	Scheme  string             `json:"scheme"`
	Current a2a.SecurityScheme `json:"httpAuthSecurityScheme"`
}

func encodeCard(card a2a.AgentCard) ([]byte, error) {
	return json.Marshal(cardOfBoth{
		AgentCard:          card,
		URL:                card.SupportedInterfaces[0].URL,
		ProtocolVersion:    "0.3.0",
		PreferredTransport: a2a.TransportProtocolJSONRPC,
		Security:           []map[string][]string{{"token": {}}},
		SecuritySchemes: map[string]bearerSchemeOfBoth{
			"token": {Type: "http", Scheme: "Bearer", Current: card.SecuritySchemes["token"]},
		},
	})
}
