package models

import (
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// wordForms returns a word in lower case with its regular English forms: for "charged", also "charge", "charges" and
// "charging". Some of them are no real words, which does no harm in a search.
func wordForms(word string) []string {
	if strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return []string{word}
	}
	root := stem(word)
	bases := []string{word, root, root + "e", root + root[len(root)-1:], strings.TrimSuffix(root, "i") + "y"}
	for _, ending := range []string{"s", "es", "ed", "ing"} {
		base := strings.TrimSuffix(word, ending)
		bases = append(bases, base, base+"e")
	}
	forms := []string{word}
	for _, base := range bases {
		for _, ending := range []string{"", "s", "es", "ed", "ing"} {
			if stem(base+ending) == root {
				forms = append(forms, base+ending)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(forms)))
}

func stem(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}
