// Package tokenizer turns text into the token ids of a BERT model, as Hugging Face's tokenizer.json describes.
// It reads the two kinds that sentence encoders use: WordPiece, and SentencePiece's unigram model.
package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"
)

// maxBytes is how much of a text is looked at. It is far more than any model's tokens can cover.
const maxBytes = 64 << 10

// file is the part of tokenizer.json that is read.
type file struct {
	AddedTokens []struct {
		ID      int
		Content string
	} `json:"added_tokens"`
	Normalizer normalizer
	Model      struct {
		Type     string
		UnkToken string `json:"unk_token"`
		UnkID    int    `json:"unk_id"`
		Vocab    json.RawMessage
	}
}

type normalizer struct {
	Type         string
	Lowercase    bool
	StripAccents *bool `json:"strip_accents"`
	Normalizers  []normalizer
}

// vocabulary is one kind of tokenizer.
type vocabulary interface {
	words(text string) iter.Seq[string]
	appendWord(ids []int, word string) []int
}

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	vocabulary vocabulary
	// A special token, such as [SEP], stands for itself wherever it is written.
	special     map[string]int
	findSpecial *regexp.Regexp
	first, last int
}

// Parse reads a tokenizer.json.
func Parse(data []byte) (*Tokenizer, error) {
	var f file
	err := json.Unmarshal(data, &f)
	if err != nil {
		return nil, err
	}
	t := &Tokenizer{special: map[string]int{}}
	var patterns []string
	for _, token := range f.AddedTokens {
		if token.Content != "" {
			t.special[token.Content] = token.ID
			patterns = append(patterns, regexp.QuoteMeta(token.Content))
		}
	}
	var first, last string
	switch f.Model.Type {
	case "WordPiece":
		first, last = "[CLS]", "[SEP]"
		t.vocabulary, err = newWordPiece(f)
	case "Unigram":
		first, last = "<s>", "</s>"
		t.vocabulary, err = newUnigram(f)
	default:
		err = fmt.Errorf("its type is %q, and only WordPiece and Unigram can be read", f.Model.Type)
	}
	if err != nil {
		return nil, err
	}
	var hasFirst, hasLast bool
	t.first, hasFirst = t.special[first]
	t.last, hasLast = t.special[last]
	if !hasFirst || !hasLast {
		return nil, errors.New("it lacks the tokens " + first + " and " + last)
	}
	t.findSpecial, err = regexp.Compile(strings.Join(patterns, "|"))
	return t, err
}

// IDs returns at most limit tokens, the two that mark the ends included, and reports whether some text was left out.
func (t *Tokenizer) IDs(text string, limit int) (ids []int, truncated bool) {
	truncated = len(text) > maxBytes
	text = strings.ToValidUTF8(text[:min(len(text), maxBytes)], "")
	ids = []int{t.first}
	for text != "" && len(ids) < limit {
		plain, special := text, ""
		if at := t.findSpecial.FindStringIndex(text); at != nil {
			plain, special = text[:at[0]], text[at[0]:at[1]]
		}
		for word := range t.vocabulary.words(plain) {
			if ids = t.vocabulary.appendWord(ids, word); len(ids) >= limit {
				break
			}
		}
		if special != "" {
			ids = append(ids, t.special[special])
		}
		text = text[len(plain)+len(special):]
	}
	if len(ids) >= limit {
		ids, truncated = ids[:limit-1], true
	}
	return append(ids, t.last), truncated
}
