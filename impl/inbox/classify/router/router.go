// Package router picks the action for a free-form message, without a language model.
//
// It answers two questions separately: which action is likeliest, and whether the message fits that action at all.
// The evidence comes from the word model and, if there is an encoder, the meaning model. How good a fit has to be is
// found anew for each inbox, by routing examples that were held out of training and texts that belong nowhere.
package router

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/inbox/classify/meaningmodel"
	"github.com/switchboard/switchboard/impl/inbox/classify/svm"
	"github.com/switchboard/switchboard/impl/inbox/classify/wordmodel"
	"github.com/switchboard/switchboard/impl/platform/encoder"
)

// Confidence has three bands.
const (
	// Cutoff is the confidence below which a message fits no action.
	Cutoff = 0.3
	// Sure is the confidence from which a second opinion is not worth its cost.
	Sure = 0.7
)

// MaxExample is how many characters of one example are learnt.
const MaxExample = 2000

// Action is what is known of one destination.
type Action struct {
	Name        string
	Description string
	Examples    []string
	// OffTopic marks the action whose examples belong nowhere. They say nothing of how well a message must fit.
	OffTopic bool
}

// Lessons is all that a model is made from.
type Lessons struct {
	Actions []Action
	// Vectors has one for each of Texts. It is nil without an encoder.
	Vectors map[string]encoder.Vector
	// Encode gives the vector of a message's passage. It is nil without an encoder.
	Encode func(text string) (encoder.Vector, error)
	// ByWords and ByMeaning replace the package's settings unless they are zero.
	ByWords, ByMeaning Settings
}

// Texts lists all that needs a vector before actions can be learnt with an encoder.
func Texts(actions []Action) []string {
	texts, _ := labelledTexts(actions)
	return append(texts, strays()...)
}

var separatorsToSpaces = strings.NewReplacer("_", " ", "-", " ", ".", " ")

func labelledTexts(actions []Action) (texts []string, labels []svm.Label) {
	for i, action := range actions {
		name := separatorsToSpaces.Replace(action.Name)
		for j, text := range append([]string{name, action.Description}, action.Examples...) {
			if text = strings.TrimSpace(fmt.Sprintf("%.*s", MaxExample, text)); text != "" {
				texts, labels = append(texts, text), append(labels, svm.Label{Action: i, Example: j >= 2})
			}
		}
	}
	return texts, labels
}

// Guess is the likeliest action, however unlikely. Action is empty when there is nothing to go by.
type Guess struct {
	Action     string
	Confidence float64
}

// Model is a trained router. It never changes, and is safe for concurrent use.
type Model struct {
	lessons Lessons
	scorer  scorer
	// allowance lowers the fit that is asked of an action of which less is known than of most.
	allowance []float64
	// byWords serves without an encoder, and when the encoder fails.
	byWords, byMeaning scale
	calibratedOn       []Action
}

// Train builds a model and calibrates it. The same lessons always give the same model.
// Its only error is that of ctx.
func Train(ctx context.Context, lessons Lessons) (*Model, error) {
	m, err := newModel(ctx, lessons)
	if err != nil {
		return nil, err
	}
	return m, m.calibrate(ctx)
}

// Retrain is Train for lessons that have the model's encoder. If few of the texts have changed since the model was
// calibrated, it keeps the calibration, which saves half of the time or more.
func (m *Model) Retrain(ctx context.Context, lessons Lessons) (*Model, error) {
	if !fewChanges(m.calibratedOn, lessons.Actions) {
		return Train(ctx, lessons)
	}
	next, err := newModel(ctx, lessons)
	next.calibratedOn, next.byWords, next.byMeaning = m.calibratedOn, m.byWords, m.byMeaning
	return next, err
}

// fewChanges reports whether under one text in a hundred has been added, removed or moved to another action.
func fewChanges(before, after []Action) bool {
	type lesson struct{ action, text string }
	balance := map[lesson]int{}
	for sign, actions := range map[int][]Action{1: before, -1: after} {
		texts, labels := labelledTexts(actions)
		for i, text := range texts {
			balance[lesson{actions[labels[i].Action].Name, text}] += sign
		}
	}
	total := len(balance)
	maps.DeleteFunc(balance, func(_ lesson, sum int) bool { return sum == 0 })
	return 100*len(balance) < total
}

func newModel(ctx context.Context, lessons Lessons) (m *Model, err error) {
	lessons.ByWords, lessons.ByMeaning = cmp.Or(lessons.ByWords, ByWords), cmp.Or(lessons.ByMeaning, ByMeaning)
	m = &Model{lessons: lessons, allowance: allowances(lessons.Actions)}
	texts, labels := labelledTexts(lessons.Actions)
	m.scorer, err = trainScorer(ctx, lessons, texts, labels)
	return m, err
}

// scorer is the two models. It has no meaning model without an encoder.
type scorer struct {
	words   *wordmodel.Model
	meaning *meaningmodel.Model
}

func trainScorer(ctx context.Context, lessons Lessons, texts []string, labels []svm.Label) (s scorer, err error) {
	s.words, err = wordmodel.Train(ctx, texts, labels, len(lessons.Actions))
	if err != nil || lessons.Vectors == nil || len(texts) == 0 {
		return s, err
	}
	vectors := make([]encoder.Vector, len(texts))
	for i, text := range texts {
		vectors[i] = lessons.Vectors[text]
	}
	s.meaning, err = meaningmodel.Train(ctx, vectors, labels, len(lessons.Actions))
	return s, err
}

// Classify reads the subject and the passages of the body. If the encoder fails, it returns the error together with
// the word model's guess.
func (m *Model) Classify(subject, body string) (guess Guess, err error) {
	if m.scorer.meaning != nil {
		var message []passage
		if message, err = m.readWithEncoder(subject, body); err == nil {
			return m.guess(message, m.lessons.ByMeaning, m.byMeaning), nil
		}
	}
	return m.guess(m.readWords(subject, passages(body)), m.lessons.ByWords, m.byWords), err
}

func (m *Model) guess(message []passage, settings Settings, scale scale) Guess {
	v, found := m.judge(message, settings, noAction)
	if !found {
		return Guess{}
	}
	return Guess{Action: m.lessons.Actions[v.action].Name, Confidence: scale.confidence(v)}
}

// readWords returns the subject, and then the parts of the body.
func (m *Model) readWords(subject string, parts []string) []passage {
	message := []passage{m.scorer.readWords(subject)}
	for _, part := range parts {
		message = append(message, m.scorer.readWords(part))
	}
	return message
}

// These bound the encoder's time for a message, however long it is.
const (
	// MaxTokens is how much of one text the encoder reads.
	MaxTokens = 96
	// It reads a body's first passages, where most writers come to the point, and those whose words fit best.
	firstPassages, encodedPassages = 3, 6
)

func (m *Model) readWithEncoder(subject, body string) ([]passage, error) {
	parts := passages(body)
	if len(parts) == 2 && len(body) <= maxPassage {
		parts = []string{body} // two short sentences are usually one thought
	}
	message := m.readWords(subject, parts)
	message = append(message[:1], slices.DeleteFunc(message[1:], func(p passage) bool { return p.text == "" })...)
	if len(message) > 1+encodedPassages {
		slices.SortStableFunc(message[1+firstPassages:], func(a, b passage) int {
			return cmp.Compare(b.bestWordFit(), a.bestWordFit())
		})
		message = message[:1+encodedPassages]
	}
	for i, p := range message {
		if p.text == "" {
			continue
		}
		vector, err := m.lessons.Encode(p.text)
		if err != nil {
			return nil, err
		}
		m.scorer.addMeaning(&message[i], vector)
	}
	return message, nil
}
