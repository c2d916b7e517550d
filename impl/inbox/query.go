package inbox

import (
	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// ByID returns the row with an id, or a 404 that calls it what.
func ByID[Row any](db *gorm.DB, what, id string) (row Row, err error) {
	err = db.Take(&row, "id = ?", id).Error
	return row, problem.OrNotFound(err, what)
}

// WhereEqual narrows a query to the rows that have a value in a column. An empty value leaves the query as it is.
func WhereEqual[Text ~string](column string, value Text) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if value == "" {
			return query
		}
		return query.Where(column+" = ?", string(value))
	}
}

// Paging asks for one page of a list.
type Paging struct {
	// Cursor is the Next of the page before this one. It is nil for the first page.
	Cursor *int64
	Limit  int
	// OldestFirst reverses the usual order.
	OldestFirst bool
}

// Page is one page of a list.
type Page[Row any] struct {
	Rows []Row
	// Next is zero on the last page.
	Next int64
}

// ReadPage orders a query by the column that holds its rows' sequence numbers, which seq reads from a row.
func ReadPage[Row any](query *gorm.DB, column string, paging Paging, seq func(Row) int64) (Page[Row], error) {
	beyond, direction := " < ?", " DESC"
	if paging.OldestFirst {
		beyond, direction = " > ?", " ASC"
	}
	if paging.Cursor != nil {
		query = query.Where(column+beyond, *paging.Cursor)
	}
	rows, more, err := models.Page[Row](query.Order(column+direction), paging.Limit)
	page := Page[Row]{Rows: rows}
	if more {
		page.Next = seq(rows[len(rows)-1])
	}
	return page, err
}
