package a2a

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/platform/version"
)

var modes = []string{"text/plain", "application/json"}

// card claims neither streaming nor push notifications. A2A's pushes are unsigned, and the inbox has signed callbacks
// of its own.
func card(inbox api.Discovery) a2a.AgentCard {
	endpoint := strings.TrimSuffix(inbox.MessageEndpoint, "inbox") + "a2a"
	skills := []a2a.AgentSkill{{
		ID: freeForm, Name: "Send a message", Tags: []string{"message"},
		Description: "Any text. It is routed to whoever can answer it, which may be a person and take hours: poll the task.",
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
		SupportedInterfaces: []*a2a.AgentInterface{a2a.NewAgentInterface(endpoint, a2a.TransportProtocolJSONRPC)},
		DefaultInputModes:   modes, DefaultOutputModes: modes, Skills: skills,
		SecuritySchemes: a2a.NamedSecuritySchemes{
			"token": a2a.HTTPAuthSecurityScheme{Scheme: "Bearer", Description: inbox.Access.Instructions},
		},
		SecurityRequirements: a2a.SecurityRequirementsOptions{{"token": {}}},
	}
}
