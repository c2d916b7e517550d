package journal

import (
	"github.com/switchboard/switchboard/models"
)

// isOpen is spelt out so that the database can see that its partial index applies.
const isOpen = "status = 'requested' AND attempt_id = ?"

// RequestTool records a tool's request, and adds it to the list of tool uses.
func (j *Journal) RequestTool(tx *models.Tx, job *models.Job, entry Entry) error {
	entry.Detail.Status = models.ToolRequested
	recorded, err := j.Record(tx, job, entry)
	if err != nil {
		return err
	}
	use := models.ToolUse{
		ID: recorded.ID, JobID: job.ID, AttemptID: job.AttemptID, SessionID: job.SessionID,
		ToolID: entry.Detail.ToolID, ParentID: entry.Detail.ParentID, Name: entry.Detail.Name,
		Status: models.ToolRequested, Input: recorded.Input, RequestedAt: recorded.CreatedAt,
	}
	if file := entry.Detail.File; file != nil {
		use.FilePath, use.FileOperation = file.Path, file.Operation
	}
	return tx.Create(&use).Error
}

// FinishTool records a tool's result, and joins it to its request. A result without one is only recorded.
func (j *Journal) FinishTool(tx *models.Tx, job *models.Job, entry Entry) error {
	var use models.ToolUse
	if err := tx.Limit(1).Find(&use, isOpen+" AND tool_id = ?", job.AttemptID, entry.Detail.ToolID).Error; err != nil {
		return err
	}
	entry.Detail.Name, entry.Detail.ParentID = use.Name, use.ParentID
	if use.FilePath != "" {
		entry.Detail.File = &File{Path: use.FilePath, Operation: use.FileOperation}
	}
	recorded, err := j.Record(tx, job, entry)
	if err != nil {
		return err
	}
	if use.ID == 0 {
		return nil
	}
	return tx.Model(&use).Updates(models.ToolUse{
		Status: entry.Detail.Status, SettledBy: recorded.ID, Output: recorded.Output, CompletedAt: &recorded.CreatedAt,
	}).Error
}

// AbandonTools marks the tools that had no result when their attempt ended. They may have worked, so they have not failed.
func AbandonTools(tx *models.Tx, attemptID string, entryID int64) error {
	return tx.Where(isOpen, attemptID).Updates(models.ToolUse{Status: models.ToolUnknown, SettledBy: entryID}).Error
}
