package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/models"
)

// TimelineRow is an audit entry. If it is a tool's request, Tool is the state of that use and Subject what it was for.
type TimelineRow struct {
	Entry   models.AuditEntry
	Tool    *models.ToolUse
	Subject string
}

// Timeline returns the newest rows before an entry, oldest first. A before of zero means the end of the audit. A tool's
// result has no row of its own.
func (j *Journal) Timeline(
	ctx context.Context, jobID string, before int64, limit int,
) (rows []TimelineRow, more bool, err error) {
	db := j.db.Read(ctx)
	query := db.Where("job_id = ? AND type NOT IN ?", jobID, []Type{ToolFinished, JobChanges}).Order("id DESC")
	if before > 0 {
		query = query.Where("id < ?", before)
	}
	entries, more, err := models.Page[models.AuditEntry](query, limit)
	if err != nil || len(entries) == 0 {
		return nil, false, err
	}
	slices.Reverse(entries)

	var uses []models.ToolUse
	err = db.Find(&uses, "job_id = ? AND id BETWEEN ? AND ?", jobID, entries[0].ID, entries[len(entries)-1].ID).Error
	if err != nil {
		return nil, false, err
	}
	for _, entry := range entries {
		row := TimelineRow{Entry: entry}
		if i := slices.IndexFunc(uses, func(use models.ToolUse) bool { return use.ID == entry.ID }); i >= 0 {
			row.Tool = &uses[i]
		}
		// Inputs are read one at a time, since each may hold a whole file.
		input, err := models.LoadBlobs(db, entry.Input)
		if err != nil {
			return nil, false, err
		}
		row.Subject = Subject(input[entry.Input])
		rows = append(rows, row)
	}
	return rows, more, nil
}

// Subject returns the start of the command, file or address in a tool's input or, failing that, of the input.
func Subject(input json.RawMessage) string {
	var subject string
	for _, field := range []string{"command", "file_path", "notebook_path", "path", "changes.0.path", "url", "pattern"} {
		subject = cmp.Or(subject, gjson.GetBytes(input, field).Str)
	}
	return fmt.Sprintf("%.300s", cmp.Or(subject, string(input)))
}

// Outputs returns the output of each of a job's entries of one type, oldest first. One that retention has removed is nil.
func (j *Journal) Outputs(ctx context.Context, jobID string, entryType Type) ([][]byte, error) {
	var hashes []string
	err := j.db.Read(ctx).Model(&models.AuditEntry{}).Where("job_id = ? AND type = ?", jobID, entryType).Order("id").
		Pluck("output", &hashes).Error
	if err != nil {
		return nil, err
	}
	blobs, err := models.LoadBlobs(j.db.Read(ctx), hashes...)
	outputs := make([][]byte, len(hashes))
	for i, hash := range hashes {
		outputs[i] = blobs[hash]
	}
	return outputs, err
}
