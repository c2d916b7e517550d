// Package queue is how staff work through messages together: who has each, whether it is still open, when it is due, what
// colleagues have noted on it, and which senders are blocked.
package queue

import (
	"context"
	"slices"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/delivery"
	"github.com/switchboard/switchboard/impl/inbox/drafts"
	"github.com/switchboard/switchboard/impl/inbox/responses"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/clock"
	"github.com/switchboard/switchboard/impl/platform/tasks"
	"github.com/switchboard/switchboard/models"
)

// Options are what a Queue is built on.
type Options struct {
	DB        *models.DB
	Tasks     *tasks.Runner
	Catalog   *catalog.Catalog
	Responder *responses.Responder
	Drafter   *drafts.Drafter
	Deliverer *delivery.Deliverer
	Notifier  inbox.Notifier
	Clock     *clock.Clock
}

// Queue is safe for concurrent use.
type Queue struct{ opts Options }

// New registers the Queue's task, so it comes before the task runner is opened.
func New(opts Options) *Queue {
	q := &Queue{opts}
	tasks.Handle(opts.Tasks, q.checkDeadline)
	opts.Responder.OnResponse(q.takeOutAnswered)
	return q
}

// Counts are those of the open messages.
type Counts struct{ Open, Mine, Unassigned, Overdue int64 }

// Count takes the caller's messages for Mine.
func (q *Queue) Count(ctx context.Context) (counts Counts, err error) {
	err = q.opts.DB.Read(ctx).Raw(`SELECT count(*) AS open,
			count(*) FILTER (WHERE lower(assignee) = lower(?)) AS mine,
			count(*) FILTER (WHERE assignee = '') AS unassigned,
			count(*) FILTER (WHERE due_at <= ?) AS overdue
		FROM inbox_messages WHERE open`, access.Caller(ctx).ID, q.now()).Scan(&counts).Error
	return counts, err
}

// Staff returns the names of all who can work the queue, sorted.
func (q *Queue) Staff(ctx context.Context) (names []string, err error) {
	err = q.opts.DB.Read(ctx).Model(&models.Token{}).
		Where("NOT revoked AND (expires_at IS NULL OR expires_at > ?) AND scopes LIKE ?", q.now(), scopePattern(access.ScopeInboxManage)).
		Pluck("principal", &names).Error
	return slices.Compact(slices.Sorted(slices.Values(append(names, access.OwnerID)))), err
}

// scopePattern is the LIKE pattern for the tokens that have a scope, whose list is stored as JSON.
func scopePattern(scope string) string { return `%"` + scope + `"%` }
