package queue

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/events"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/mail"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Change is what a person does to messages. A nil field changes nothing.
type Change struct {
	// Assignee is a name as it was typed.
	Assignee *string
	Closed   *bool
	// IfUnassigned refuses the change if someone else has a message.
	IfUnassigned bool
}

// ParseAssignee reads an assignee as it was typed. The result is empty for nobody.
func ParseAssignee(ctx context.Context, typed string) string {
	switch name := mail.OneLine(typed); strings.ToLower(name) {
	case "me":
		return access.Caller(ctx).ID
	case "none", "nobody":
		return ""
	default:
		return name
	}
}

// Change changes all the messages or, if one is refused, none.
func (q *Queue) Change(ctx context.Context, ids []string, change Change) error {
	if change.Assignee == nil && change.Closed == nil {
		return problem.Invalid("Give assignee, closed, or both.")
	}
	snapshot, err := q.opts.Catalog.Current()
	if err != nil {
		return err
	}
	if change.Assignee != nil {
		staff, err := q.Staff(ctx)
		if err != nil {
			return err
		}
		name := ParseAssignee(ctx, *change.Assignee)
		if known := slices.IndexFunc(staff, func(other string) bool { return strings.EqualFold(other, name) }); known >= 0 {
			name = staff[known]
		}
		change.Assignee = &name
	}
	return q.opts.DB.Write(ctx, func(tx *models.Tx) error {
		for _, id := range ids {
			if err := q.changeOne(tx, snapshot, id, change, access.Caller(ctx).ID); err != nil {
				return err
			}
		}
		return nil
	})
}

// getWithoutContent names the id in its 404, since a change may be to many messages.
func getWithoutContent(tx *models.Tx, id string) (m models.InboxMessage, err error) {
	err = messages.WithoutContent(tx.DB).Take(&m, "id = ?", id).Error
	return m, problem.OrNotFound(err, fmt.Sprintf("message as %.100q", id))
}

func (q *Queue) changeOne(tx *models.Tx, snapshot *catalog.Snapshot, id string, change Change, by string) error {
	m, err := getWithoutContent(tx, id)
	if err != nil {
		return err
	}
	isOthers := m.Assignee != "" && !strings.EqualFold(m.Assignee, by) &&
		(change.Assignee == nil || *change.Assignee != m.Assignee)
	if change.IfUnassigned && isOthers {
		return problem.New(http.StatusConflict, "already_assigned", "%s has this message already.", m.Assignee)
	}
	if change.Assignee != nil && *change.Assignee != m.Assignee {
		m.Assignee = *change.Assignee
		if err := assign(tx, m, by); err != nil {
			return err
		}
	}
	switch {
	case change.Closed == nil:
		return nil
	case *change.Closed:
		return q.closeWithPredecessors(tx, m, by)
	default:
		return q.reopen(tx, m, snapshot.Named(m.Action), by)
	}
}

func assign(tx *models.Tx, m models.InboxMessage, by string) error {
	if err := messages.SaveAssignee(tx, m); err != nil {
		return err
	}
	return events.Add(tx, api.InboxEventTypeAssigned, m.ID, by, m.Assignee)
}
