package models

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Vectors and queries are written here, not by PostgreSQL's parser, which depends on the database's locale
// and would find other words than SQLite does.

const (
	// maxVector bounds both a vector and an addition to it, in bytes of text. PostgreSQL's limit for the two together is 1 MiB.
	maxVector = 400_000
	// maxLexeme is in characters. PostgreSQL's limit is 2 KiB.
	maxLexeme = 200
)

// lexeme quotes a word in lower case and without accents.
func lexeme(word string) string {
	bare := strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f {
			return -1
		}
		return r
	}, norm.NFD.String(strings.ToLower(word)))
	if bare == "" {
		bare = word
	}
	return fmt.Sprintf("'%.*s'", maxLexeme, bare)
}

func tsvector(text string) string {
	var vector strings.Builder
	for i, word := range words(text) {
		if vector.Len() > maxVector {
			break
		}
		fmt.Fprintf(&vector, "%s:%d ", lexeme(word), i+1)
	}
	return vector.String()
}

func tsquery(phrases []phrase) string {
	all := make([]string, len(phrases))
	for i, p := range phrases {
		lexemes := make([]string, len(p.words))
		for j, word := range p.words {
			lexemes[j] = lexeme(word)
		}
		if all[i] = strings.Join(lexemes, " <-> "); p.prefix {
			all[i] += ":*"
		}
	}
	return strings.Join(all, " & ")
}
