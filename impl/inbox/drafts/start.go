package drafts

import (
	"context"
	"errors"
	"fmt"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Plan is all that Start needs for one draft. It is made before the write, since checking a schema or a folder may be slow.
type Plan struct {
	messageID string
	principal string
	action    *catalog.Action
	// refusal says why the handler may not run, or is empty.
	refusal string
	start   inbox.Starter
}

// Prepare returns nil if a message gets no draft under its action.
func (d *Drafter) Prepare(ctx context.Context, snapshot *catalog.Snapshot, m models.InboxMessage) (*Plan, error) {
	return d.PrepareAfter(ctx, snapshot, m, nil)
}

// PrepareAfter is Prepare for a message that has not been stored yet. The one that it comes after, which may be nil, is
// quoted even if it has yet to join the thread.
func (d *Drafter) PrepareAfter(
	ctx context.Context, snapshot *catalog.Snapshot, m models.InboxMessage, previous *models.InboxMessage,
) (*Plan, error) {
	action := snapshot.Named(m.Action)
	if action.Handler.IsZero() || !inbox.MayUseModels(m.Principal, snapshot.Settings) {
		return nil, nil
	}
	plan := &Plan{messageID: m.ID, principal: m.Principal, action: action}
	// Parameters have been checked against the action only if the sender named it.
	if m.Method != models.MethodSender && m.Parameters != inbox.EmptyObject {
		if err := action.CheckParameters(m.Parameters); err != nil {
			plan.refusal = "The message's parameters do not fit the action: " + err.Error() + "."
			return plan, nil //nolint:nilerr // the message is taken all the same, and its failed draft says why
		}
	}
	quoted, err := quote(d.opts.DB.Read(ctx), m, previous)
	if err != nil {
		return nil, err
	}
	matches, err := d.opts.Precedents.Similar(ctx, m)
	if err != nil {
		return nil, err
	}
	for _, match := range matches {
		quoted.Precedents = append(quoted.Precedents, shorten(match.Text))
	}
	request, inputs := requestFor(snapshot.Settings, action, quoted), workflowInputs(action.InboxAction, quoted)
	plan.start, err = d.opts.Bridge.Prepare(ctx, action.Handler, request, inputs)
	if refusal, refused := errors.AsType[*problem.Error](err); refused {
		plan.refusal = refusal.Message
		return plan, nil
	}
	return plan, err
}

// Start sets the handler to work. A handler that cannot start leaves a failed draft that says why. With a nil plan, Start
// does nothing.
func (d *Drafter) Start(tx *models.Tx, plan *Plan) error {
	if plan == nil {
		return nil
	}
	draft := models.InboxDraft{
		ID: inbox.NewID("drf_"), MessageID: plan.messageID, Action: plan.action.Name, Status: models.DraftWriting,
	}
	if plan.refusal != "" {
		return d.fail(tx, &draft, plan.refusal)
	}
	paid, err := d.opts.Budget.Spend(tx, plan.principal)
	if err != nil {
		return err
	}
	if !paid {
		return d.fail(tx, &draft, "Today's budget of model calls, inbox.model_calls, is used up.")
	}
	work, err := plan.start(tx)
	if refusal, refused := errors.AsType[*problem.Error](err); refused {
		return d.fail(tx, &draft, refusal.Message)
	}
	if err != nil {
		return err
	}
	draft.JobID, draft.RunID = work.JobID, work.RunID
	return tx.Create(&draft).Error
}

func (d *Drafter) fail(tx *models.Tx, draft *models.InboxDraft, reason string) error {
	draft.Status, draft.Error = models.DraftFailed, reason
	if err := tx.Save(draft).Error; err != nil {
		return err
	}
	m, err := messages.Get(tx.DB, draft.MessageID)
	if err != nil {
		return err
	}
	return d.opts.Notifier.Notify(tx, inbox.Notice{
		Event: api.NotificationEventDraftFailed,
		About: draft.MessageID,
		Title: "The handler of " + draft.Action + " wrote no usable draft",
		Detail: fmt.Sprintf("%s\n\nThe message %s needs a person's answer:\n%s\n\n"+
			"The console's Drafts page lists any others.", reason, m.ID, inbox.ExcerptOf(m)),
		ThrottleKey: draft.Action,
	})
}
