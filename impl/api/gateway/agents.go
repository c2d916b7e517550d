package gateway

import (
	"context"
	"net/http"

	"github.com/switchboard/switchboard/impl/platform/problem"
)

// Agents knows the processes that agents have started.
type Agents interface {
	// Connected reports whether one of them has a connection from an address.
	Connected(ctx context.Context, peer string) (bool, error)
}

// RefuseAgents keeps an agent that has come by a token from granting anything, to itself or to another.
func RefuseAgents(ctx context.Context, agents Agents) error {
	isAgent, err := agents.Connected(ctx, RequestOf(ctx).Peer)
	if isAgent {
		return problem.New(http.StatusForbidden, "person_needed",
			"This call comes from a process that an agent started. Only a person can decide what agents may do.")
	}
	return err
}
