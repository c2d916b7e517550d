// Package meaningmodel weighs a text against each action by the vectors of a sentence encoder.
package meaningmodel

import (
	"context"

	"github.com/viterin/vek/vek32"

	"github.com/switchboard/switchboard/impl/inbox/classify/svm"
	"github.com/switchboard/switchboard/impl/platform/encoder"
)

// Model never changes, and is safe for concurrent use.
type Model struct{ actions []action }

type action struct {
	separator, centre []float32
	offset            float32
	texts             []dense
}

type dense encoder.Vector

func (d dense) Dot(weights []float32) float32 { return vek32.Dot(d, weights) }

func (d dense) AddTo(weights []float32, factor float32) {
	for i, value := range d {
		weights[i] += factor * value
	}
}

// Train learns vectors, of which there is at least one, and each has a label. Its only error is that of ctx.
func Train(ctx context.Context, vectors []encoder.Vector, labels []svm.Label, actions int) (*Model, error) {
	m := &Model{actions: make([]action, actions)}
	all, size := make([]dense, len(vectors)), len(vectors[0])
	for i, vector := range vectors {
		all[i] = dense(vector)
		a := &m.actions[labels[i].Action]
		a.texts = append(a.texts, all[i])
	}
	for i := range m.actions {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		a := &m.actions[i]
		a.separator, a.offset = svm.Separate(all, labels, i, size)
		a.centre = make([]float32, size)
		for _, text := range a.texts {
			text.AddTo(a.centre, 1)
		}
		vek32.DivNumber_Inplace(a.centre, max(vek32.Norm(a.centre), 1))
	}
	return m, nil
}

// Read gives three numbers for each action: the margin, which says how likely it is beside the others; the cosine with
// the mean of its texts; and the cosine with the nearest of them.
func (m *Model) Read(vector encoder.Vector) (margins, fits, nearest []float32) {
	count := len(m.actions)
	margins, fits, nearest = make([]float32, count), make([]float32, count), make([]float32, count)
	for i, a := range m.actions {
		margins[i] = dense(vector).Dot(a.separator) + a.offset
		fits[i] = max(0, dense(vector).Dot(a.centre))
		for _, text := range a.texts {
			nearest[i] = max(nearest[i], text.Dot(vector))
		}
	}
	return margins, fits, nearest
}
