// Package audit serves the Audit tag: what jobs did, as a record and as a stream.
package audit

import (
	"context"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/gen/auditapi"
	"github.com/switchboard/switchboard/impl/api/gateway"
	"github.com/switchboard/switchboard/impl/api/view"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// Handlers implements the tag's generated interface.
type Handlers struct {
	Jobs      jobs.Store
	Journal   *journal.Journal
	KeepAlive time.Duration
	// Stopping ends streams.
	Stopping context.Context
}

// Register adds the tag's routes.
func (h Handlers) Register(router gin.IRouter) {
	strict := auditapi.NewStrictHandlerWithOptions(h, gateway.StrictMiddleware, gateway.StrictOptions)
	auditapi.RegisterHandlersWithOptions(router, strict, auditapi.GinServerOptions{ErrorHandler: gateway.FailParameter})
}

var coverage = map[models.Execution]api.AuditSummaryCoverage{
	models.ExecutionAgent:     api.AuditSummaryCoverageNativeTools,
	models.ExecutionInference: api.AuditSummaryCoverageClientFunctions,
	models.ExecutionCommand:   api.AuditSummaryCoverageNativeTools,
	models.ExecutionMerge:     api.AuditSummaryCoverageNativeTools,
	models.ExecutionApproval:  api.AuditSummaryCoverageHostLifecycle,
	models.ExecutionChannel:   api.AuditSummaryCoverageHostLifecycle,
}

// GetJobAudit returns a page of a job's audit.
func (h Handlers) GetJobAudit(
	ctx context.Context, request auditapi.GetJobAuditRequestObject,
) (auditapi.GetJobAuditResponseObject, error) {
	job, err := h.Jobs.Job(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	p := request.Params
	page, err := h.Journal.Audit(ctx, journal.AuditQuery{
		JobID: job.ID, After: gateway.Or(p.After, 0), Through: p.Through,
		Limit: gateway.Or(p.Limit, models.DefaultPageSize), Payloads: gateway.Or(p.IncludePayloads, false),
	})
	if err != nil {
		return nil, err
	}
	sum := page.Summary
	rendered := auditapi.GetJobAudit200JSONResponse{Through: page.Through, Summary: api.AuditSummary{
		Events: sum.Events, Tools: sum.Tools, FailedTools: sum.FailedTools, UnknownTools: sum.UnknownTools,
		Files: sum.Files, ChangedFiles: sum.ChangedFiles, Coverage: coverage[job.Execution],
	}}
	rendered.Entries, err = view.AuditEntries(page)
	if page.More {
		rendered.NextCursor = &page.Entries[len(page.Entries)-1].ID
	}
	return rendered, err
}

// GetJobTimeline returns a page of a job's audit, as a person reads it.
func (h Handlers) GetJobTimeline(
	ctx context.Context, request auditapi.GetJobTimelineRequestObject,
) (auditapi.GetJobTimelineResponseObject, error) {
	job, err := h.Jobs.Job(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	p := request.Params
	rows, more, err := h.Journal.Timeline(ctx, job.ID, gateway.Or(p.Before, 0), gateway.Or(p.Limit, models.DefaultPageSize))
	if err != nil {
		return nil, err
	}
	entries, err := view.AuditEntries(journal.AuditPage{
		Entries: gateway.Each(rows, func(row journal.TimelineRow) models.AuditEntry { return row.Entry }),
	})
	if err != nil {
		return nil, err
	}
	page := auditapi.GetJobTimeline200JSONResponse{Rows: make([]api.TimelineRow, len(rows))}
	for i, row := range rows {
		page.Rows[i] = api.TimelineRow{Entry: entries[i], Subject: row.Subject}
		if row.Tool != nil {
			page.Rows[i].Tool = observation(*row.Tool)
		}
	}
	if more {
		page.Earlier = rows[0].Entry.ID
	}
	return page, nil
}

// ListJobTools returns a page of a job's tool uses.
func (h Handlers) ListJobTools(
	ctx context.Context, request auditapi.ListJobToolsRequestObject,
) (auditapi.ListJobToolsResponseObject, error) {
	job, err := h.Jobs.Job(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	p := request.Params
	uses, more, err := h.Journal.Tools(ctx, job.ID, gateway.Or(p.After, 0), gateway.Or(p.Limit, models.DefaultPageSize),
		gateway.Or(p.FilesOnly, false))
	page := auditapi.ListJobTools200JSONResponse{Tools: gateway.Each(uses, observation)}
	if more {
		page.NextCursor = &uses[len(uses)-1].ID
	}
	return page, err
}

// GetJobTool returns one tool use with its payloads.
func (h Handlers) GetJobTool(
	ctx context.Context, request auditapi.GetJobToolRequestObject,
) (auditapi.GetJobToolResponseObject, error) {
	job, err := h.Jobs.Job(ctx, access.Caller(ctx), request.ID)
	if err != nil {
		return nil, err
	}
	use, payloads, err := h.Journal.Tool(ctx, job.ID, request.Tool)
	rendered := observation(use)
	rendered.Input, rendered.Output = payloads[use.Input], payloads[use.Output]
	return auditapi.GetJobTool200JSONResponse(rendered), err
}

func observation(use models.ToolUse) api.ToolObservation {
	rendered := api.ToolObservation{
		ID: use.ID, JobID: use.JobID, AttemptID: use.AttemptID, SessionID: use.SessionID,
		ToolID: use.ToolID, ParentToolUseID: use.ParentID, Name: use.Name, Status: api.ToolObservationStatus(use.Status),
		File:        api.FileUse{Path: use.FilePath, Operation: api.FileUseOperation(use.FileOperation)},
		RequestedAt: use.RequestedAt, CompletedAt: use.CompletedAt,
	}
	if use.CompletedAt != nil {
		rendered.DurationMs = new(float64(use.CompletedAt.Sub(use.RequestedAt).Microseconds()) / 1000)
	}
	return rendered
}
