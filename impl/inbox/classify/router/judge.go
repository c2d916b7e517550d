package router

import (
	"math"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/platform/encoder"
)

const (
	subjectWeight = 2   // against one passage of the body
	noFitPenalty  = 0.3 // for an action that has nothing of substance in common with the message
	// usualSharpness turns a lead in score into odds, until an inbox's examples show better.
	usualSharpness = 5
	// chanceWording is what a text can have in common with an action by chance.
	chanceWording = 0.25
	noAction      = -1
)

// passage is a piece of a message with the evidence on it. Each list has a number for each action, or is nil.
type passage struct {
	text                                  string
	wordMargins, wordFits, wordings       []float32
	meaningMargins, meaningFits, nearests []float32
}

func (s scorer) readWords(text string) passage {
	p := passage{text: strings.TrimSpace(text)}
	p.wordMargins, p.wordFits, p.wordings = s.words.Read(p.text)
	return p
}

func (s scorer) addMeaning(p *passage, vector encoder.Vector) {
	p.meaningMargins, p.meaningFits, p.nearests = s.meaning.Read(vector)
}

func (p passage) bestWordFit() float32 {
	if p.wordFits == nil {
		return 0
	}
	return slices.Max(p.wordFits)
}

// weigh writes each action's score and fit. It reports false if there is no evidence that the settings count.
func (p passage) weigh(s Settings, scores, fits []float64) bool {
	clear(scores)
	clear(fits)
	for a, margin := range p.wordMargins {
		scores[a] = float64(margin) + s.WordFit*float64(p.wordFits[a])
		wording := max(0, float64(p.wordings[a])-chanceWording)
		fits[a] = (1 - s.MeaningShare) * (float64(p.wordFits[a]) + s.WordingFit*wording)
	}
	for a, margin := range p.meaningMargins {
		fit, nearest := float64(p.meaningFits[a]), float64(p.nearests[a])
		scores[a] += s.MeaningMargin*float64(margin) + s.MeaningFit*fit + s.Nearest*nearest
		fits[a] += s.MeaningShare * ((1-s.NearestShare)*fit + s.NearestShare*nearest)
	}
	for a := range scores {
		scores[a] /= 1 + s.MeaningMargin
	}
	return p.wordMargins != nil || p.meaningMargins != nil && s.MeaningShare > 0
}

// verdict is the likeliest action for a message.
type verdict struct {
	action int
	// fit says how well the message belongs to that action. It is 0 if they have nothing in common.
	fit float64
	// scores has one for each action, and the chosen action's is the highest.
	scores []float64
}

// judge takes the subject and then the body's passages, and lets each count by how well it fits any action. It passes
// over the action without, as if the inbox did not have it.
func (m *Model) judge(message []passage, s Settings, without int) (v verdict, found bool) {
	count := len(m.lessons.Actions)
	scores, fits := make([]float64, count), make([]float64, count)
	passageScores, passageFits := make([]float64, count), make([]float64, count)
	var total float64
	for i, p := range message {
		if !p.weigh(s, passageScores, passageFits) {
			continue
		}
		weight := math.Pow(slices.Max(passageFits)+0.01, 3)
		discount := 1 + s.ChanceFit*math.Log(float64(len(message)-1))
		if i == 0 {
			weight, discount = weight*subjectWeight, 1
		}
		total += weight
		for a := range count {
			scores[a] += weight * passageScores[a]
			fits[a] = max(fits[a], passageFits[a]/discount)
		}
	}
	if total == 0 || without != noAction && count == 1 {
		return verdict{}, false
	}
	for a := range scores {
		if scores[a] /= total; fits[a] == 0 {
			scores[a] -= noFitPenalty
		}
	}
	if without != noAction {
		scores[without] = math.Inf(-1)
	}
	v = verdict{action: slices.Index(scores, slices.Max(scores)), scores: scores}
	v.fit = fits[v.action] * math.Pow(v.lead(usualSharpness), s.LeadPower) / m.allowance[v.action]
	return v, true
}

// lead is the chosen action's share of the odds, from 0 to 1.
func (v verdict) lead(sharpness float64) float64 {
	var odds float64
	for _, score := range v.scores {
		odds += math.Exp(sharpness * (score - v.scores[v.action]))
	}
	return 1 / odds
}

// allowances is under 1 for an action with fewer examples than the one that the middle example belongs to. Its messages
// fit it less well than the held-out examples fit theirs.
func allowances(actions []Action) []float64 {
	var sizes []float64
	for _, action := range actions {
		if !action.OffTopic {
			sizes = append(sizes, slices.Repeat([]float64{float64(len(action.Examples))}, len(action.Examples))...)
		}
	}
	known := func(examples float64) float64 { return (examples + 2) / (examples + 3) }
	usual := known(quantile(sizes, 0.5))
	shares := make([]float64, len(actions))
	for i, action := range actions {
		shares[i] = min(1, known(float64(len(action.Examples)))/usual)
	}
	return shares
}
