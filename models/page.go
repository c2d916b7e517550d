package models

import (
	"fmt"
	"unicode/utf8"

	"gorm.io/gorm"
)

// DefaultPageSize is the size of a page for a caller who names none.
const DefaultPageSize = 100

// Page returns the first rows of an ordered query, and whether more follow.
func Page[Row any](query *gorm.DB, limit int) (rows []Row, more bool, err error) {
	err = query.Limit(limit + 1).Find(&rows).Error
	return rows[:min(limit, len(rows))], len(rows) > limit, err
}

// StartOf selects at least the first characters of a long column. The caller cuts off the rest.
func StartOf(query *gorm.DB, column string, characters int) string {
	whole := column
	if !onPostgres(query) {
		whole = "CAST(" + column + " AS BLOB)" // SQLite's text functions stop at a NUL
	}
	return fmt.Sprintf("substr(%s, 1, %d) AS %s", whole, characters*utf8.UTFMax, column)
}
