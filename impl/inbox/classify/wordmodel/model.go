// Package wordmodel picks the action for a free-form message, without a language model.
//
// It answers two questions separately. A linear model over words, phrases and runs of letters says which action is
// likeliest. The message's "fit", which is its cosine similarity to that action's texts without filler words, says
// whether it belongs there at all.
package wordmodel

import (
	"math"
	"slices"
)

// Confidence has three bands.
const (
	// Cutoff is the confidence below which a message fits no action.
	Cutoff = 0.3
	// Sure is the confidence from which a second opinion is not worth its cost.
	Sure = 0.7
)

const (
	subjectWeight = 2   // against one passage of the body
	fitWeight     = 0.5 // against the linear model, in choosing the action
	noFitPenalty  = 0.3 // for an action that shares no word of substance with the message
	sharpness     = 5   // turns a lead in score into odds
	// chanceFit discounts a body's best passage by the number of passages, since one of many fits by chance.
	chanceFit = 0.35
)

// Action is what is known of one destination.
type Action struct {
	Name        string
	Description string
	Examples    []string
}

// Guess is the likeliest action, however unlikely. Action is empty when there is nothing to go by.
type Guess struct {
	Action     string
	Confidence float64
}

// Model is a trained classifier. It never changes, and is safe for concurrent use.
type Model struct {
	actions    []trainedAction
	vocabulary vocabulary
	separators matrix
	centres    matrix
}

type trainedAction struct {
	name      string
	offset    float64
	threshold float64
}

// Classify reads the subject and each passage of the body, and lets each count by how well it fits any action.
func (m *Model) Classify(subject, body string) Guess {
	count := len(m.actions)
	if count == 0 {
		return Guess{}
	}
	scores, fits := make([]float64, count), make([]float64, count)
	var total float64
	parts := passages(body)
	for i, passage := range append([]string{subject}, parts...) {
		v := m.vocabulary.vector(features(passage))
		if len(v.all) == 0 {
			continue
		}
		margin, fit := m.separators.times(v.all, count), m.centres.times(v.topical, count)
		weight := math.Pow(float64(slices.Max(fit))+0.01, 3)
		discount := 1 + chanceFit*math.Log(float64(len(parts)))
		if i == 0 {
			weight, discount = weight*subjectWeight, 1
		}
		total += weight
		for a, action := range m.actions {
			scores[a] += weight * (float64(margin[a]) + action.offset + fitWeight*float64(fit[a]))
			fits[a] = max(fits[a], float64(fit[a])/discount)
		}
	}
	if total == 0 {
		return Guess{}
	}
	for a, fit := range fits {
		if fit == 0 {
			scores[a] -= noFitPenalty * total
		}
	}
	best := slices.Index(scores, slices.Max(scores))
	var rivals float64
	for _, score := range scores {
		rivals += math.Exp(sharpness * (score - scores[best]) / total)
	}
	return Guess{Action: m.actions[best].name, Confidence: confidence(fits[best]/m.actions[best].threshold, 1/rivals)}
}

// confidence is under Cutoff when the fit, as a multiple of the action's threshold, is under 1.
// Above that it grows with the fit and with the action's lead over its rivals.
func confidence(fit, lead float64) float64 {
	if fit < 1 {
		return Cutoff * fit
	}
	return Cutoff + (1-Cutoff)*lead*(1-1/(fit*fit))
}
