package jobs

import (
	"context"
	"net/http"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/idempotency"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// The size at which an agent job's conversation takes no more follow-ups.
const (
	maxMessages   = 64
	maxCharacters = 200_000
)

// FollowUp is a further message for an agent.
type FollowUp struct {
	Text string
	// Now has it reach the turn under way, where it would otherwise wait for the turns before it.
	Now bool
}

// FollowUp adds a message to an agent job. It runs at once if the job has ended.
func (e *Engine) FollowUp(
	ctx context.Context, caller access.Principal, id string, said FollowUp, key idempotency.Key,
) (*models.Job, error) {
	job, err := e.Store.Job(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	// A refusal counts only if the key is new: a repeated request gets its first answer.
	refusal := e.checkRestart(caller, job)
	return e.Control(ctx, caller, id, func(tx *models.Tx, job *models.Job) error {
		_, _, err := key.Once(tx, func() (string, error) {
			if refusal != nil {
				return "", refusal
			}
			if err := checkFollowUp(tx, job, said.Text); err != nil {
				return "", err
			}
			if err := e.TakeOver(tx, caller, job); err != nil {
				return "", err
			}
			return job.ID, e.followUp(tx, job, caller.ID, said)
		})
		return err
	})
}

func checkFollowUp(tx *models.Tx, job *models.Job, text string) error {
	switch {
	case job.RunID != "":
		return problem.New(http.StatusConflict, "workflow_message", "A workflow's step takes no follow-ups.")
	case job.Execution != models.ExecutionAgent:
		return problem.New(http.StatusConflict, "completion_history",
			"Only an agent job takes follow-ups. Send a new completion with the whole history.")
	case job.Status == models.JobPaused, job.Status == models.JobPauseRequested, job.Status == models.JobCancelRequested:
		return problem.New(http.StatusConflict, codePaused, "The job is %s. Resume it, or wait until it has stopped.",
			job.Status)
	}
	// The characters are counted here, since SQLite's length() stops at a NUL.
	var texts []string
	if err := tx.Model(&models.JobMessage{}).Where("job_id = ?", job.ID).Pluck("text", &texts).Error; err != nil {
		return err
	}
	characters := utf8.RuneCountInString(text)
	for _, earlier := range texts {
		characters += utf8.RuneCountInString(earlier)
	}
	if len(texts) >= maxMessages || characters > maxCharacters {
		return problem.New(http.StatusRequestEntityTooLarge, "conversation_limit",
			"A conversation holds %d messages and %d characters. Start a new job.", maxMessages, maxCharacters)
	}
	return nil
}

func (e *Engine) followUp(tx *models.Tx, job *models.Job, author string, said FollowUp) error {
	message := newMessage(job, turn.RoleUser, said.Text)
	message.Author, message.Pending, message.Steers = author, true, said.Now && !job.Status.Ended()
	if err := tx.Create(message).Error; err != nil {
		return err
	}
	detail := journal.Detail{Role: string(turn.RoleUser), Text: truncate(said.Text, maxDetailText)}
	entry := journal.Entry{Type: journal.JobMessage, Source: journal.SourceClient, Detail: detail}
	if _, err := e.journal.Record(tx, job, entry); err != nil {
		return err
	}
	if !job.Status.Ended() {
		job.Background = true // the follow-up must not be canceled when the first turn's caller leaves
		e.signal(tx, job.ID)
		return save(tx, job)
	}
	if _, err := takePending(tx, job); err != nil {
		return err
	}
	job.Continues = false
	return e.requeue(tx, job, TriggerFollowUp)
}

func newMessage(job *models.Job, role turn.Role, text string) *models.JobMessage {
	return &models.JobMessage{ID: uuid.NewString(), JobID: job.ID, Role: string(role), Text: text}
}

// takePending moves the oldest waiting follow-up, if there is one, to the end of the conversation.
func takePending(tx *models.Tx, job *models.Job) (bool, error) {
	var next models.JobMessage
	err := tx.First(&next, "job_id = ? AND pending", job.ID).Error
	if models.NotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, moveToEnd(tx, next)
}

func moveToEnd(tx *models.Tx, waiting models.JobMessage) error {
	if err := tx.Delete(&waiting).Error; err != nil {
		return err
	}
	waiting.Position, waiting.Pending = 0, false
	return tx.Create(&waiting).Error
}

// dropPending forgets the follow-ups that have not run. The audit keeps them.
func dropPending(tx *models.Tx, job *models.Job) error {
	return tx.Delete(&models.JobMessage{}, "job_id = ? AND pending", job.ID).Error
}
