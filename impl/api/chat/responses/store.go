package responses

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// The ids of a response and of its items are made from its job's id.
const idPrefix = "resp_"

var itemPrefixes = map[turn.EventKind]string{turn.EventText: "msg", turn.EventReasoning: "rs", turn.EventCall: "fc"}

func itemID(jobID string, block *dialect.Block) string {
	return fmt.Sprintf("%s_%s_%d", itemPrefixes[block.Opening.Kind], jobID, block.Repeat)
}

func parseItemID(id string) (kind, jobID string, repeat int) {
	kind, id, _ = strings.Cut(id, "_")
	jobID, number, _ := strings.Cut(id, "_")
	parsed, _ := strconv.ParseUint(number, 10, 16)
	return kind, jobID, int(parsed)
}

// Store holds the responses that can be read and referred to. Each is private to its principal, even from the owner.
type Store struct {
	DB     *models.DB
	Engine *jobs.Engine
}

// Saver returns what stores a request's response along with its job, or nil if the request wants none stored. A repeat of
// the request makes no job, and so does not bring back a response that has been deleted.
func Saver(body *api.ResponseRequest) func(*models.Tx, *models.Job) error {
	if !stores(body) {
		return nil
	}
	row := rowOf(body)
	return func(tx *models.Tx, job *models.Job) error {
		row.JobID = job.ID
		return tx.Create(&row).Error
	}
}

// Load returns a response with its request.
func (s Store) Load(ctx context.Context, id string) (*Response, error) {
	r, err := s.find(ctx, id)
	if err == nil {
		r.Request, err = s.Engine.Store.Request(ctx, r.Job)
	}
	return r, err
}

// Delete deletes a stored response, but not its job.
func (s Store) Delete(ctx context.Context, id string) error {
	r, err := s.find(ctx, id)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *models.Tx) error { return tx.Delete(&r.Stored).Error })
}

func (s Store) find(ctx context.Context, id string) (*Response, error) {
	notFound := problem.NotFound("stored response")
	r := &Response{IsStored: true}
	err := s.DB.Read(ctx).Take(&r.Stored, "job_id = ?", strings.TrimPrefix(id, idPrefix)).Error
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return nil, notFound
	}
	if err != nil {
		return nil, err
	}
	caller := access.Caller(ctx)
	r.Job, err = s.Engine.Store.Job(ctx, caller, r.Stored.JobID)
	if isMissing(err) || err == nil && r.Job.Principal != caller.ID {
		return nil, notFound
	}
	return r, err
}

func isMissing(err error) bool { return err != nil && problem.From(err).Status == http.StatusNotFound }

func (s Store) answer(ctx context.Context, jobID string) (turn.Answer, error) {
	r, err := s.find(ctx, jobID)
	if err != nil {
		return turn.Answer{}, err
	}
	return jobs.AnswerOf(r.Job)
}

// earlier returns a response to go on from, without its instructions.
func (s Store) earlier(ctx context.Context, id string) (earlier dialect.Earlier, err error) {
	r, err := s.Load(ctx, id)
	switch {
	case isMissing(err):
		return earlier, problem.New(http.StatusBadRequest, "previous_response_not_found",
			"previous_response_id: you have no such stored response.")
	case err != nil:
		return earlier, err
	case r.Job.Status != models.JobSucceeded:
		return earlier, problem.Invalid("previous_response_id: that response has no answer to go on from; it is %s.",
			statusOf(r.Job.Status))
	}
	earlier.Request = r.Request
	if r.instructions() != "" {
		earlier.Request.System = r.Request.System[1:]
	}
	earlier.Answer, err = jobs.AnswerOf(r.Job)
	return earlier, err
}
