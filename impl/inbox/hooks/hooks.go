// Package hooks takes other services' signed webhooks. Each delivery becomes a message, and so has a sender's limits, and
// whatever handler and approval its action has.
package hooks

import (
	"context"
	"net/http"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/intake"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/secret"
	"github.com/switchboard/switchboard/impl/platform/webhook"
	"github.com/switchboard/switchboard/models"
)

const (
	maxHooks = 100
	// minSecret is the length of the shortest secret that someone may choose for GitHub's signature.
	minSecret = 16
)

// Hooks is safe for concurrent use.
type Hooks struct {
	DB      *models.DB
	Key     *secret.Key
	Catalog *catalog.Catalog
	Intake  *intake.Intake
	// Limiter holds each hook to a sender's rate.
	Limiter *access.Limiter
}

// List returns every hook, by name.
func (h *Hooks) List(ctx context.Context) (all []models.InboxHook, err error) {
	err = h.DB.Read(ctx).Order("name").Find(&all).Error
	return all, err
}

// Save creates or replaces a hook, and returns it with its secret. A name is the same in any letter case.
func (h *Hooks) Save(
	ctx context.Context, name string, given api.InboxHookRequest,
) (hook models.InboxHook, secret string, err error) {
	action, err := h.checkAction(ctx, given.Action)
	if err != nil {
		return hook, "", err
	}
	hook = models.InboxHook{Name: strings.ToLower(name), Action: action, Signature: string(given.Signature)}
	for _, event := range given.Events {
		hook.Events = append(hook.Events, strings.TrimSpace(event))
	}
	err = h.DB.Write(ctx, func(tx *models.Tx) (err error) {
		if secret, err = h.secretFor(tx, hook.Name, given); err != nil {
			return err
		}
		if err := tx.NoteSecret(h.Key.FingerprintOf(secret)); err != nil {
			return err
		}
		hook.SealedSecret = h.Key.Seal(secret)
		if err := tx.Save(&hook).Error; err != nil {
			return err
		}
		var count int64
		if err := tx.Model(&models.InboxHook{}).Count(&count).Error; err != nil || count <= maxHooks {
			return err
		}
		return problem.Invalid("The limit is %d hooks. Delete one first.", maxHooks)
	})
	return hook, secret, err
}

// checkAction returns an action's name as it is stored. Whoever has a hook's secret can start its action's handler, so
// that is for the owner to allow, as a sender's token is.
func (h *Hooks) checkAction(ctx context.Context, name string) (string, error) {
	snapshot, err := h.Catalog.Current()
	if err != nil {
		return "", err
	}
	action, found := snapshot.Find(name)
	switch {
	case !found:
		return "", problem.Invalid("action: there is none named %q.", name)
	case !action.Handler.IsZero() && !access.Caller(ctx).IsOwner():
		return "", problem.New(http.StatusForbidden, "missing_scope",
			"action: %s has a handler, and only the owner can let another service start it.", action.Name)
	}
	return action.Name, nil
}

// secretFor returns the secret that was given, or else the one that the hook has, or else a new one.
func (h *Hooks) secretFor(tx *models.Tx, name string, given api.InboxHookRequest) (secret string, err error) {
	var stored []models.InboxHook
	if err := tx.Find(&stored, "name = ?", name).Error; err != nil {
		return "", err
	}
	switch secret = strings.TrimSpace(given.Secret); {
	case secret != "" && given.NewSecret:
		return "", problem.Invalid("Give secret or new_secret, and not both.")
	case secret != "":
	case len(stored) == 0 || given.NewSecret:
		secret = webhook.NewSecret()
	default:
		if secret, err = h.Key.Open(stored[0].SealedSecret); err != nil {
			return "", problem.Invalid("The hook's secret was sealed under an earlier secret key. Give secret or new_secret.")
		}
	}
	switch {
	case given.Signature == api.InboxHookSignatureStandard && !webhook.IsSecret(secret):
		return "", problem.Invalid("secret: one for Standard Webhooks is whsec_ and 24 bytes or more in base64.")
	case len(secret) < minSecret:
		return "", problem.Invalid("secret: it needs at least %d characters.", minSecret)
	}
	return secret, nil
}

// Delete leaves the hook's messages as they are.
func (h *Hooks) Delete(ctx context.Context, name string) error {
	return h.DB.Write(ctx, func(tx *models.Tx) error {
		deleted := tx.Delete(&models.InboxHook{}, "name = ?", strings.ToLower(name))
		if deleted.Error == nil && deleted.RowsAffected == 0 {
			return problem.NotFound("hook")
		}
		return deleted.Error
	})
}
