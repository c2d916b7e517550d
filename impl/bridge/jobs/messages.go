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

// FollowUp adds a message to an agent job. It runs at once if the job has ended, and otherwise after the turns before it.
func (e *Engine) FollowUp(
	ctx context.Context, caller access.Principal, id, text string, key idempotency.Key,
) (*models.Job, error) {
	return e.Control(ctx, caller, id, func(tx *models.Tx, job *models.Job) error {
		_, _, err := key.Once(tx, func() (string, error) {
			if err := checkFollowUp(tx, caller, job, text); err != nil {
				return "", err
			}
			return job.ID, e.followUp(tx, job, text)
		})
		return err
	})
}

func checkFollowUp(tx *models.Tx, caller access.Principal, job *models.Job, text string) error {
	switch {
	case !caller.MayUse(job.Profile):
		return problem.New(http.StatusForbidden, "profile_forbidden", "This token may not use the profile %s.", job.Profile)
	case job.Execution != models.ExecutionAgent:
		return problem.New(http.StatusConflict, "completion_history",
			"Only an agent job takes follow-ups. Send a new completion with the whole history.")
	case job.RunID != "":
		return problem.New(http.StatusConflict, "workflow_message", "A workflow's step takes no follow-ups.")
	case job.Status == models.JobPaused, job.Status == models.JobPauseRequested, job.Status == models.JobCancelRequested:
		return problem.New(http.StatusConflict, codePaused, "The job is %s. Resume it, or wait until it has stopped.",
			job.Status)
	}
	var texts []string // counted here, since SQLite's length() stops at a NUL
	err := tx.Model(&models.JobMessage{}).Where("job_id = ?", job.ID).Pluck("text", &texts).Error
	characters := utf8.RuneCountInString(text)
	for _, earlier := range texts {
		characters += utf8.RuneCountInString(earlier)
	}
	if err == nil && (len(texts) >= maxMessages || characters > maxCharacters) {
		return problem.New(http.StatusRequestEntityTooLarge, "conversation_limit",
			"A conversation holds %d messages and %d characters. Start a new job.", maxMessages, maxCharacters)
	}
	return err
}

func (e *Engine) followUp(tx *models.Tx, job *models.Job, text string) error {
	if err := addMessage(tx, job, turn.RoleUser, text, true); err != nil {
		return err
	}
	detail := journal.Detail{Role: string(turn.RoleUser), Text: cut(text, maxDetailText)}
	if _, err := e.journal.Record(tx, job, journal.Entry{
		Type: "job.message", Event: "job.message", Source: journal.SourceClient, Detail: detail,
	}); err != nil {
		return err
	}
	job.Background = true // the follow-up has no waiting caller, and must not end with the first turn's
	if !job.Status.Ended() {
		return save(tx, job, false)
	}
	if err := e.checkNode(tx, job); err != nil {
		return err
	}
	if _, err := takePending(tx, job); err != nil {
		return err
	}
	job.Continues, job.AutoResumes = false, 0
	return e.move(tx, job, TriggerFollowUp)
}

func addMessage(tx *models.Tx, job *models.Job, role turn.Role, text string, pending bool) error {
	return tx.Create(&models.JobMessage{
		ID: uuid.NewString(), JobID: job.ID, Role: string(role), Text: text, Pending: pending,
	}).Error
}

// takePending moves the oldest waiting follow-up, if there is one, to the end of the conversation.
func takePending(tx *models.Tx, job *models.Job) (bool, error) {
	var next models.JobMessage
	if err := tx.First(&next, "job_id = ? AND pending", job.ID).Error; err != nil {
		if models.NotFound(err) {
			err = nil
		}
		return false, err
	}
	if err := tx.Delete(&next).Error; err != nil {
		return false, err
	}
	next.Position, next.Pending = 0, false
	return true, tx.Create(&next).Error
}

// dropPending forgets the follow-ups that have not run. The audit keeps them.
func dropPending(tx *models.Tx, job *models.Job) error {
	return tx.Delete(&models.JobMessage{}, "job_id = ? AND pending", job.ID).Error
}

// Messages returns the conversations of agent and channel jobs by job id, each in order.
func (e *Engine) Messages(ctx context.Context, jobs ...*models.Job) (map[string][]models.JobMessage, error) {
	var ids []string
	for _, job := range jobs {
		if job.Execution != models.ExecutionInference {
			ids = append(ids, job.ID)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	var all []models.JobMessage
	err := e.db.Read(ctx).Order("position").Find(&all, "job_id IN ?", ids).Error
	byJob := make(map[string][]models.JobMessage, len(ids))
	for _, message := range all {
		byJob[message.JobID] = append(byJob[message.JobID], message)
	}
	return byJob, err
}
