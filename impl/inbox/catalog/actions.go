package catalog

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/precondition"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/schema"
	"github.com/switchboard/switchboard/models"
)

// These bound the time that the classifier takes to learn.
const (
	maxActions  = 250
	maxExamples = 20_000
)

// Actions returns every action, sorted by name.
func (c *Catalog) Actions() ([]models.InboxAction, error) {
	snapshot, err := c.Current()
	if err != nil {
		return nil, err
	}
	rows := make([]models.InboxAction, len(snapshot.Actions))
	for i, action := range snapshot.Actions {
		rows[i] = action.InboxAction
	}
	return rows, nil
}

// Action returns one action, or a 404.
func (c *Catalog) Action(name string) (models.InboxAction, error) {
	snapshot, err := c.Current()
	if err != nil {
		return models.InboxAction{}, err
	}
	action, found := snapshot.Find(name)
	if !found || action == snapshot.General {
		return models.InboxAction{}, problem.NotFound("action")
	}
	return action.InboxAction, nil
}

// CheckAction normalizes an action's addresses and examples, and refuses an action that cannot work.
func (c *Catalog) CheckAction(ctx context.Context, action *models.InboxAction) error {
	if strings.EqualFold(action.Name, inbox.General) {
		return problem.Invalid(
			"name: %q is for messages that fit no action. Its address is the settings' default_email, "+
				"and its handler their default_handler.", inbox.General)
	}
	if err := checkHandling("", action); err != nil {
		return err
	}
	if action.Email == "" && action.WebhookURL == "" {
		return problem.Invalid("email: an action needs a mail address, a webhook_url, or both.")
	}
	if err := checkSchema("parameters", action.Parameters); err != nil {
		return err
	}
	if err := checkSchema("response_schema", action.ResponseSchema); err != nil {
		return err
	}
	action.Examples = withExamples(nil, action.Examples)
	return c.checkHandler(ctx, *action)
}

func checkSchema(field, source string) error {
	if source == "" {
		return nil
	}
	if _, err := schema.Compile([]byte(source)); err != nil {
		return problem.Invalid("%s: not a usable JSON Schema: %s.", field, err)
	}
	return nil
}

// checkHandler lets staff keep or remove an action's handler. Only the owner may set or change one.
func (c *Catalog) checkHandler(ctx context.Context, action models.InboxAction) error {
	if action.Handler.IsZero() {
		return nil
	}
	if access.Caller(ctx).IsOwner() {
		return c.handlers.Check(ctx, action)
	}
	snapshot, err := c.Current()
	if err != nil {
		return err
	}
	if action.Handler != snapshot.Named(action.Name).Handler {
		return ownerOnly("handler: only the owner can set or change one.")
	}
	return nil
}

// ActionETag names the version of an action by its content.
func ActionETag(action models.InboxAction) string {
	action.UpdatedAt = time.Time{}
	return precondition.ETag(action)
}

// SaveAction creates or replaces an action that has passed CheckAction, if the one that it replaces meets the condition.
func (c *Catalog) SaveAction(ctx context.Context, action *models.InboxAction, condition precondition.Condition) error {
	return c.write(ctx, func(tx *models.Tx) error {
		var stored []models.InboxAction
		if err := tx.Find(&stored, "lower(name) = lower(?)", action.Name).Error; err != nil {
			return err
		}
		if err := precondition.Check(condition, "action", stored, ActionETag); err != nil {
			return err
		}
		if err := tx.Save(action).Error; err != nil {
			return err
		}
		return checkAllActions(tx)
	})
}

// SaveActions creates or replaces actions that have passed CheckAction. With prune it deletes all others, and returns
// their names.
func (c *Catalog) SaveActions(ctx context.Context, actions []models.InboxAction, prune bool) (deleted []string, err error) {
	if len(actions) > maxActions { // refused before the write, which it would keep busy
		return nil, problem.Invalid("That is %d actions: the limit is %d.", len(actions), maxActions)
	}
	err = c.write(ctx, func(tx *models.Tx) (err error) {
		if prune {
			if deleted, err = deleteAllBut(tx, actions); err != nil {
				return err
			}
		}
		for i := range actions {
			if err := tx.Save(&actions[i]).Error; err != nil {
				return err
			}
		}
		return checkAllActions(tx)
	})
	return deleted, err
}

func deleteAllBut(tx *models.Tx, kept []models.InboxAction) (deleted []string, err error) {
	var stored []string
	if err := tx.Model(&models.InboxAction{}).Order("name").Pluck("name", &stored).Error; err != nil {
		return nil, err
	}
	for _, name := range stored {
		if !slices.ContainsFunc(kept, func(action models.InboxAction) bool { return action.Name == name }) {
			deleted = append(deleted, name)
		}
	}
	if err := checkNoHookNames(tx, deleted...); err != nil {
		return nil, err
	}
	return deleted, tx.Delete(&models.InboxAction{}, "name IN ?", deleted).Error
}

// checkNoHookNames refuses to delete actions that a hook sends its messages to, since those would then go to the wrong people.
func checkNoHookNames(tx *models.Tx, actions ...string) error {
	var hooks []models.InboxHook
	if err := tx.Order("name").Find(&hooks).Error; err != nil {
		return err
	}
	for _, hook := range hooks {
		if slices.ContainsFunc(actions, func(name string) bool { return strings.EqualFold(name, hook.Action) }) {
			return problem.New(http.StatusConflict, "action_in_use",
				"The hook %s sends its messages to %s. Give it another action, or delete it, first.", hook.Name, hook.Action)
		}
	}
	return nil
}

// checkAllActions holds the actions as a whole to their limits.
func checkAllActions(tx *models.Tx) error {
	var all []models.InboxAction
	if err := tx.Select("name", "examples").Find(&all).Error; err != nil {
		return err
	}
	examples := 0
	byLowerName := map[string]string{}
	for _, action := range all {
		lower := strings.ToLower(action.Name)
		if other, taken := byLowerName[lower]; taken {
			return problem.New(http.StatusConflict, "name_taken",
				"The actions %s and %s differ only in letter case. Use one spelling.", other, action.Name)
		}
		byLowerName[lower] = action.Name
		examples += len(action.Examples)
	}
	if len(all) > maxActions || examples > maxExamples {
		return problem.Invalid("That would make %d actions with %d examples: the limits are %d and %d.",
			len(all), examples, maxActions, maxExamples)
	}
	return nil
}

// DeleteAction leaves the action's messages as they are.
func (c *Catalog) DeleteAction(ctx context.Context, name string) error {
	return c.write(ctx, func(tx *models.Tx) error {
		result := tx.Delete(&models.InboxAction{}, "lower(name) = lower(?)", name)
		if result.Error != nil {
			return result.Error
		}
		if result.RowsAffected == 0 {
			return problem.NotFound("action")
		}
		return checkNoHookNames(tx, name)
	})
}

// AddExamples adds texts to the actions that they are listed under, and counts those that were new.
func (c *Catalog) AddExamples(ctx context.Context, texts map[string][]string) (added int, err error) {
	err = c.write(ctx, func(tx *models.Tx) error {
		var actions []models.InboxAction
		if err := tx.Find(&actions, "name IN ?", slices.Collect(maps.Keys(texts))).Error; err != nil {
			return err
		}
		if len(actions) < len(texts) {
			return problem.NotFound("action")
		}
		for _, action := range actions {
			known := len(action.Examples)
			action.Examples = withExamples(action.Examples, texts[action.Name])
			added += len(action.Examples) - known
			if err := tx.Save(&action).Error; err != nil {
				return err
			}
		}
		return checkAllActions(tx)
	})
	return added, err
}

// withExamples appends texts to a copy of known, without blanks and repeats. The result is never nil.
func withExamples(known, texts []string) []string {
	all := append([]string{}, known...)
	seen := map[string]bool{}
	for _, text := range known {
		seen[text] = true
	}
	for _, text := range texts {
		text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
		if text != "" && !seen[text] {
			all = append(all, text)
			seen[text] = true
		}
	}
	return all
}

// WebhookURL reads an action's URL from the database, since a snapshot may not yet have what another node has just saved.
// It is empty if the action has none, or is gone.
func WebhookURL(db *gorm.DB, action string) (url string, err error) {
	query := db.Model(&models.InboxAction{}).Select("webhook_url").Where("lower(name) = lower(?)", action)
	if action == inbox.General {
		query = db.Model(&models.InboxSettings{}).Select("default_webhook_url")
	}
	err = query.Scan(&url).Error
	return url, err
}
