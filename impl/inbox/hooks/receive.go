package hooks

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

// Receive checks a delivery's signature, and makes a message of it unless it has come before or the hook leaves it out.
func (h *Hooks) Receive(
	ctx context.Context, name string, headers api.ReceiveHookParams, body []byte,
) (api.InboxHookReceipt, error) {
	var hook models.InboxHook
	if err := h.DB.Read(ctx).Take(&hook, "name = ?", strings.ToLower(name)).Error; err != nil {
		return api.InboxHookReceipt{}, problem.OrNotFound(err, "hook")
	}
	deliveryID, err := h.verify(hook, headers, body)
	if err != nil {
		return api.InboxHookReceipt{}, err
	}
	var happened event
	if hook.Signature == string(api.InboxHookSignatureGithub) {
		happened = readGitHub(valueOf(headers.XGitHubEvent), body)
	} else {
		happened = readStandard(hook.Name, body)
	}
	if happened.isTest || !takes(hook, happened.name) {
		return api.InboxHookReceipt{
			Message: fmt.Sprintf("The signature holds. This hook makes no message of the event %.200q.", happened.name),
		}, nil
	}
	principal := inbox.HookPrefix + hook.Name
	if err := h.Limiter.Take(principal); err != nil {
		return api.InboxHookReceipt{}, err
	}
	id, repeated, err := h.Intake.TakeFromHook(ctx, principal, deliveryID, happened.request(hook.Action, deliveryID))
	if repeated {
		return api.InboxHookReceipt{ID: id, Message: "This delivery has come before."}, err
	}
	return api.InboxHookReceipt{ID: id, Message: "The delivery is stored."}, err
}

// verify returns the id of a delivery whose signature holds.
func (h *Hooks) verify(hook models.InboxHook, headers api.ReceiveHookParams, body []byte) (deliveryID string, err error) {
	secret, err := h.Key.Open(hook.SealedSecret)
	if err != nil {
		return "", problem.New(http.StatusServiceUnavailable, "hook_needs_secret",
			"The site's secret key has changed, so its owner must give this hook a new secret.")
	}
	if hook.Signature == string(api.InboxHookSignatureGithub) {
		deliveryID = valueOf(headers.XGitHubDelivery)
		err = webhook.VerifyGitHub(secret, body, valueOf(headers.XHubSignature256))
	} else {
		deliveryID = valueOf(headers.WebhookID)
		err = webhook.VerifyStandard(secret, body, deliveryID, valueOf(headers.WebhookTimestamp),
			valueOf(headers.WebhookSignature))
	}
	switch {
	case err != nil:
		return "", problem.New(http.StatusUnauthorized, "invalid_signature",
			"The %s signature does not hold: %s. Check the secret that the other service has.", hook.Signature, err)
	case deliveryID == "":
		return "", problem.Invalid("The header X-GitHub-Delivery is needed, to tell a repeat from a new delivery.")
	}
	return deliveryID, nil
}

// takes reports whether a hook wants an event. "issues" stands for "issues.opened" and the like too, as does
// "issues.*". GitHub writes "*" for every event.
func takes(hook models.InboxHook, name string) bool {
	return len(hook.Events) == 0 || slices.ContainsFunc(hook.Events, func(wanted string) bool {
		prefix := strings.ToLower(strings.TrimSuffix(wanted, ".*")) + "."
		return wanted == "*" || strings.HasPrefix(strings.ToLower(name)+".", prefix)
	})
}

func valueOf(header *string) string {
	if header == nil {
		return ""
	}
	return *header
}
