package tokenizer

import (
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWord is the length, in characters, above which a word is unknown.
const maxWord = 100

// wordPiece is BERT's own tokenizer. It takes the longest known piece of a word, again and again.
type wordPiece struct {
	ids                     map[string]int
	unknown                 int
	lowercase, stripAccents bool
}

func newWordPiece(f file) (*wordPiece, error) {
	if f.Normalizer.Type != "BertNormalizer" {
		return nil, fmt.Errorf("its normalizer is %q, and only BertNormalizer can be read", f.Normalizer.Type)
	}
	w := &wordPiece{lowercase: f.Normalizer.Lowercase, stripAccents: f.Normalizer.Lowercase}
	if f.Normalizer.StripAccents != nil {
		w.stripAccents = *f.Normalizer.StripAccents
	}
	err := json.Unmarshal(f.Model.Vocab, &w.ids)
	w.unknown = w.ids[f.Model.UnkToken]
	return w, err
}

// words splits at spaces, and makes a word of each punctuation mark and ideograph.
func (w *wordPiece) words(text string) iter.Seq[string] {
	if w.stripAccents {
		text = norm.NFD.String(text)
	}
	var spaced strings.Builder
	for _, r := range text {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			spaced.WriteByte(' ')
		case r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co):
		case w.stripAccents && unicode.Is(unicode.Mn, r):
		case unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) || isIdeograph(r):
			spaced.WriteString(" " + string(r) + " ")
		case w.lowercase:
			spaced.WriteRune(unicode.ToLower(r))
		default:
			spaced.WriteRune(r)
		}
	}
	return strings.FieldsSeq(spaced.String())
}

// isIdeograph leaves out the radicals and marks with which the Han script begins, as BERT does.
func isIdeograph(r rune) bool { return r >= 0x3400 && unicode.Is(unicode.Han, r) }

func (w *wordPiece) appendWord(ids []int, word string) []int {
	if utf8.RuneCountInString(word) > maxWord {
		return append(ids, w.unknown)
	}
	before := len(ids)
	for prefix := ""; word != ""; prefix = "##" {
		id, length := w.longestPiece(prefix, word)
		if length == 0 {
			return append(ids[:before], w.unknown)
		}
		ids, word = append(ids, id), word[length:]
	}
	return ids
}

func (w *wordPiece) longestPiece(prefix, word string) (id, length int) {
	for length := len(word); length > 0; length-- {
		if id, known := w.ids[prefix+word[:length]]; known {
			return id, length
		}
	}
	return 0, 0
}
