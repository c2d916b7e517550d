// Package svm finds the plane between one action's texts and all others: a linear support vector machine with squared
// hinge loss, by coordinate descent on its dual (Hsieh and others, 2008).
package svm

import (
	"math/rand/v2"
	"slices"
)

const (
	cost       = 2   // of a text on the wrong side of the plane; twice that for a name or a description
	offsetRate = 0.6 // how freely the plane moves off the origin
	tolerance  = 0.1 // the error at which training stops
	maxPasses  = 30  // over the texts, for one action
)

// Vector is a text as numbers. Its length is at most 1.
type Vector interface {
	Dot(weights []float32) float32
	AddTo(weights []float32, factor float32)
}

// Label says what a training text is.
type Label struct {
	Action int
	// Example is false for a name or a description.
	Example bool
}

// Separate returns a plane that is about 1 on the action's vectors, and -1 or less on the others. Each vector has a
// label, and size numbers. The same input always gives the same plane.
func Separate[V Vector](vectors []V, labels []Label, action, size int) (weights []float32, offset float32) {
	weights = make([]float32, size)
	dual := make([]float32, len(vectors))
	active := make([]int, len(vectors))
	for i := range active {
		active[i] = i
	}
	order := rand.New(rand.NewPCG(1, uint64(action)))
	for pass := range maxPasses {
		order.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		var worst float32
		active = slices.DeleteFunc(active, func(i int) bool {
			side, slack := float32(-1), float32(0.5/cost)
			if labels[i].Action == action {
				side = 1
				if !labels[i].Example {
					slack /= 2
				}
			}
			gradient := side*(vectors[i].Dot(weights)+offset) - 1 + slack*dual[i]
			if dual[i] == 0 && gradient >= 0 {
				return pass > 0 && gradient > 0.1 // well clear of the plane, and unlikely to matter again
			}
			step := max(-gradient/(1+offsetRate+slack), -dual[i])
			dual[i] += step
			vectors[i].AddTo(weights, side*step)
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
