// Package classify chooses the action of a free-form message: with the built-in word model and, where that is unsure,
// by asking a language model.
package classify

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/classify/wordmodel"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/models"
)

// MaxExample is how many characters of one example are learnt.
const MaxExample = wordmodel.MaxExample

// trainingDelay lets a burst of changes to the catalog gather.
const trainingDelay = time.Second

// Decision is a choice of action.
type Decision struct {
	Action     *catalog.Action
	Method     string
	Confidence float64
	// Nearest is the word model's best guess, even if that was too weak to be chosen.
	Nearest string
	// Parameters is a JSON object that a language model read out of the text, or empty.
	Parameters string
}

// Classifier is safe for concurrent use.
type Classifier struct {
	Config  config.Classifier
	DB      *models.DB
	Catalog *catalog.Catalog
	Bridge  inbox.Bridge
	Budget  inbox.Budget
	Clock   *clock.Clock
	Log     *slog.Logger
	// Stopping ends when the server begins to stop. A question to a model ends with it.
	Stopping context.Context

	// mu lets one word model be trained at a time, since that may take seconds and much memory.
	mu    sync.Mutex
	model *wordmodel.Model
	// trainedOn is the version of the snapshot that model has learnt.
	trainedOn int64
}

// Guess asks only the word model.
func (c *Classifier) Guess(snapshot *catalog.Snapshot, subject, body string) Decision {
	guess := c.modelFor(snapshot).Classify(subject, body)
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
	return guess.Confidence < max(wordmodel.Sure, c.Config.Cutoff)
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

// KeepTrained trains the word model soon after each change to the catalog until ctx ends, so that a request seldom has to.
func (c *Classifier) KeepTrained(ctx context.Context) {
	for c.Clock.Sleep(ctx, trainingDelay) {
		changed := c.Catalog.NextChange()
		if snapshot, err := c.Catalog.Current(); err == nil {
			go c.modelFor(snapshot) // training cannot be interrupted, and must not hold up a stop
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// modelFor returns a word model that has learnt all that a snapshot holds, and perhaps later changes too.
func (c *Classifier) modelFor(snapshot *catalog.Snapshot) *wordmodel.Model {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.trainedOn >= snapshot.Version {
		return c.model
	}
	if newest, err := c.Catalog.Current(); err == nil && newest.Version > snapshot.Version {
		snapshot = newest
	}
	c.model = wordmodel.Train(trainingSet(snapshot))
	c.trainedOn = snapshot.Version
	return c.model
}

// trainingSet joins each action's examples with the messages that were rerouted to it.
func trainingSet(snapshot *catalog.Snapshot) []wordmodel.Action {
	var set []wordmodel.Action
	for _, action := range snapshot.Actions {
		set = append(set, wordmodel.Action{
			Name:        action.Name,
			Description: action.Description,
			Examples:    slices.Concat(action.Examples, snapshot.Corrections[action.Name]),
		})
	}
	if offTopic := snapshot.Corrections[inbox.General]; len(offTopic) > 0 {
		set = append(set, wordmodel.Action{Name: inbox.General, Examples: offTopic})
	}
	return set
}
