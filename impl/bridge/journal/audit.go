package journal

import (
	"context"
	"database/sql"

	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// pageBytes is the size near which a page of the audit ends.
const pageBytes = 4_000_000

// AuditQuery chooses a page of a job's audit.
type AuditQuery struct {
	JobID string
	After int64
	// Through is nil for everything so far.
	Through  *int64
	Limit    int
	Payloads bool
}

// AuditPage is a page of a job's audit.
type AuditPage struct {
	Entries []models.AuditEntry
	// Payloads holds the entries' inputs and outputs by hash, if they were asked for.
	Payloads map[string][]byte
	More     bool
	Through  int64
	Summary  Summary
}

// Summary counts over a job's audit as it stood at one entry.
type Summary struct {
	Events, Tools, Files, ChangedFiles, FailedTools, UnknownTools int
}

// Audit returns a page of entries. With the same Through it is the same page for ever.
func (j *Journal) Audit(ctx context.Context, query AuditQuery) (page AuditPage, err error) {
	db := j.db.Read(ctx)
	if err := db.Raw("SELECT coalesce(max(id), 0) FROM audit_entries WHERE job_id = ?", query.JobID).
		Scan(&page.Through).Error; err != nil {
		return page, err
	}
	if query.Through != nil {
		page.Through = min(page.Through, *query.Through)
	}
	var rows []struct {
		models.AuditEntry
		PayloadBytes int
	}
	err = db.Raw(`
		SELECT *, (SELECT coalesce(sum(length(blobs.data)), 0) FROM blobs WHERE ? AND hash IN (input, output)) AS payload_bytes
		FROM audit_entries WHERE job_id = ? AND id > ? AND id <= ? ORDER BY id LIMIT ?`,
		query.Payloads, query.JobID, query.After, page.Through, query.Limit+1).Scan(&rows).Error
	if err != nil {
		return page, err
	}
	var hashes []string
	size := 0
	for i, row := range rows {
		size += len(row.Data) + row.PayloadBytes
		if i == query.Limit || (i > 0 && size > pageBytes) {
			page.More = true
			break
		}
		page.Entries = append(page.Entries, row.AuditEntry)
		hashes = append(hashes, row.Input, row.Output)
	}
	if query.Payloads {
		if page.Payloads, err = models.LoadBlobs(db, hashes...); err != nil {
			return page, err
		}
	}
	err = db.Raw(`
		SELECT
			(SELECT count(*) FROM audit_entries WHERE job_id = @job AND id <= @through) AS events,
			count(*) AS tools,
			count(DISTINCT file_path) FILTER (WHERE file_path <> '') AS files,
			count(DISTINCT file_path) FILTER (
				WHERE file_operation IN ('write', 'edit') AND status = 'succeeded' AND settled_by <= @through
			) AS changed_files,
			count(*) FILTER (WHERE status = 'failed' AND settled_by <= @through) AS failed_tools,
			count(*) FILTER (WHERE status = 'unknown' AND settled_by <= @through) AS unknown_tools
		FROM tool_uses WHERE job_id = @job AND id <= @through`,
		sql.Named("job", query.JobID), sql.Named("through", page.Through)).Scan(&page.Summary).Error
	return page, err
}

// Tools returns a page of a job's tool uses, oldest first.
func (j *Journal) Tools(
	ctx context.Context, jobID string, after int64, limit int, filesOnly bool,
) (uses []models.ToolUse, more bool, err error) {
	query := j.db.Read(ctx).Where("job_id = ? AND id > ?", jobID, after).Order("id")
	if filesOnly {
		query = query.Where("file_path <> ''")
	}
	return models.Page[models.ToolUse](query, limit)
}

// Tool returns one of a job's tool uses, and its payloads by hash.
func (j *Journal) Tool(
	ctx context.Context, jobID string, id int64,
) (use models.ToolUse, payloads map[string][]byte, err error) {
	if err := j.db.Read(ctx).Take(&use, "job_id = ? AND id = ?", jobID, id).Error; err != nil {
		return use, nil, problem.OrNotFound(err, "tool use")
	}
	payloads, err = models.LoadBlobs(j.db.Read(ctx), use.Input, use.Output)
	return use, payloads, err
}
