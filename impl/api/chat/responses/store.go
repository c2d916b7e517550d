package responses

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/switchboard/switchboard/impl/api/chat/dialect"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// A response is its job, so every id is made of the job's.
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

// Save stores a response, unless a repeated request has done so already.
func (s Store) Save(ctx context.Context, r *Response) error {
	return s.DB.Write(ctx, func(tx *models.Tx) error { return models.InsertMissing(tx, []models.StoredResponse{r.Stored}) })
}

// Load returns a response with its request.
func (s Store) Load(ctx context.Context, id string) (*Response, error) {
	r, err := s.find(ctx, id)
	if err == nil {
		r.Request, err = s.Engine.Store.Request(ctx, r.Job)
	}
	return r, err
}

// Delete leaves the job.
func (s Store) Delete(ctx context.Context, id string) error {
	r, err := s.find(ctx, id)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *models.Tx) error { return tx.Delete(&r.Stored).Error })
}

func (s Store) find(ctx context.Context, id string) (*Response, error) {
	caller, r := access.Caller(ctx), &Response{IsStored: true}
	err := problem.OrNotFound(s.DB.Read(ctx).
		Take(&r.Stored, "job_id = ?", strings.TrimPrefix(id, idPrefix)).Error, "response")
	if err == nil {
		r.Job, err = s.Engine.Store.Job(ctx, caller, r.Stored.JobID)
	}
	if isMissing(err) || err == nil && r.Job.Principal != caller.ID {
		return nil, problem.NotFound("stored response")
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
	if earlier.Request = r.Request; r.instructions() != "" {
		earlier.Request.System = r.Request.System[1:]
	}
	earlier.Answer, err = jobs.AnswerOf(r.Job)
	return earlier, err
}
