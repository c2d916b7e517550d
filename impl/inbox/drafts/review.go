package drafts

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/riverqueue/river"
	"github.com/tidwall/gjson"
	"gorm.io/gorm"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/inbox"
	"github.com/switchboard/switchboard/impl/inbox/catalog"
	"github.com/switchboard/switchboard/impl/inbox/messages"
	"github.com/switchboard/switchboard/impl/inbox/responses"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// WorkEnded takes the end of a handler's work, in the transaction that ends it. The failure is empty if it succeeded.
// It only stores the answer, and leaves the slow checks to a task.
func (d *Drafter) WorkEnded(tx *models.Tx, work inbox.Work, answer, failure string) error {
	// A failed draft is taken up again, since the owner may retry its job.
	awaitingWork := []models.DraftStatus{models.DraftWriting, models.DraftFailed}
	var draft models.InboxDraft
	err := tx.Take(&draft, "job_id = ? AND run_id = ? AND status IN ?", work.JobID, work.RunID, awaitingWork).Error
	if models.NotFound(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if failure != "" {
		return d.fail(tx, &draft, failure)
	}
	draft.Status, draft.Error, draft.Body, draft.StructuredData = models.DraftWriting, "", answer, ""
	if err := tx.Save(&draft).Error; err != nil {
		return err
	}
	_, err = d.opts.Tasks.Add(tx, reviewTask{draft.ID}, &river.InsertOpts{Queue: taskQueue})
	return err
}

// reviewTask checks the answer that WorkEnded has left in a draft's body.
type reviewTask struct {
	ID string `json:"id"`
}

func (reviewTask) Kind() string { return "inbox_draft_review" }

func (d *Drafter) review(ctx context.Context, task *river.Job[reviewTask]) error {
	seen, found, err := stillWriting(d.opts.DB.Read(ctx), task.Args.ID)
	if !found {
		return err
	}
	snapshot, err := d.opts.Catalog.Current()
	if err != nil {
		return err
	}
	action := snapshot.Named(seen.Action)
	content, fault := readAnswer(action, seen.Body)
	sendUnread := fault == nil && d.maySendUnread(action.Handler, seen)

	return d.opts.DB.Write(ctx, func(tx *models.Tx) error {
		draft, found, err := stillWriting(tx.DB, seen.ID)
		if !found {
			return err
		}
		if draft.Body != seen.Body { // the job has given another answer, which has a task of its own
			return nil
		}
		draft.Body, draft.StructuredData = content.Body, content.StructuredData
		switch {
		case fault != nil:
			return d.fail(tx, &draft, problem.From(fault).Message)
		case sendUnread:
			return d.approve(tx, &draft, access.InboxID)
		default:
			return d.offer(tx, &draft)
		}
	})
}

// stillWriting finds no draft that has been withdrawn or deleted since its work ended.
func stillWriting(db *gorm.DB, id string) (draft models.InboxDraft, found bool, err error) {
	result := db.Limit(1).Find(&draft, "id = ? AND status = ?", id, models.DraftWriting)
	return draft, result.Error == nil && result.RowsAffected > 0, result.Error
}

// maySendUnread goes by the action's handler as it is now. Approval for a profile's drafts does not cover one that a
// workflow wrote before the handler was changed, nor the other way round.
func (d *Drafter) maySendUnread(handler models.InboxHandler, draft models.InboxDraft) bool {
	byWorkflow := draft.RunID != ""
	if !handler.AutoApprove || byWorkflow != (handler.Workflow != "") {
		return false
	}
	return HandlerRules{d.opts.Bridge}.safeUnread(handler)
}

// offer has a draft wait for a person.
func (d *Drafter) offer(tx *models.Tx, draft *models.InboxDraft) error {
	draft.Status = models.DraftWaiting
	if err := tx.Save(draft).Error; err != nil {
		return err
	}
	m, err := messages.Get(tx.DB, draft.MessageID)
	if err != nil {
		return err
	}
	return d.opts.Notifier.Notify(tx, inbox.Notice{
		Event: api.NotificationEventDraftWaiting,
		About: draft.MessageID,
		Title: "A draft for " + draft.Action + " is waiting",
		Detail: fmt.Sprintf("The message %s:\n%s\n\nThe draft:\n%s\n\nApprove, edit or reject it on the message's page.",
			m.ID, inbox.ExcerptOf(m), inbox.Excerpt(draft.Body, draft.StructuredData)),
	})
}

// readAnswer takes plain text or, for an action with a response_schema, JSON: either the data itself, or an object with
// body and structured_data. With a fault it still returns what it could read, for a person to correct.
func readAnswer(action *catalog.Action, text string) (responses.Content, error) {
	content := responses.Content{Body: strings.TrimSpace(text)}
	if action.ResponseSchema == "" {
		return content, content.Check(action)
	}
	// An agent likes to put words or a code fence around its JSON.
	start, end := strings.Index(text, "{"), strings.LastIndex(text, "}")
	if start < 0 || end < start || !json.Valid([]byte(text[start:end+1])) {
		return content, problem.Invalid("The action has a response_schema, and the answer is not a JSON object.")
	}
	object := text[start : end+1]
	content = responses.Content{StructuredData: object}
	if data := gjson.Get(object, "structured_data"); data.IsObject() {
		content = responses.Content{Body: gjson.Get(object, "body").Str, StructuredData: data.Raw}
	}
	return content, content.Check(action)
}
