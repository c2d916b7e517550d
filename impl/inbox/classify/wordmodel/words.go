package wordmodel

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

var (
	//go:embed filler.txt
	fillerList string
	//go:embed related.txt
	relatedList string
)

// lexicon is the little that the classifier knows before it has seen an inbox.
type lexicon struct {
	filler map[string]bool
	topics map[string][]string // by stem; a topic is named by its whole line
}

var builtIn = sync.OnceValue(func() lexicon {
	known := lexicon{filler: map[string]bool{}, topics: map[string][]string{}}
	for line := range strings.Lines(fillerList) {
		if !strings.HasPrefix(line, "#") {
			for _, word := range words(line) {
				known.filler[word] = true
			}
		}
	}
	for line := range strings.Lines(relatedList) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		seen := map[string]bool{}
		for _, word := range words(line) {
			if root := stem(word); !seen[root] {
				seen[root] = true
				known.topics[root] = append(known.topics[root], line)
			}
		}
	}
	return known
})

// alike drops soft hyphens, and joins the small letters that share a capital.
var alike = strings.NewReplacer("\u00ad", "", "ς", "σ", "ı", "i", "ß", "ss", "ẞ", "ss")

// words splits text into lower-case words without accents. Chinese and Japanese have no spaces,
// so there each ideograph is a word, and so is each run of one kind of kana.
func words(text string) []string {
	var found []string
	var word strings.Builder
	var last script
	for _, r := range alike.Replace(norm.NFKD.String(text)) {
		if isAccent(r) {
			continue
		}
		current := scriptOf(r)
		if (current != last || current == ideograph) && word.Len() > 0 {
			found = append(found, word.String())
			word.Reset()
		}
		if last = current; current != gap {
			word.WriteRune(unicode.ToLower(r))
		}
	}
	if word.Len() > 0 {
		found = append(found, word.String())
	}
	return found
}

type script int

const (
	gap script = iota
	spaced
	ideograph
	hiragana
	katakana
	unspaced // a run holds many words
)

func scriptOf(r rune) script {
	switch {
	case !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r):
		return gap
	case r < 0x0E00:
		return spaced
	case unicode.Is(unicode.Han, r):
		return ideograph
	case unicode.Is(unicode.Hiragana, r):
		return hiragana
	case unicode.Is(unicode.Katakana, r) || r == 'ー':
		return katakana
	case unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan):
		return unspaced
	}
	return spaced
}

// isAccent reports the marks that writers often leave out. In the scripts of South and
// South-East Asia marks are vowels, and stay.
func isAccent(r rune) bool {
	return r >= 0x0300 && (r < 0x0900 || r > 0x3000) && unicode.Is(unicode.Mn, r)
}

func scriptOfWord(word string) script {
	first, _ := utf8.DecodeRuneInString(word)
	return scriptOf(first)
}

// arabicArticle is written as part of its noun, at times after "and", "with" or "for".
var arabicArticle = regexp.MustCompile(`^(?:[وب]?ال|لل)(...+)`)

func stem(word string) string {
	if word[0] >= utf8.RuneSelf {
		return arabicArticle.ReplaceAllString(word, "$1")
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}
