package operations

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/operationsapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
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

// lines streams what export writes, and then a line that says how it ended. The HTTP status cannot say so, since it
// is sent first.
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
		err := encoder.Encode(last)
		if err == nil {
			err = out.Flush()
		}
		pipe.CloseWithError(err)
	}()
	return reader
}

func isNotFound(err error) bool { return err != nil && problem.From(err).Status == http.StatusNotFound }

// ExportJobs streams jobs, each followed by its audit.
func (h Handlers) ExportJobs(
	ctx context.Context, request operationsapi.ExportJobsRequestObject,
) (operationsapi.ExportJobsResponseObject, error) {
	caller, p := access.Caller(ctx), request.Params
	filter := jobs.Filter{Since: gateway.Or(p.Since, time.Time{}), Until: gateway.Or(p.Until, time.Time{}), Limit: pageSize}
	// Before the stream begins, so that a failure gets its status.
	page, more, err := h.Engine.Store.Jobs(ctx, caller, filter)
	if err != nil {
		return nil, err
	}
	export := func(write writeLine) (err error) {
		for {
			for _, job := range page {
				if err := h.exportJob(ctx, write, job); err != nil && !h.wasDeleted(ctx, job.ID) {
					return err
				}
				filter.After = job.ID
			}
			if !more {
				return nil
			}
			if page, more, err = h.Engine.Store.Jobs(ctx, caller, filter); err != nil {
				return err
			}
		}
	}
	return operationsapi.ExportJobs200ApplicationXNdjsonResponse{Body: lines(ctx, export)}, nil
}

func (h Handlers) wasDeleted(ctx context.Context, jobID string) bool {
	_, err := h.Engine.Store.Job(ctx, access.Caller(ctx), jobID)
	return isNotFound(err)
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
	return h.exportAudit(ctx, write, job.ID)
}

func (h Handlers) exportAudit(ctx context.Context, write writeLine, jobID string) error {
	query := journal.AuditQuery{JobID: jobID, Limit: models.BatchSize, Payloads: true}
	for {
		page, err := h.Journal.Audit(ctx, query)
		if err != nil {
			return err
		}
		entries, err := view.AuditEntries(page)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := write(api.ExportLine{Audit: &entry}); err != nil {
				return err
			}
			query.After = entry.ID
		}
		if !page.More {
			return nil
		}
	}
}

// ExportInboxMessages streams messages, each with its history and followed by its files.
func (h Handlers) ExportInboxMessages(
	ctx context.Context, request operationsapi.ExportInboxMessagesRequestObject,
) (operationsapi.ExportInboxMessagesResponseObject, error) {
	start := models.InboxMessage{ReceivedAt: gateway.Or(request.Params.Since, time.Time{})}
	until := request.Params.Until
	page, more, err := h.Messages.ReceivedAfter(ctx, start, until, pageSize)
	if err != nil {
		return nil, err
	}
	export := func(write writeLine) (err error) {
		for {
			for _, m := range page {
				if err := h.exportMessage(ctx, write, m.ID); err != nil {
					return err
				}
			}
			if !more {
				return nil
			}
			if page, more, err = h.Messages.ReceivedAfter(ctx, page[len(page)-1], until, pageSize); err != nil {
				return err
			}
		}
	}
	return operationsapi.ExportInboxMessages200ApplicationXNdjsonResponse{Body: lines(ctx, export)}, nil
}

func (h Handlers) exportMessage(ctx context.Context, write writeLine, id string) error {
	history, err := h.Messages.History(ctx, id)
	if isNotFound(err) { // it has been deleted since its page was read
		return nil
	}
	if err != nil {
		return err
	}
	history.Thread = nil // each of those messages has a line of its own
	if err := write(api.ExportLine{Message: new(view.InboxHistory(history))}); err != nil {
		return err
	}
	for _, file := range history.Files() {
		data, err := h.Attachments.ReadAll(ctx, file)
		if isNotFound(err) { // its message has just been deleted
			return nil
		}
		if err != nil {
			return err
		}
		exported := api.InboxExportedFile{
			ID: file.ID, MessageID: id, Name: file.Name, ContentType: file.ContentType, Data: data,
		}
		if err := write(api.ExportLine{Attachment: &exported}); err != nil {
			return err
		}
	}
	return nil
}
