package inboxadmin

import (
	"context"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/models"
)

// ListInboxHooks lists the incoming webhooks.
func (h Handlers) ListInboxHooks(
	ctx context.Context, _ inboxadminapi.ListInboxHooksRequestObject,
) (inboxadminapi.ListInboxHooksResponseObject, error) {
	hooks, err := h.Hooks.List(ctx)
	return inboxadminapi.ListInboxHooks200JSONResponse{Hooks: gateway.Each(hooks, h.hookView)}, err
}

// PutInboxHook creates or replaces one.
func (h Handlers) PutInboxHook(
	ctx context.Context, request inboxadminapi.PutInboxHookRequestObject,
) (inboxadminapi.PutInboxHookResponseObject, error) {
	hook, secret, err := h.Hooks.Save(ctx, request.Name, *request.Body)
	saved := h.hookView(hook)
	saved.Secret = secret
	return inboxadminapi.PutInboxHook200JSONResponse(saved), err
}

// DeleteInboxHook deletes one.
func (h Handlers) DeleteInboxHook(
	ctx context.Context, request inboxadminapi.DeleteInboxHookRequestObject,
) (inboxadminapi.DeleteInboxHookResponseObject, error) {
	return inboxadminapi.DeleteInboxHook204Response{}, h.Hooks.Delete(ctx, request.Name)
}

func (h Handlers) hookView(hook models.InboxHook) api.InboxHook {
	return api.InboxHook{
		Name: hook.Name, Action: hook.Action, Signature: api.InboxHookSignature(hook.Signature), Events: hook.Events,
		URL: h.Links.ForSenders() + "/.agent/hooks/" + hook.Name, Sender: inbox.HookPrefix + hook.Name,
	}
}
