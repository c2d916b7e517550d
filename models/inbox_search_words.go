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
// accents. In a script without spaces each character is a word, so that a longer word is found as a phrase.
func words(texts ...string) (found []string) {
	var word []byte
	endWord := func() {
		if len(word) > 0 {
			found = append(found, string(word))
			word = word[:0]
		}
	}
	// singleCharacter says that the current word is one character of a script without spaces.
	singleCharacter := false
	for _, r := range norm.NFD.String(strings.Join(texts, " ")) {
		switch {
		case startsSingleCharacter(r):
			endWord()
			singleCharacter = true
		case unicode.IsLetter(r) || unicode.IsNumber(r):
			// A Korean syllable has been taken apart into letters, which stay together.
			if singleCharacter && !unicode.Is(unicode.Hangul, r) {
				endWord()
				singleCharacter = false
			}
		case !unicode.IsMark(r):
			endWord()
			continue
		case len(word) == 0 || isAccent(r):
			continue
		}
		if len(word) < maxWord {
			// Going through upper case turns a final sigma into an ordinary one.
			word = utf8.AppendRune(word, unicode.ToLower(unicode.ToUpper(r)))
		}
	}
	endWord()
	return found
}

func startsSingleCharacter(r rune) bool {
	const firstThai = 0x0E00 // none of these scripts comes before it
	if r < firstThai || !unicode.In(r, unicode.Letter, unicode.Number) {
		return false
	}
	startsKoreanSyllable := r >= 0x1100 && r <= 0x115f
	return startsKoreanSyllable || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// isAccent tells the marks that do not change a word from those that do, such as the vowels of Indian scripts.
func isAccent(mark rune) bool {
	const lastCombiningDiacritic = 0x36f
	return mark <= lastCombiningDiacritic || unicode.Is(unicode.Variation_Selector, mark)
}
