package wordmodel

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// kind is what a feature was made from.
type kind uint8

const (
	// These say what a text is about, and decide whether it fits an action at all.
	kindStem    kind = iota
	kindOpening      // a word's first letters, which stand in for its stem in any language
	kindTopic        // a line of related.txt
	kindPiece        // neighbouring characters in a script without spaces
	// These only help to choose between actions.
	kindFiller
	kindLetters // letters within a word, which survive typing mistakes and compounds
	kindPhrase  // two neighbouring words
	kindPair    // two words of substance near each other, in either order
	kinds
)

var kindWeight = [kinds]float64{
	kindStem: 1, kindOpening: 0.7, kindTopic: 1, kindPiece: 1,
	kindFiller: 1.3, kindLetters: 0.6, kindPhrase: 0.7, kindPair: 1,
}

const (
	pairReach  = 4
	baseRarity = 3 // higher than is usual, because counts from a few texts are noisy
)

// feature is a hash of some text, with its kind in the low bits.
type feature uint64

func newFeature(k kind, parts ...string) feature {
	hash := uint64(14695981039346656037) // FNV-1a, inline because this is the inner loop
	for _, part := range parts {
		for i := range len(part) {
			hash = (hash ^ uint64(part[i])) * 1099511628211
		}
		hash *= 1099511628211
	}
	return feature(hash<<3) | feature(k)
}

func (f feature) kind() kind    { return kind(f & 7) }
func (f feature) topical() bool { return f.kind() < kindFiller }

// features lists the features of a text in order, each once.
func features(text string) []feature {
	known := builtIn()
	var found []feature
	var previous string
	var substance []string
	for _, word := range words(text) {
		root, writing := stem(word), scriptOfWord(word)
		filler := known.filler[word] || writing == hiragana || !strings.ContainsFunc(word, unicode.IsLetter)
		switch {
		case filler:
			found = append(found, newFeature(kindFiller, word))
		case writing == unspaced:
			found = appendRuns(found, kindPiece, word, 4, 4)
		default:
			found = appendMeaning(found, word, root, known.topics[root])
			for _, near := range substance[max(0, len(substance)-pairReach):] {
				found = append(found, newFeature(kindPair, min(near, root), max(near, root)))
			}
			if writing == ideograph && len(substance) > 0 && substance[len(substance)-1] == previous {
				found = append(found, newFeature(kindPiece, previous, root))
			}
			substance = append(substance, root)
		}
		if writing != ideograph {
			found = appendRuns(found, kindLetters, " "+word+" ", 3, 4)
		}
		found = append(found, newFeature(kindPhrase, previous, root))
		previous = root
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func appendMeaning(found []feature, word, root string, topics []string) []feature {
	found = append(found, newFeature(kindStem, root), newFeature(kindOpening, opening(word)))
	for _, topic := range topics {
		found = append(found, newFeature(kindTopic, topic))
	}
	return found
}

// opening is longer in ASCII, where five letters would join "interview" and "interest".
func opening(word string) string {
	if word[0] < utf8.RuneSelf {
		return firstRunes(word, 6)
	}
	return firstRunes(word, 5)
}

// appendRuns adds every run of shortest to longest characters.
func appendRuns(found []feature, k kind, word string, shortest, longest int) []feature {
	starts := make([]int, 0, 32)
	for i := range word {
		starts = append(starts, i)
	}
	starts = append(starts, len(word))
	for length := shortest; length <= longest; length++ {
		for i := 0; i+length < len(starts); i++ {
			found = append(found, newFeature(k, word[starts[i]:starts[i+length]]))
		}
	}
	return found
}

func firstRunes(text string, count int) string {
	for i := range text {
		if count--; count < 0 {
			return text[:i]
		}
	}
	return text
}

// sparse is a vector that lists only its elements that are not zero.
type sparse []entry

type entry struct {
	index int32
	value float32
}

// vector is a text as the model sees it: whole, and its topical part alone. Each has length 1,
// less the share of the features that the model has never met.
type vector struct{ all, topical sparse }

// vocabulary numbers the features of the training texts and weighs them by rarity.
type vocabulary struct {
	index   map[feature]int32
	rarity  []float32
	unknown float32
}

func newVocabulary(texts [][]feature) vocabulary {
	v := vocabulary{index: map[feature]int32{}}
	for _, text := range texts {
		for _, f := range text {
			i, seen := v.index[f]
			if !seen {
				i = int32(len(v.rarity))
				v.index[f] = i
				v.rarity = append(v.rarity, 0)
			}
			v.rarity[i]++
		}
	}
	rarity := func(count float32) float32 {
		return float32(baseRarity + math.Log(float64(len(texts)+1)/float64(count+1)))
	}
	for i, count := range v.rarity {
		v.rarity[i] = rarity(count)
	}
	v.unknown = rarity(1)
	return v
}

func (v vocabulary) vector(text []feature) vector {
	result := vector{all: make(sparse, 0, len(text))}
	var all, topical float64
	for _, f := range text {
		weight := kindWeight[f.kind()]
		i, known := v.index[f]
		if known {
			weight *= float64(v.rarity[i])
			result.all = append(result.all, entry{i, float32(weight)})
		} else {
			weight *= float64(v.unknown)
		}
		all += weight * weight
		if f.topical() {
			topical += weight * weight
			if known {
				result.topical = append(result.topical, entry{i, float32(weight)})
			}
		}
	}
	scale(result.all, all)
	scale(result.topical, topical)
	return result
}

func scale(entries sparse, squaredLength float64) {
	factor := float32(1 / math.Sqrt(cmp.Or(squaredLength, 1)))
	for i := range entries {
		entries[i].value *= factor
	}
}

func (s sparse) Dot(dense []float32) float32 {
	var sum float32
	for _, e := range s {
		sum += e.value * dense[e.index]
	}
	return sum
}

func (s sparse) AddTo(dense []float32, factor float32) {
	for _, e := range s {
		dense[e.index] += factor * e.value
	}
}
