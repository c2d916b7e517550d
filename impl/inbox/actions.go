package inbox

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/schema"
	"github.com/switchboard/switchboard/models"
)

// These bound the time that the classifier takes to learn.
const (
	maxActions  = 250
	maxExamples = 20_000
)

// Actions returns every action, by name.
func (in *Inbox) Actions() ([]models.InboxAction, error) {
	c, err := in.catalog()
	if err != nil {
		return nil, err
	}
	rows := make([]models.InboxAction, len(c.actions))
	for i, a := range c.actions {
		rows[i] = a.InboxAction
	}
	return rows, nil
}

// Action returns one action.
func (in *Inbox) Action(name string) (models.InboxAction, error) {
	c, err := in.catalog()
	if err != nil {
		return models.InboxAction{}, err
	}
	if a, found := c.find(name); found && a != c.general {
		return a.InboxAction, nil
	}
	return models.InboxAction{}, problem.NotFound("action")
}

// CheckAction tidies what has only one meaning, and refuses what cannot work.
func (in *Inbox) CheckAction(ctx context.Context, a *models.InboxAction) (err error) {
	if strings.EqualFold(a.Name, General) {
		return problem.Invalid(
			"name: %q is for messages that fit no action. Its address is the settings' default_email.", General)
	}
	if a.Email, err = bareAddress("email", a.Email); err != nil {
		return err
	}
	if a.Repliers, err = tidyRepliers("repliers", a.Repliers); err != nil {
		return err
	}
	for field, source := range map[string]string{"parameters": a.Parameters, "response_schema": a.ResponseSchema} {
		if source == "" {
			continue
		}
		if _, err := schema.Compile([]byte(source)); err != nil {
			return problem.Invalid("%s: not a usable JSON Schema: %s.", field, err)
		}
	}
	a.Examples, _ = addExamples(nil, a.Examples)
	return in.checkHandler(ctx, *a)
}

// SaveActions creates or replaces actions that have passed CheckAction. With prune it deletes all others, and names them.
func (in *Inbox) SaveActions(ctx context.Context, actions []models.InboxAction, prune bool) (deleted []string, err error) {
	if len(actions) > maxActions { // refused before it can keep the writer from everybody else
		return nil, problem.Invalid("That is %d actions: the limit is %d.", len(actions), maxActions)
	}
	err = in.changeCatalog(ctx, func(tx *models.Tx) error {
		var stored []models.InboxAction
		if err := tx.Select("name").Order("name").Find(&stored).Error; err != nil {
			return err
		}
		for _, old := range stored {
			if prune && !slices.ContainsFunc(actions, func(a models.InboxAction) bool { return a.Name == old.Name }) {
				deleted = append(deleted, old.Name)
			}
		}
		if err := tx.Delete(&models.InboxAction{}, "name IN ?", deleted).Error; err != nil {
			return err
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

// checkAllActions holds the actions as a whole to their limits.
func checkAllActions(tx *models.Tx) error {
	var all []models.InboxAction
	if err := tx.Select("name", "examples").Find(&all).Error; err != nil {
		return err
	}
	examples, names := 0, map[string]string{}
	for _, a := range all {
		if other, taken := names[strings.ToLower(a.Name)]; taken {
			return problem.New(http.StatusConflict, "name_taken",
				"The actions %s and %s differ only in letter case. Use one spelling.", other, a.Name)
		}
		names[strings.ToLower(a.Name)], examples = a.Name, examples+len(a.Examples)
	}
	if len(all) > maxActions || examples > maxExamples {
		return problem.Invalid("That would make %d actions with %d examples: the limits are %d and %d.", len(all),
			examples, maxActions, maxExamples)
	}
	return nil
}

// DeleteAction leaves the action's messages as they are.
func (in *Inbox) DeleteAction(ctx context.Context, name string) error {
	return in.changeCatalog(ctx, func(tx *models.Tx) error {
		deleted := tx.Delete(&models.InboxAction{}, "lower(name) = lower(?)", name)
		if deleted.Error == nil && deleted.RowsAffected == 0 {
			return problem.NotFound("action")
		}
		return deleted.Error
	})
}

// AddExamples adds texts to the actions that they are listed under, and counts those that were new.
func (in *Inbox) AddExamples(ctx context.Context, texts map[string][]string) (added int, err error) {
	err = in.changeCatalog(ctx, func(tx *models.Tx) error {
		var actions []models.InboxAction
		if err := tx.Find(&actions, "name IN ?", slices.Collect(maps.Keys(texts))).Error; err != nil {
			return err
		}
		if len(actions) < len(texts) {
			return problem.NotFound("action")
		}
		for _, a := range actions {
			var fresh int
			a.Examples, fresh = addExamples(a.Examples, texts[a.Name])
			added += fresh
			if err := tx.Save(&a).Error; err != nil {
				return err
			}
		}
		return checkAllActions(tx)
	})
	return added, err
}

// addExamples skips blanks and repeats. Its list is never nil.
func addExamples(known, texts []string) (all []string, added int) {
	all = append([]string{}, known...)
	seen := map[string]bool{"": true}
	for _, text := range known {
		seen[text] = true
	}
	for _, text := range texts {
		if text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")); !seen[text] {
			all, seen[text] = append(all, text), true
		}
	}
	return all, len(all) - len(known)
}
