package models

import (
	"regexp"
	"strings"

	"gorm.io/gorm"
)

// searchTerm matches a phrase in straight or typographic quotes, or else one word.
var searchTerm = regexp.MustCompile(`["“„][^"“”]*["”“]|\S+`)

// phrase is words that must follow each other. With prefix, the last may be the start of a word.
type phrase struct {
	words  []string
	prefix bool
	// forms is set for a single word that was not quoted. Any of them may stand in its place.
	forms []string
}

// SearchMessages narrows a query on inbox_messages to those that have every typed word and phrase. It returns the column
// to page by.
func SearchMessages(query *gorm.DB, typed string) (narrowed *gorm.DB, seq string) {
	var phrases []phrase
	for _, term := range searchTerm.FindAllString(typed, -1) {
		p := phrase{words: words(term), prefix: strings.HasSuffix(term, "*")}
		if len(p.words) == 1 && !p.prefix && !strings.ContainsAny(term, `"“„`) {
			p.forms = wordForms(p.words[0])
		}
		if len(p.words) > 0 {
			phrases = append(phrases, p)
		}
	}
	if len(phrases) == 0 {
		return query.Table("inbox_messages").Where("1 = 0"), "seq"
	}
	if onPostgres(query) {
		return searchPostgres(query, phrases), "docid"
	}
	return searchSQLite(query, phrases), "inbox_search.docid"
}

func searchSQLite(query *gorm.DB, phrases []phrase) *gorm.DB {
	var match strings.Builder
	for _, p := range phrases {
		if p.forms != nil {
			match.WriteString(` ("` + strings.Join(p.forms, `" OR "`) + `")`)
			continue
		}
		match.WriteString(` "` + strings.Join(p.words, " "))
		if p.prefix {
			match.WriteString("*")
		}
		match.WriteString(`"`)
	}
	// CROSS JOIN makes the index drive the query, so that it can stop at a full page.
	return query.Table("inbox_search").Joins("CROSS JOIN inbox_messages ON seq = inbox_search.docid").
		Where("inbox_search MATCH ?", match.String())
}
