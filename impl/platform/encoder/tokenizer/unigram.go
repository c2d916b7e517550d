package tokenizer

import (
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	wordStart = "▁"
	// unknownPenalty puts an unknown character this far below the least likely piece.
	unknownPenalty = 10
)

// unigram is SentencePiece's tokenizer. It cuts a word into the pieces that are likeliest together.
type unigram struct {
	pieces  map[string]piece
	unknown piece
	longest int // in bytes
}

type piece struct {
	id    int
	score float64
}

func newUnigram(f file) (*unigram, error) {
	precompiled := func(n normalizer) bool { return n.Type == "Precompiled" }
	if !precompiled(f.Normalizer) && !slices.ContainsFunc(f.Normalizer.Normalizers, precompiled) {
		return nil, errors.New("its normalizer is not SentencePiece's")
	}
	var entries [][2]any // each is a piece and its score
	if err := json.Unmarshal(f.Model.Vocab, &entries); err != nil {
		return nil, err
	}
	u := &unigram{pieces: make(map[string]piece, len(entries)), unknown: piece{id: f.Model.UnkID}}
	for id, entry := range entries {
		text, isText := entry[0].(string)
		score, isNumber := entry[1].(float64)
		if !isText || !isNumber {
			return nil, errors.New("its vocabulary is not a list of pieces and scores")
		}
		u.pieces[text] = piece{id, score}
		u.longest = max(u.longest, len(text))
		u.unknown.score = min(u.unknown.score, score-unknownPenalty)
	}
	return u, nil
}

// words applies SentencePiece's usual rule, nmt_nfkc. That is NFKC, except that it drops control characters, reads some
// invisible ones as spaces, and keeps the wide tilde.
func (*unigram) words(text string) iter.Seq[string] {
	parts := strings.Split(text, "～")
	for i, part := range parts {
		parts[i] = norm.NFKC.String(part)
	}
	return strings.FieldsSeq(strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("\t\n\f\r\u200b\u200c\u200d\u200e\u200f\u2581\ufeff\ufffd", r):
			return ' '
		case r > 0 && r < ' ' || r == 0x7f || r == 0x8f || r == 0x9f:
			return -1
		}
		return r
	}, strings.Join(parts, "～")))
}

// appendWord finds the best cut by the Viterbi algorithm.
func (u *unigram) appendWord(ids []int, word string) []int {
	word = wordStart + word
	// best[end] is the last piece of the best cut of word[:end], with the score of that whole cut.
	type step struct {
		piece
		length int
	}
	best := make([]step, len(word)+1)
	for start, r := range word {
		for length := 1; length <= min(max(u.longest, utf8.UTFMax), len(word)-start); length++ {
			p, known := u.pieces[word[start:start+length]]
			if !known && length == utf8.RuneLen(r) {
				p, known = u.unknown, true
			}
			p.score += best[start].score
			if end := &best[start+length]; known && (end.length == 0 || p.score > end.score) {
				*end = step{p, length}
			}
		}
	}
	before := len(ids)
	for end := len(word); end > 0; end -= best[end].length {
		// A run of unknown characters is one token.
		if id := best[end].id; id != u.unknown.id || len(ids) == before || ids[len(ids)-1] != id {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[before:])
	return ids
}
