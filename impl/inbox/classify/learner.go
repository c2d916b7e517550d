package classify

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/classify/router"
	"github.com/switchboard/switchboard/impl/inbox/learning"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/encoder"
	"github.com/switchboard/switchboard/models"
)

const (
	// smallInbox is how many examples can be learnt in a fraction of a second.
	smallInbox = 1000
	// Staff wait this long at most for a change to be learnt.
	changeWait, importWait = 2 * time.Second, 20 * time.Second
)

// Learner trains the router in the background, whenever the examples or the encoder have changed. Messages are routed
// by the last model until the next is ready.
type Learner struct {
	catalog  *catalog.Catalog
	encoders *encoder.Keeper
	loop     learning.Loop
	vectors  learning.Vectors

	current atomic.Pointer[learnt]
	// started is closed when there is a first model, or none can be made for now.
	started     chan struct{}
	markStarted func()
}

// learnt is a model and what it was made from.
type learnt struct {
	model   *router.Model
	actions []router.Action
	encoder *encoder.Encoder
}

// NewLearner learns nothing until Run is called.
func NewLearner(db *models.DB, c *catalog.Catalog, encoders *encoder.Keeper, clock *clock.Clock, log *slog.Logger) *Learner {
	l := &Learner{
		catalog: c, encoders: encoders, started: make(chan struct{}),
		loop:    learning.Loop{Clock: clock, Log: log},
		vectors: learning.Vectors{DB: db, Use: "example", MaxTokens: router.MaxTokens},
	}
	l.markStarted = sync.OnceFunc(func() { close(l.started) })
	c.OnChange(l.loop.Changed)
	encoders.OnChange(l.loop.Changed)
	return l
}

// Run learns until ctx ends.
func (l *Learner) Run(ctx context.Context) {
	defer l.markStarted()
	l.loop.Run(ctx, l.learn)
}

func (l *Learner) learn(ctx context.Context, round learning.Round) error {
	defer l.markStarted()
	snapshot, err := l.catalog.Current()
	if err != nil {
		return err
	}
	actions := trainingSet(snapshot)
	if l.current.Load() == nil {
		// A server that has just started gets a model at once, from a sample of the examples if there are many.
		if err := l.train(ctx, sample(actions), nil, nil); err != nil {
			return err
		}
		l.markStarted()
	}
	byWordsAlone := func() error {
		defer round.Usable()
		return l.train(ctx, actions, nil, nil)
	}
	e := l.encoders.Refresh().Encoder
	if len(actions) == 0 {
		e = nil
	}
	vectors, err := l.vectors.For(ctx, round, e, router.Texts(actions), byWordsAlone)
	switch {
	case errors.Is(err, learning.ErrOutdated):
		return nil
	case err != nil:
		return errors.Join(err, byWordsAlone())
	}
	return l.train(ctx, actions, e, vectors)
}

// train does nothing if the current model was made from the same.
func (l *Learner) train(
	ctx context.Context, actions []router.Action, e *encoder.Encoder, vectors map[string]encoder.Vector,
) (err error) {
	before := l.current.Load()
	if before != nil && before.encoder == e && reflect.DeepEqual(before.actions, actions) {
		return nil
	}
	lessons := router.Lessons{Actions: actions, Vectors: vectors}
	if e != nil {
		lessons.Encode = func(text string) (encoder.Vector, error) {
			encoding, err := e.Encode(text, router.MaxTokens)
			return encoding.Vector, err
		}
	}
	next := &learnt{actions: actions, encoder: e}
	if before != nil && before.encoder == e {
		next.model, err = before.model.Retrain(ctx, lessons)
	} else {
		next.model, err = router.Train(ctx, lessons)
	}
	if err == nil {
		l.current.Store(next)
	}
	return err
}

// guess waits only for the first model after a start.
func (l *Learner) guess(subject, body string) (router.Guess, error) {
	<-l.started
	current := l.current.Load()
	if current == nil {
		return router.Guess{}, errors.New("nothing has been learnt yet")
	}
	return current.model.Classify(subject, body)
}

// AwaitChange is called after staff have changed an action or rerouted a message. In a small inbox it returns once that
// has been learnt, so that their next try shows it. In a large one it returns at once.
func (l *Learner) AwaitChange(ctx context.Context) {
	if snapshot, err := l.catalog.Current(); err == nil && countExamples(trainingSet(snapshot)) <= smallInbox {
		l.loop.Wait(ctx, changeWait)
	}
}

// AwaitImport returns once the words of an import have been learnt, in an inbox of any size.
func (l *Learner) AwaitImport(ctx context.Context) { l.loop.Wait(ctx, importWait) }

// Progress is what a Learner has learnt, and what remains.
type Progress struct {
	Learning bool
	Examples int
	// Encoder names the one that routes messages now, or is empty.
	Encoder string
	// ToEncode is how many texts still need a vector.
	ToEncode int
}

// Progress never waits.
func (l *Learner) Progress() Progress {
	p := Progress{Learning: l.loop.Busy(), ToEncode: l.vectors.Left()}
	if current := l.current.Load(); current != nil {
		p.Examples = countExamples(current.actions)
		if current.encoder != nil {
			p.Encoder = current.encoder.Name
		}
	}
	return p
}

// trainingSet joins each action's examples with the messages that were rerouted to it.
func trainingSet(snapshot *catalog.Snapshot) []router.Action {
	var set []router.Action
	for _, action := range snapshot.Actions {
		set = append(set, router.Action{
			Name:        action.Name,
			Description: action.Description,
			Examples:    slices.Concat(action.Examples, snapshot.Corrections[action.Name]),
		})
	}
	if offTopic := snapshot.Corrections[inbox.General]; len(offTopic) > 0 {
		set = append(set, router.Action{Name: inbox.General, Examples: offTopic, OffTopic: true})
	}
	return set
}

func countExamples(actions []router.Action) (count int) {
	for _, action := range actions {
		count += len(action.Examples)
	}
	return count
}

// sample cuts a large inbox down to a small one.
func sample(actions []router.Action) []router.Action {
	if countExamples(actions) <= smallInbox {
		return actions
	}
	actions = slices.Clone(actions)
	for i, action := range actions {
		actions[i].Examples = action.Examples[:min(len(action.Examples), smallInbox/len(actions))]
	}
	return actions
}
