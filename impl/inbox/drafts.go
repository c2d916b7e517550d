package inbox

import (
	"cmp"
	"context"
	"net/http"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/ops/notify"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Drafted takes the end of a handler's work, in the transaction that ends it. failure is empty when it succeeded.
// A failed draft is taken up again, since the owner may retry its job.
func (in *Inbox) Drafted(tx *models.Tx, work Work, text, failure string) error {
	var draft models.InboxDraft
	open := []models.DraftStatus{models.DraftWriting, models.DraftFailed}
	if err := tx.Limit(1).
		Find(&draft, "job_id = ? AND run_id = ? AND status IN ?", work.JobID, work.RunID, open).Error; err != nil ||
		draft.ID == "" {
		return err
	}
	if failure != "" {
		return in.failDraft(tx, &draft, failure)
	}
	c, err := in.catalog()
	if err != nil {
		return err
	}
	m, err := Message(tx.DB, draft.MessageID)
	if err != nil {
		return err
	}
	a := c.of(models.InboxMessage{Action: draft.Action})
	answer, err := readDraft(a, text)
	draft.Status, draft.Error, draft.Body, draft.StructuredData = models.DraftWaiting, "", answer.Body, answer.StructuredData
	if err != nil {
		return in.failDraft(tx, &draft, problem.From(err).Message)
	}
	// The rule is the action's as it is now, and does not hold for a message that a person has since answered or moved.
	sameKind := (a.Handler.Workflow == "") == (work.RunID == "")
	if a.Handler.AutoApprove && sameKind && in.safeUnread(a.Handler) && m.Action == draft.Action &&
		m.Status != models.MessageResponded {
		return in.approve(tx, &draft, access.InboxID)
	}
	if err := tx.Save(&draft).Error; err != nil {
		return err
	}
	return in.Notifier.Add(tx, notify.Notice{
		Event: api.NotificationEventDraftWaiting, About: m.ID, Title: "A draft for " + draft.Action + " is waiting",
		Detail: "It answers " + m.ID + ". POST /v1/inbox/drafts/" + draft.ID + "/approve sends it.",
	})
}

func (in *Inbox) failDraft(tx *models.Tx, draft *models.InboxDraft, why string) error {
	draft.Status, draft.Error = models.DraftFailed, why
	if err := tx.Save(draft).Error; err != nil {
		return err
	}
	return in.Notifier.Add(tx, notify.Notice{
		Event: api.NotificationEventDraftFailed, About: draft.MessageID, Once: draft.Action,
		Title: "The handler of " + draft.Action + " wrote no usable draft",
		Detail: why + "\n\nThe message " + draft.MessageID +
			" needs a person's answer. GET /v1/inbox/drafts?status=failed lists any others.",
	})
}

func (in *Inbox) approve(tx *models.Tx, draft *models.InboxDraft, by string) (err error) {
	draft.Status, draft.Error, draft.DecidedBy = models.DraftApproved, "", by
	if draft.ResponseID, err = in.respond(tx, draft.MessageID, Answer{
		Body: draft.Body, StructuredData: draft.StructuredData, By: by,
	}); err != nil {
		return err
	}
	return tx.Save(draft).Error
}

// ApproveDraft makes a draft a response, with the caller's edits.
func (in *Inbox) ApproveDraft(ctx context.Context, id string, edit api.InboxDraftEdit) (models.InboxDraft, error) {
	seen, err := byID[models.InboxDraft](in.DB.Read(ctx), "draft", id)
	if err == nil {
		err = undecided(seen)
	}
	if err != nil {
		return seen, err
	}
	answer := Answer{
		Body: *cmp.Or(edit.Body, &seen.Body), StructuredData: cmp.Or(JSONText(edit.StructuredData), seen.StructuredData),
	}
	if err := in.checkAnswer(ctx, seen.MessageID, answer); err != nil {
		return seen, err
	}
	return in.decide(ctx, id, func(tx *models.Tx, draft *models.InboxDraft) error {
		draft.Body, draft.StructuredData = answer.Body, answer.StructuredData
		return in.approve(tx, draft, access.Caller(ctx).ID)
	})
}

// RejectDraft leaves the message unanswered.
func (in *Inbox) RejectDraft(ctx context.Context, id string) (models.InboxDraft, error) {
	return in.decide(ctx, id, func(tx *models.Tx, draft *models.InboxDraft) error {
		draft.Status, draft.DecidedBy = models.DraftRejected, access.Caller(ctx).ID
		return tx.Save(draft).Error
	})
}

func (in *Inbox) decide(
	ctx context.Context, id string, decision func(*models.Tx, *models.InboxDraft) error,
) (draft models.InboxDraft, err error) {
	err = in.DB.Write(ctx, func(tx *models.Tx) (err error) {
		if draft, err = byID[models.InboxDraft](tx.DB, "draft", id); err != nil {
			return err
		}
		if err := undecided(draft); err != nil {
			return err
		}
		return decision(tx, &draft)
	})
	return draft, err
}

func undecided(draft models.InboxDraft) error {
	if draft.Status != models.DraftWaiting && draft.Status != models.DraftFailed {
		return problem.New(http.StatusConflict, "draft_not_waiting",
			"The draft is %s. Only one that is waiting or failed can be approved or rejected.", draft.Status)
	}
	return nil
}
