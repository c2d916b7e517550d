package drafts

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// HandlerRules judges the handler that the owner gives an action.
type HandlerRules struct{ Bridge inbox.Bridge }

// Check refuses a handler that could not run, or whose risk has not been accepted.
func (r HandlerRules) Check(ctx context.Context, action models.InboxAction) error {
	handler := action.Handler
	switch {
	case (handler.Profile == "") == (handler.Workflow == ""):
		return problem.Invalid("handler: name either a profile or a workflow.")
	case handler.AllowWrites && handler.Workflow == "":
		return problem.Invalid("handler.allow_writes: a profile answers with no tools. Name a workflow, or leave this out.")
	}
	wanted, err := r.Bridge.Inspect(ctx, handler)
	if err != nil {
		return err
	}
	offered := slices.Sorted(maps.Keys(workflowInputs(action, inbox.Quoted{})))
	for _, name := range wanted {
		if !slices.Contains(offered, name) {
			return problem.Invalid("handler.workflow: its input %s is not among those that the action offers: %s.",
				name, strings.Join(offered, ", "))
		}
	}
	if handler.AutoApprove && !r.safeUnread(handler) {
		return problem.Invalid("handler.approve: with auto, a sender could talk the model into sending back what it " +
			"can see: a workflow's files, or a signed-in account's address and AGENTS.md. Use a profile with an API key " +
			"(for Codex, in a CODEX_HOME of its own with no AGENTS.md), or set accept_risk_of_leaks.")
	}
	return nil
}

// safeUnread reports whether a handler's drafts may go out without a person reading them: the model sees nothing
// private, or the owner has accepted that it might.
func (r HandlerRules) safeUnread(handler models.InboxHandler) bool {
	if handler.AcceptRisk {
		return true
	}
	return handler.Workflow == "" && !r.Bridge.Personal(handler.Profile)
}
