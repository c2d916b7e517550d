package main

import (
	"slices"
	"strings"

	"github.com/viterin/vek/vek32"

	"github.com/switchboard/switchboard/impl/platform/encoder"
)

// baseline sends a message to the action whose mean vector is nearest. Its cut-off is chosen in hindsight, to refuse as
// much off-topic text as the router did.
func baseline(in inbox, vectors *vectorCache, refused share) (r result, err error) {
	var right, offTopic []float64
	for _, d := range in.draws {
		centres := make([]encoder.Vector, len(d.actions))
		for i, action := range d.actions {
			centres[i] = make(encoder.Vector, vectors.encoder.Dimensions())
			for _, text := range append([]string{strings.ReplaceAll(action.Name, "_", " ")}, action.Examples...) {
				vector, err := vectors.encode(strings.TrimSpace(text))
				if err != nil {
					return r, err
				}
				vek32.Add_Inplace(centres[i], vector)
			}
			vek32.DivNumber_Inplace(centres[i], vek32.Norm(centres[i]))
		}
		cosines := make([]float64, len(centres))
		for i, message := range slices.Concat(d.messages, d.offTopic) {
			vector, err := vectors.encode(strings.TrimSpace(message.text))
			if err != nil {
				return r, err
			}
			for j, centre := range centres {
				cosines[j] = vector.Cosine(centre)
			}
			best := slices.Max(cosines)
			if i >= len(d.messages) {
				offTopic = append(offTopic, best)
				continue
			}
			isRight := d.actions[slices.Index(cosines, best)].Name == message.intent
			if r.ranked.count(isRight); isRight {
				right = append(right, best)
			}
		}
	}
	slices.Sort(offTopic)
	cutoff := offTopic[max(refused.yes-1, 0)]
	passed := slices.DeleteFunc(right, func(cosine float64) bool { return cosine <= cutoff })
	r.routed, r.refused = share{len(passed), r.ranked.of}, refused
	return r, nil
}
