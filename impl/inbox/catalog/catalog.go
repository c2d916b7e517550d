// Package catalog keeps the inbox's settings and actions, and publishes them to senders.
package catalog

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/platform/config"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// topicChanged is published when the settings, an action or a correction has changed.
const topicChanged models.Topic = "catalog"

// HandlerChecker refuses an action whose handler could not run.
type HandlerChecker interface {
	Check(ctx context.Context, action models.InboxAction) error
}

// Catalog reads and changes the settings and actions. It keeps a Snapshot of them in memory.
type Catalog struct {
	db       *models.DB
	config   config.Inbox
	mailbox  inbox.Mailbox
	handlers HandlerChecker

	// load reads the snapshot at its first call, and returns the same one after that. A change replaces it.
	load atomic.Pointer[func() (*Snapshot, error)]
}

// New reads nothing yet.
func New(db *models.DB, cfg config.Inbox, mailbox inbox.Mailbox, handlers HandlerChecker) *Catalog {
	c := &Catalog{db: db, config: cfg, mailbox: mailbox, handlers: handlers}
	c.dropSnapshot()
	db.Listen(topicChanged, func(string) { c.dropSnapshot() })
	return c
}

// Current returns a snapshot that has every change which this node has heard of.
func (c *Catalog) Current() (*Snapshot, error) {
	load := *c.load.Load()
	snapshot, err := load()
	if err != nil {
		c.dropSnapshot() // so that the next call tries again
	}
	return snapshot, err
}

// OnChange adds a listener that is called after each change, once Current has it. It must not block.
func (c *Catalog) OnChange(listener func()) { c.db.Listen(topicChanged, func(string) { listener() }) }

func (c *Catalog) dropSnapshot() {
	load := sync.OnceValues(c.readSnapshot)
	c.load.Store(&load)
}

// MarkChanged has every node read the catalog again once the transaction commits.
func MarkChanged(tx *models.Tx) { tx.Publish(topicChanged, models.AnyKey) }

// write is DB.Write for a change to the catalog.
func (c *Catalog) write(ctx context.Context, change func(*models.Tx) error) error {
	return c.db.Write(ctx, func(tx *models.Tx) error {
		MarkChanged(tx)
		return change(tx)
	})
}

func ownerOnly(message string) error {
	return problem.New(http.StatusForbidden, "missing_scope", "%s", message)
}
