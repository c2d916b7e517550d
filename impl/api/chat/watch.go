package chat

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// watcher is the source for a job that nobody waits for. Its answer comes whole, once the job has ended.
type watcher struct {
	handlers Handlers
	jobID    string
	begun    bool
	// failed is true if the job itself failed, and false if it was canceled or the watching was cut off.
	failed bool
}

func (h Handlers) watch(jobID string) *watcher { return &watcher{handlers: h, jobID: jobID} }

// Next returns nothing the first time, so that the caller learns the response's id at once.
func (w *watcher) Next(ctx context.Context, _ <-chan time.Time) ([]turn.Event, *turn.Answer, error) {
	h := w.handlers
	if !w.begun {
		w.begun = true
		return nil, nil, nil
	}
	waiting, cancel := context.WithTimeout(ctx, h.KeepAlive)
	defer cancel()
	defer context.AfterFunc(h.Stopping, cancel)()
	switch job, err := h.Engine.Await(ctx, waiting, access.Caller(ctx), w.jobID); {
	case err != nil:
		return nil, nil, err
	case job.Status == models.JobSucceeded:
		answer, err := jobs.AnswerOf(job)
		return answer.Events(), &answer, err
	case job.Status.Ended():
		w.failed = job.Status != models.JobCanceled
		return nil, nil, problem.New(http.StatusConflict, cmp.Or(job.ErrorCode, "job_canceled"), "%s",
			cmp.Or(job.Error, "The job was canceled."))
	case h.Stopping.Err() != nil:
		return nil, nil, problem.New(http.StatusServiceUnavailable, "server_stopping",
			"Switchboard is stopping. Ask for the response again once it is back.")
	default:
		return nil, nil, ctx.Err()
	}
}

// Close leaves the job running.
func (*watcher) Close() {}
