// Package wordmodel weighs a text against each action by its words, phrases and runs of letters. It needs no download,
// and reads any script.
package wordmodel

import (
	"context"
	"math"
	"slices"

	"github.com/switchboard/switchboard/impl/inbox/classify/svm"
)

// negligible is a weight too small to keep.
const negligible = 0.01

// Model never changes, and is safe for concurrent use.
type Model struct {
	vocabulary vocabulary
	separators matrix
	offsets    []float32
	centres    matrix
}

// Train learns texts, each of which has a label. Its only error is that of ctx.
func Train(ctx context.Context, texts []string, labels []svm.Label, actions int) (*Model, error) {
	var found [][]feature
	var kept []svm.Label
	for i, text := range texts {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if list := features(text); len(list) > 0 {
			found, kept = append(found, list), append(kept, labels[i])
		}
	}
	m := &Model{vocabulary: newVocabulary(found)}
	whole, topical := make([]sparse, len(found)), make([][]sparse, actions)
	for i, list := range found {
		v := m.vocabulary.vector(list)
		whole[i] = v.all
		topical[kept[i].Action] = append(topical[kept[i].Action], v.topical)
	}
	size := len(m.vocabulary.rarity)
	m.separators, m.centres = make(matrix, size), make(matrix, size)
	for action := range actions {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		weights, offset := svm.Separate(whole, kept, action, size)
		m.separators.addColumn(action, weights, negligible)
		m.offsets = append(m.offsets, offset)
		m.centres.addColumn(action, centre(topical[action], size), 0)
	}
	return m, nil
}

// Read gives three numbers for each action, or nil if the text has no word that the model knows. The margin says how
// likely the action is beside the others. The fit is the text's cosine with the action's texts, without filler words,
// and says whether it belongs there at all. The wording is the part of the margin that the text itself has earned.
func (m *Model) Read(text string) (margins, fits, wordings []float32) {
	v := m.vocabulary.vector(features(text))
	if len(v.all) == 0 {
		return nil, nil, nil
	}
	margins = m.separators.times(v.all, len(m.offsets))
	wordings = slices.Clone(margins)
	for action, offset := range m.offsets {
		margins[action] += offset
	}
	return margins, m.centres.times(v.topical, len(m.offsets)), wordings
}

// centre returns the direction of some vectors.
func centre(vectors []sparse, size int) []float32 {
	mean := make([]float32, size)
	for _, v := range vectors {
		v.AddTo(mean, 1)
	}
	var squared float64
	for _, v := range vectors {
		squared += float64(v.Dot(mean))
	}
	length := float32(math.Sqrt(max(squared, 1)))
	for i := range mean {
		mean[i] /= length
	}
	return mean
}

// matrix holds a row for each feature, with a column for each action.
type matrix []sparse

func (m matrix) addColumn(column int, values []float32, ignoreBelow float32) {
	for row, value := range values {
		if value > ignoreBelow || value < -ignoreBelow {
			m[row] = append(m[row], entry{int32(column), value})
		}
	}
}

func (m matrix) times(vector sparse, columns int) []float32 {
	product := make([]float32, columns)
	for _, e := range vector {
		m[e.index].AddTo(product, e.value)
	}
	return product
}
