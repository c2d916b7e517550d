// Package inboxadmin serves the InboxAdmin tag: what the inbox's owner and staff use.
package inboxadmin

import (
	"strconv"

	"github.com/gin-gonic/gin"
	"gorm.io/gorm"

	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/contract"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/models"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	Inbox *inbox.Inbox
	// Contract checks each action of an imported file as if it had come by itself.
	Contract contract.Contract
}

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := inboxadminapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	inboxadminapi.RegisterHandlersWithOptions(router, strict, inboxadminapi.GinServerOptions{
		ErrorHandler: gateway.FailParameter,
	})
}

// paging is the parameters that every list has. A cursor is the seq of the last row that was given.
type paging struct {
	cursor *string
	limit  *int
}

// page returns the next rows of a query, newest first by column, and the cursor of the page after them.
func page[Row any](query *gorm.DB, column string, p paging, seq func(Row) int64) (rows []Row, next string, err error) {
	if p.cursor != nil {
		before, _ := strconv.ParseInt(*p.cursor, 10, 64) // the contract has checked it
		query = query.Where(column+" < ?", before)
	}
	rows, more, err := models.Page[Row](query.Order(column+" DESC"), gateway.Or(p.limit, 50))
	if more {
		next = strconv.FormatInt(seq(rows[len(rows)-1]), 10)
	}
	return rows, next, err
}

// equal is a scope for an optional filter.
func equal[T ~string](column string, value *T) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if value == nil || *value == "" {
			return query
		}
		return query.Where(column+" = ?", string(*value))
	}
}
