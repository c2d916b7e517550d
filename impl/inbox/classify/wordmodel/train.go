package wordmodel

import (
	"math"
	"math/rand/v2"
	"slices"
)

// These were chosen on a split of Banking77's training data.
const (
	cost       = 2    // of a text on the wrong side of the plane; twice that for a name or a description
	offsetRate = 0.6  // how freely the plane moves off the origin
	tolerance  = 0.1  // the error at which training stops
	maxPasses  = 30   // over the texts, for one action
	negligible = 0.01 // a weight too small to keep

	missShare    = 0.03 // of an inbox's own examples may miss the threshold
	minThreshold = 0.04 // about one word of substance in common
	maxThreshold = 0.14 // examples are more alike than real messages are
)

// MaxExample is how many characters of one example are learnt.
const MaxExample = 2000

// sample is one training text.
type sample struct {
	vector
	action  int
	example bool // as opposed to a name or a description
}

// Train builds a model. The same actions always give the same model.
func Train(actions []Action) *Model {
	var texts [][]feature
	var samples []sample
	for i, action := range actions {
		for j, text := range append([]string{action.Name, action.Description}, action.Examples...) {
			if found := features(firstRunes(text, MaxExample)); len(found) > 0 {
				texts = append(texts, found)
				samples = append(samples, sample{action: i, example: j >= 2})
			}
		}
	}
	m := &Model{vocabulary: newVocabulary(texts)}
	for i, text := range texts {
		samples[i].vector = m.vocabulary.vector(text)
	}
	size := len(m.vocabulary.rarity)
	m.separators, m.centres = make(matrix, size), make(matrix, size)
	var fits []float64
	for i, action := range actions {
		weights, offset := separate(samples, i, size)
		m.separators.addColumn(i, weights, negligible)
		mean, heldOut := centre(samples, i, size)
		m.centres.addColumn(i, mean, 0)
		fits = append(fits, heldOut...)
		m.actions = append(m.actions, trainedAction{name: action.Name, offset: float64(offset)})
	}
	slices.Sort(fits)
	for i, action := range actions {
		m.actions[i].threshold = threshold(fits, len(action.Examples))
	}
	return m
}

// separate finds the plane between one action's texts and all others: a linear support vector machine with
// squared hinge loss, by coordinate descent on its dual (Hsieh and others, 2008).
func separate(samples []sample, action, size int) (weights []float32, offset float32) {
	weights = make([]float32, size)
	dual := make([]float32, len(samples))
	active := make([]int, len(samples))
	for i := range active {
		active[i] = i
	}
	order := rand.New(rand.NewPCG(1, uint64(action)))
	for pass := range maxPasses {
		order.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		var worst float32
		active = slices.DeleteFunc(active, func(i int) bool {
			side, slack := float32(-1), float32(0.5/cost)
			if samples[i].action == action {
				side = 1
				if !samples[i].example {
					slack /= 2
				}
			}
			gradient := side*(dot(samples[i].all, weights)+offset) - 1 + slack*dual[i]
			if dual[i] == 0 && gradient >= 0 {
				return pass > 0 && gradient > 0.1 // well clear of the plane, and unlikely to matter again
			}
			step := max(-gradient/(1+offsetRate+slack), -dual[i])
			dual[i] += step
			addScaled(weights, samples[i].all, side*step)
			offset += offsetRate * side * step
			worst = max(worst, gradient, -gradient)
			return false
		})
		if worst < tolerance {
			break
		}
	}
	return weights, offset
}

// centre returns the direction of an action's texts, and how well each example fits the others without it.
func centre(samples []sample, action, size int) (mean []float32, heldOut []float64) {
	mean = make([]float32, size)
	var own []sample
	for _, s := range samples {
		if s.action == action && len(s.topical) > 0 {
			own = append(own, s)
			addScaled(mean, s.topical, 1)
		}
	}
	var squared float64
	for _, s := range own {
		squared += float64(dot(s.topical, mean))
	}
	for _, s := range own {
		if s.example && len(own) > 1 {
			shared := float64(dot(s.topical, mean))
			heldOut = append(heldOut, (shared-1)/math.Sqrt(squared-2*shared+1))
		}
	}
	length := float32(math.Sqrt(max(squared, 1)))
	for i := range mean {
		mean[i] /= length
	}
	return mean, heldOut
}

// threshold is the fit that a message needs. It is set so that all but a few of the inbox's own examples
// would pass, and is lower for an action of which little is known.
func threshold(sortedFits []float64, examples int) float64 {
	if len(sortedFits) == 0 {
		return minThreshold
	}
	usual := min(sortedFits[int(missShare*float64(len(sortedFits)))], maxThreshold)
	return max(minThreshold, usual*float64(examples)/float64(examples+1))
}

// matrix holds a sparse row for each feature, with a column for each action.
type matrix [][]entry

func (m matrix) addColumn(column int, values []float32, ignoreBelow float32) {
	for row, value := range values {
		if value > ignoreBelow || value < -ignoreBelow {
			m[row] = append(m[row], entry{int32(column), value})
		}
	}
}

func (m matrix) times(vector []entry, columns int) []float32 {
	product := make([]float32, columns)
	for _, e := range vector {
		addScaled(product, m[e.index], e.value)
	}
	return product
}
