package models

import (
	"slices"
	"strings"

	"gorm.io/gorm"
)

// A tsvector keeps at most 256 positions of a word, none past 16,383, and 1 MiB in all, so by itself it misses words and
// phrases in long messages. Here it only finds the candidates. The column words_in_order, which has all of a message's
// words with a space on each side, decides.

const (
	// maxVector bounds both a vector and an addition to it, in bytes of text.
	maxVector = 400_000
	// overflow is added to a vector that lacks some of its message's words, and makes it a candidate in every search.
	// No word can be this.
	overflow = "'!'"
)

func inOrder(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return strings.Join(words, " ") + " "
}

func tsvector(words []string) string {
	var vector strings.Builder
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		if vector.Len() > maxVector {
			return vector.String() + overflow
		}
		vector.WriteString("'" + word + "' ")
	}
	return vector.String()
}

func appendInPostgres(tx *Tx, docid int64, words []string) error {
	return tx.Exec(`UPDATE inbox_search SET
		words = words || CASE WHEN octet_length(words_in_order) < ? THEN ?::tsvector ELSE ?::tsvector END,
		words_in_order = words_in_order || ?
		WHERE docid = ?`, maxVector, tsvector(words), overflow, inOrder(words), docid).Error
}

func searchPostgres(query *gorm.DB, phrases []phrase) *gorm.DB {
	query = query.Table("inbox_search").Joins("JOIN inbox_messages ON seq = docid")
	var terms []string
	for _, p := range phrases {
		if p.forms != nil {
			terms = append(terms, "('"+strings.Join(p.forms, "' | '")+"')")
			query = query.Where("words_in_order ~ ?", " ("+strings.Join(p.forms, "|")+") ")
			continue
		}
		for _, word := range p.words {
			terms = append(terms, "'"+word+"'")
		}
		text := " " + inOrder(p.words)
		if p.prefix {
			terms[len(terms)-1] += ":*"
			text = strings.TrimSuffix(text, " ")
		}
		query = query.Where("strpos(words_in_order, ?) > 0", text)
	}
	return query.Where("words @@ ?::tsquery", "("+strings.Join(terms, " & ")+") | "+overflow)
}
