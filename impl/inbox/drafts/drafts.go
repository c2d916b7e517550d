// Package drafts has an action's handler, which is a profile or a workflow, propose the response to a message. The
// draft then waits for a person, unless the action approves it by itself.
package drafts

import (
	"cmp"
	"context"
	"net/http"

	"github.com/riverqueue/river"
	"gorm.io/gorm"

	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/precedents"
	"github.com/switchboard/switchboard/impl/inbox/responses"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/impl/platform/tasks"
	"github.com/switchboard/switchboard/models"
)

const (
	taskQueue   = "inbox_drafts"
	taskWorkers = 4
)

// Options are what a Drafter is built on.
type Options struct {
	DB         *models.DB
	Tasks      *tasks.Runner
	Catalog    *catalog.Catalog
	Responder  *responses.Responder
	Precedents *precedents.Library
	Bridge     inbox.Bridge
	Budget     inbox.Budget
	Notifier   inbox.Notifier
}

// Drafter is safe for concurrent use.
type Drafter struct{ opts Options }

// New registers the Drafter's tasks, so it comes before the task runner is opened.
func New(opts Options) *Drafter {
	d := &Drafter{opts}
	opts.Tasks.Queue(taskQueue, taskWorkers)
	tasks.Handle(opts.Tasks, d.review)
	tasks.Handle(opts.Tasks, d.cancelWork)
	opts.Responder.OnResponse(func(tx *models.Tx, messageID string) error {
		return d.Withdraw(tx, messageID, "The message has been answered.")
	})
	return d
}

// List returns drafts, newest first. An empty status means any.
func (d *Drafter) List(
	ctx context.Context, status models.DraftStatus, paging inbox.Paging,
) (inbox.Page[models.InboxDraft], error) {
	query := d.opts.DB.Read(ctx).Scopes(inbox.WhereEqual("status", status))
	return inbox.ReadPage(query, "seq", paging, func(draft models.InboxDraft) int64 { return draft.Seq })
}

// Edit is what a person changes in a draft while approving it. A nil Body and an empty StructuredData change nothing.
type Edit struct {
	Body           *string
	StructuredData string
}

// Approve makes a draft a response, with the caller's edits.
func (d *Drafter) Approve(ctx context.Context, id string, edit Edit) (models.InboxDraft, error) {
	seen, err := awaitingDecision(d.opts.DB.Read(ctx), id)
	if err != nil {
		return seen, err
	}
	content := responses.Content{Body: seen.Body, StructuredData: cmp.Or(edit.StructuredData, seen.StructuredData)}
	if edit.Body != nil {
		content.Body = *edit.Body
	}
	if err := d.opts.Responder.Check(ctx, seen.MessageID, content); err != nil {
		return seen, err
	}
	return d.decide(ctx, id, func(tx *models.Tx, draft *models.InboxDraft) error {
		draft.Edited = new(isEdited(*draft, content))
		draft.Body, draft.StructuredData = content.Body, content.StructuredData
		return d.approve(tx, draft, access.Caller(ctx).ID)
	})
}

func (d *Drafter) approve(tx *models.Tx, draft *models.InboxDraft, by string) (err error) {
	draft.Status, draft.Error, draft.DecidedBy = models.DraftApproved, "", by
	// It is saved first, since the response withdraws every draft of the message that is still open.
	if err := tx.Save(draft).Error; err != nil {
		return err
	}
	content := responses.Content{Body: draft.Body, StructuredData: draft.StructuredData, By: by}
	if draft.ResponseID, err = d.opts.Responder.Add(tx, draft.MessageID, content); err != nil {
		return err
	}
	return tx.Save(draft).Error
}

// Reject leaves the message unanswered.
func (d *Drafter) Reject(ctx context.Context, id string) (models.InboxDraft, error) {
	return d.decide(ctx, id, func(tx *models.Tx, draft *models.InboxDraft) error {
		draft.Status, draft.DecidedBy = models.DraftRejected, access.Caller(ctx).ID
		return tx.Save(draft).Error
	})
}

func (d *Drafter) decide(
	ctx context.Context, id string, decision func(*models.Tx, *models.InboxDraft) error,
) (draft models.InboxDraft, err error) {
	err = d.opts.DB.Write(ctx, func(tx *models.Tx) (err error) {
		if draft, err = awaitingDecision(tx.DB, id); err != nil {
			return err
		}
		return decision(tx, &draft)
	})
	return draft, err
}

// awaitingDecision returns a draft, or a 409 if a person cannot approve or reject it now.
func awaitingDecision(db *gorm.DB, id string) (models.InboxDraft, error) {
	draft, err := inbox.ByID[models.InboxDraft](db, "draft", id)
	switch {
	case err != nil:
		return draft, err
	case draft.Withdrawn != "":
		return draft, problem.New(http.StatusConflict, "draft_not_waiting",
			"The draft has been withdrawn. %s To say more, respond to the message.", draft.Withdrawn)
	case draft.Status != models.DraftWaiting && draft.Status != models.DraftFailed:
		return draft, problem.New(http.StatusConflict, "draft_not_waiting",
			"The draft is %s. Only one that is waiting or failed can be approved or rejected.", draft.Status)
	}
	return draft, nil
}

// Withdraw rejects a message's open drafts, which something has made out of date, and stops the work on them.
func (d *Drafter) Withdraw(tx *models.Tx, messageID, reason string) error {
	var open []models.InboxDraft
	if err := tx.Find(&open, "message_id = ? AND status IN ?", messageID, models.OpenDraftStatuses).Error; err != nil {
		return err
	}
	for _, draft := range open {
		if draft.Status == models.DraftWriting {
			work := inbox.Work{JobID: draft.JobID, RunID: draft.RunID}
			if _, err := d.opts.Tasks.Add(tx, cancelTask{work}, &river.InsertOpts{Queue: taskQueue}); err != nil {
				return err
			}
		}
		draft.Status, draft.DecidedBy, draft.Withdrawn = models.DraftRejected, access.InboxID, reason
		if err := tx.Save(&draft).Error; err != nil {
			return err
		}
	}
	return nil
}

// cancelTask stops the work on a draft that has been withdrawn.
type cancelTask struct {
	Work inbox.Work `json:"work"`
}

func (cancelTask) Kind() string { return "inbox_draft_cancel" }

func (d *Drafter) cancelWork(ctx context.Context, task *river.Job[cancelTask]) error {
	return d.opts.Bridge.Cancel(ctx, task.Args.Work)
}
