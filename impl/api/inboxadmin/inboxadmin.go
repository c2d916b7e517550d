// Package inboxadmin serves the InboxAdmin tag: what the inbox's owner and staff use.
package inboxadmin

import (
	"context"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/inboxadminapi"
	"github.com/switchboard/switchboard/impl/api/contract"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/classify"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/impl/inbox/drafts"
	"github.com/switchboard/switchboard/impl/inbox/events"
	"github.com/switchboard/switchboard/impl/inbox/hooks"
	"github.com/switchboard/switchboard/impl/inbox/intake"
	"github.com/switchboard/switchboard/impl/inbox/letters"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/inbox/precedents"
	"github.com/switchboard/switchboard/impl/inbox/queue"
	"github.com/switchboard/switchboard/impl/inbox/replies"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	Catalog    *catalog.Catalog
	Classifier *classify.Classifier
	Learner    *classify.Learner
	Precedents *precedents.Library
	Intake     *intake.Intake
	Registrar  intake.Registrar
	Messages   *messages.Store
	Composer   letters.Composer
	Deliverer  *delivery.Deliverer
	Receiver   *replies.Receiver
	Drafter    *drafts.Drafter
	Queue      *queue.Queue
	Hooks      *hooks.Hooks
	Events     *events.Log
	Links      inbox.Links
	// KeepAlive is how often a quiet stream is written to. Streams end with Stopping.
	KeepAlive time.Duration
	Stopping  context.Context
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

const defaultPageSize = 50

// paging reads the two parameters that every list has. A cursor is the sequence number of the last row that was given.
func paging(cursor *string, limit *int) inbox.Paging {
	p := inbox.Paging{Limit: gateway.Or(limit, defaultPageSize)}
	if cursor != nil {
		last, _ := strconv.ParseInt(*cursor, 10, 64) // the contract has checked it
		p.Cursor = &last
	}
	return p
}

// nextCursor is empty on the last page.
func nextCursor[Row any](page inbox.Page[Row]) string {
	if page.Next == 0 {
		return ""
	}
	return strconv.FormatInt(page.Next, 10)
}
