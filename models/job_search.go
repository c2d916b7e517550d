package models

import (
	"strings"

	"gorm.io/gorm"
)

var likeEscapes = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)

// shortestIDPart keeps a small number in a search from finding every job whose id happens to end in it.
const shortestIDPart = 4

// SearchJobs narrows a query on jobs to those in which every typed word and phrase occurs: at the start or end of the id,
// or anywhere in the prompt or the principal's name. There is no index, so it reads jobs until its page is full.
func SearchJobs(query *gorm.DB, typed string) *gorm.DB {
	for _, term := range searchTerm.FindAllString(typed, -1) {
		text := strings.Trim(term, `"“„”`)
		lower := strings.ToLower(text)
		// SQLite lowers only ASCII letters, so the text is also looked for as it was typed.
		forms := []string{lower, text}
		if text == term {
			forms = append(wordForms(lower), text)
		}
		var conditions []string
		var values []any
		if len(lower) >= shortestIDPart {
			conditions = []string{`id LIKE ? ESCAPE '\'`, `id LIKE ? ESCAPE '\'`}
			values = []any{likeEscapes.Replace(lower) + "%", "%" + likeEscapes.Replace(lower)}
		}
		for _, form := range forms {
			conditions = append(conditions, `lower(principal || ' ' || prompt) LIKE ? ESCAPE '\'`)
			values = append(values, "%"+likeEscapes.Replace(form)+"%")
		}
		query = query.Where("("+strings.Join(conditions, " OR ")+")", values...)
	}
	return query
}
