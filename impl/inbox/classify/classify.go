// Package classify chooses the action of a free-form message: with the built-in router and, where that is unsure,
// by asking a language model.
package classify

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/classify/router"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/models"
)

// Example is what the classifier learns from a message.
func Example(subject, body string) string {
	return fmt.Sprintf("%.*s", router.MaxExample, strings.TrimSpace(subject+"\n"+body))
}

// Decision is a choice of action.
type Decision struct {
	Action     *catalog.Action
	Method     string
	Confidence float64
	// Nearest is the router's best guess, even if that was too weak to be chosen.
	Nearest string
	// Parameters is a JSON object that a language model read out of the text, or empty.
	Parameters string
}

// Classifier is safe for concurrent use.
type Classifier struct {
	Config  config.Classifier
	DB      *models.DB
	Catalog *catalog.Catalog
	Learner *Learner
	Bridge  inbox.Bridge
	Budget  inbox.Budget
	Clock   *clock.Clock
	Log     *slog.Logger
	// Stopping ends when the server begins to stop. A question to a model ends with it.
	Stopping context.Context
}

// Guess asks no language model, and never waits for a change to be learnt.
func (c *Classifier) Guess(snapshot *catalog.Snapshot, subject, body string) Decision {
	if action, found := snapshot.Corrected(Example(subject, body)); found {
		return Decision{Action: action, Method: models.MethodBuiltIn, Confidence: 1, Nearest: action.Name}
	}
	guess, err := c.Learner.guess(subject, body)
	if err != nil {
		c.Log.Error("a message was routed with less than all that is known", "error", err)
	}
	decision := Decision{
		Action: snapshot.General, Method: models.MethodBuiltIn, Confidence: guess.Confidence, Nearest: guess.Action,
	}
	if action, found := snapshot.Find(guess.Action); found && guess.Confidence >= c.Config.Cutoff {
		decision.Action = action
	}
	return decision
}

// WantsModel reports whether a language model should be asked after a guess, if the budget allows it.
func (c *Classifier) WantsModel(snapshot *catalog.Snapshot, principal string, guess Decision) bool {
	if c.Config.Profile == "" || len(snapshot.Actions) == 0 || !inbox.MayUseModels(principal, snapshot.Settings) {
		return false
	}
	return guess.Confidence < max(router.Sure, c.Config.Cutoff)
}

// Classify decides as the intake would, for a text that is not stored.
func (c *Classifier) Classify(ctx context.Context, subject, body string) (Decision, error) {
	snapshot, err := c.Catalog.Current()
	if err != nil {
		return Decision{}, err
	}
	guess := c.Guess(snapshot, subject, body)
	caller := access.Caller(ctx).ID
	if !c.WantsModel(snapshot, caller, guess) {
		return guess, nil
	}
	var paid bool
	err = c.DB.Write(ctx, func(tx *models.Tx) (err error) {
		paid, err = c.Budget.Spend(tx, caller)
		return err
	})
	if err != nil {
		return Decision{}, err
	}
	if !paid {
		return guess, nil
	}
	decision := c.AskModel(ctx, snapshot, inbox.Quoted{Subject: subject, Body: body}, func(string) error { return nil })
	if decision == nil {
		return guess, nil
	}
	decision.Nearest = guess.Nearest
	return *decision, nil
}
