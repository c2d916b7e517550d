package models

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWord is in bytes. PostgreSQL's limit is 2 KiB.
const maxWord = 600

// words is what both databases index and look for. Their own parsers would disagree with each other, and depend on a locale.
//
// A word is letters and digits, so nothing that a person types is read as an operator. It is in lower case and has no
// accents. In a script without spaces each character is a word, so that a longer one is found as a phrase.
func words(texts ...string) (found []string) {
	var word []byte
	end := func() {
		if len(word) > 0 {
			found, word = append(found, string(word)), word[:0]
		}
	}
	alone := false
	for _, r := range norm.NFD.String(strings.Join(texts, " ")) {
		switch {
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			unspaced := r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) ||
				isFirstJamo(r)
			if unspaced || alone && !unicode.Is(unicode.Hangul, r) {
				end()
			}
			alone = unspaced || alone && unicode.Is(unicode.Hangul, r)
		case !unicode.IsMark(r):
			end()
			continue
		case len(word) == 0 || r <= 0x36f || unicode.Is(unicode.Variation_Selector, r):
			continue
		}
		if len(word) < maxWord {
			// By way of upper case, so that a final sigma is a sigma.
			word = utf8.AppendRune(word, unicode.ToLower(unicode.ToUpper(r)))
		}
	}
	end()
	return found
}

// isFirstJamo is true of the letters with which a Korean syllable starts, once it has been taken apart.
func isFirstJamo(r rune) bool { return r >= 0x1100 && r <= 0x115f }
