package models

import "gorm.io/gorm"

// DefaultPageSize is the size of a page for a caller who names none.
const DefaultPageSize = 100

// Page returns the first rows of an ordered query, and whether more follow.
func Page[Row any](query *gorm.DB, limit int) (rows []Row, more bool, err error) {
	err = query.Limit(limit + 1).Find(&rows).Error
	return rows[:min(limit, len(rows))], len(rows) > limit, err
}
