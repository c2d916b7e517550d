package operations

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/operationsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/inboxadmin"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// An export reads a page at a time and holds no transaction, so that a slow reader costs the database nothing.
const pageSize = 50

type writeLine func(api.ExportLine) error

// lines streams what export writes, and then a last line: the status has long been sent when a late fault happens.
func lines(ctx context.Context, export func(writeLine) error) io.ReadCloser {
	reader, pipe := io.Pipe()
	go func() {
		out := bufio.NewWriterSize(pipe, 32<<10)
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		last := api.ExportLine{Complete: true}
		if err := export(func(line api.ExportLine) error { return encoder.Encode(line) }); err != nil {
			last = api.ExportLine{Error: new(gateway.Envelope(ctx, err).Error)}
		}
		pipe.CloseWithError(errors.Join(encoder.Encode(last), out.Flush()))
	}()
	return reader
}

func deleted(err error) bool { return err != nil && problem.From(err).Status == http.StatusNotFound }

// ExportJobs streams jobs, each followed by its audit.
func (h Handlers) ExportJobs(
	ctx context.Context, request operationsapi.ExportJobsRequestObject,
) (operationsapi.ExportJobsResponseObject, error) {
	caller, p := access.Caller(ctx), request.Params
	filter := jobs.Filter{Since: gateway.Or(p.Since, time.Time{}), Until: gateway.Or(p.Until, time.Time{}), Limit: pageSize}
	jobs, more, err := h.Engine.Store.Jobs(ctx, caller, filter)
	if err != nil {
		return nil, err
	}
	return operationsapi.ExportJobs200ApplicationXNdjsonResponse{Body: lines(ctx, func(write writeLine) (err error) {
		for err == nil {
			for _, job := range jobs {
				if err := h.exportJob(ctx, write, job); err != nil {
					if _, again := h.Engine.Store.Job(ctx, caller, job.ID); !deleted(again) {
						return err
					}
				}
				filter.After = job.ID
			}
			if !more {
				break
			}
			jobs, more, err = h.Engine.Store.Jobs(ctx, caller, filter)
		}
		return err
	})}, nil
}

func (h Handlers) exportJob(ctx context.Context, write writeLine, job *models.Job) error {
	rendered, err := view.Job(ctx, h.Engine, job)
	if err != nil {
		return err
	}
	line := api.ExportLine{Job: &rendered, Answer: job.Answer}
	if job.Execution == models.ExecutionInference {
		asked, err := h.Engine.Store.Request(ctx, job)
		if err != nil {
			return err
		}
		if line.Request, err = json.Marshal(asked); err != nil {
			return err
		}
	}
	if err := write(line); err != nil {
		return err
	}
	query := journal.AuditQuery{JobID: job.ID, Limit: models.BatchSize, Payloads: true}
	for more := true; more; {
		page, err := h.Journal.Audit(ctx, query)
		if err != nil {
			return err
		}
		entries, err := view.AuditEntries(page)
		for i := 0; err == nil && i < len(entries); i++ {
			query.After, err = entries[i].ID, write(api.ExportLine{Audit: &entries[i]})
		}
		if more = page.More; err != nil {
			return err
		}
	}
	return nil
}

// ExportInboxMessages streams messages, each with its history.
func (h Handlers) ExportInboxMessages(
	ctx context.Context, request operationsapi.ExportInboxMessagesRequestObject,
) (operationsapi.ExportInboxMessagesResponseObject, error) {
	pageAfter := func(last models.InboxMessage) ([]models.InboxMessage, bool, error) {
		query := h.DB.Read(ctx).Select("seq", "id", "received_at").
			Where("(received_at, seq) > (?, ?)", last.ReceivedAt, last.Seq)
		if until := request.Params.Until; until != nil {
			query = query.Where("received_at < ?", models.Stored(*until))
		}
		return models.Page[models.InboxMessage](query.Order("received_at, seq"), pageSize)
	}
	messages, more, err := pageAfter(models.InboxMessage{
		ReceivedAt: models.Stored(gateway.Or(request.Params.Since, time.Time{})),
	})
	if err != nil {
		return nil, err
	}
	return operationsapi.ExportInboxMessages200ApplicationXNdjsonResponse{Body: lines(ctx,
		func(write writeLine) (err error) {
			for err == nil {
				for _, m := range messages {
					if err := h.exportMessage(ctx, write, m.ID); err != nil && !deleted(err) {
						return err
					}
				}
				if !more {
					break
				}
				messages, more, err = pageAfter(messages[len(messages)-1])
			}
			return err
		})}, nil
}

func (h Handlers) exportMessage(ctx context.Context, write writeLine, id string) error {
	detail, err := inboxadmin.Detail(h.DB.Read(ctx), id)
	if err != nil {
		return err
	}
	detail.Thread = []api.InboxMessageSummary{} // each of them has a line of its own
	return write(api.ExportLine{Message: &detail})
}
