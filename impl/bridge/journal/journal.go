// Package journal records what happens to jobs, in the transaction that makes it happen:
// events for those who are watching now, and an audit for those who ask later.
package journal

import (
	"encoding/json"
	"sync/atomic"

	"github.com/switchboard/switchboard/impl/platform/wake"
	"github.com/switchboard/switchboard/models"
)

// The sources of audit entries.
const (
	// SourceWorker is whatever a CLI reported. The value is fixed by the API, for Codex too; Detail.Worker tells them apart.
	SourceWorker = "claude"
	SourceBridge = "bridge"
	SourceClient = "client"
)

// Detail is the data of an event or audit entry. Its JSON form is stored, and is the contract's Detail.
type Detail struct {
	Status    string `json:"status,omitempty"`
	Reason    string `json:"reason,omitempty"`
	ErrorCode string `json:"errorCode,omitempty"`
	Error     string `json:"error,omitempty"`
	// RetryAt is in Unix milliseconds.
	RetryAt int64 `json:"retryAt,omitempty"`

	RunID     string `json:"runId,omitempty"`
	AttemptID string `json:"attemptId,omitempty"`
	SessionID string `json:"sessionId,omitempty"`
	Worker    string `json:"worker,omitempty"`
	HostID    string `json:"hostId,omitempty"`

	Profile     string `json:"profile,omitempty"`
	FromProfile string `json:"fromProfile,omitempty"`

	Role string `json:"role,omitempty"`
	Text string `json:"text,omitempty"`

	ToolID     string `json:"toolId,omitempty"`
	Name       string `json:"name,omitempty"`
	ParentID   string `json:"parentToolUseId,omitempty"`
	File       *File  `json:"file,omitempty"`
	SubagentID string `json:"subagentId,omitempty"`

	ApprovalID string `json:"approvalId,omitempty"`
	By         string `json:"by,omitempty"`
}

// File says what a tool does to a file.
type File struct {
	Path      string `json:"path"`
	Operation string `json:"operation"`
}

// Entry is something to record.
type Entry struct {
	Type   Type
	Source string
	Detail Detail
	// Input and Output are a tool's payloads. They are audited, and never streamed.
	Input  json.RawMessage
	Output json.RawMessage
}

const topicEvents models.Topic = "events"

// Journal writes and reads events and audit entries.
type Journal struct {
	db      *models.DB
	changed wake.Signal
	tail    tail
	readers atomic.Int64
}

// New returns the journal kept in db.
func New(db *models.DB) *Journal {
	j := &Journal{db: db}
	db.Listen(topicEvents, func(string) { j.changed.Send() })
	db.Listen(TopicForgotten, func(string) { go j.tail.clear() }) // a reader may be holding the tail for a query
	return j
}

// Record appends an entry to a job's audit and, if its type has an event, to the stream.
func (j *Journal) Record(tx *models.Tx, job *models.Job, entry Entry) (models.AuditEntry, error) {
	row := models.AuditEntry{
		JobID: job.ID, AttemptID: job.AttemptID, SessionID: job.SessionID, Type: string(entry.Type), Source: entry.Source,
	}
	var blobs []models.Blob
	keep := func(payload json.RawMessage) string {
		if len(payload) == 0 {
			return ""
		}
		blobs = append(blobs, models.NewBlob(job.Principal, payload))
		return blobs[len(blobs)-1].Hash
	}
	row.Input, row.Output = keep(entry.Input), keep(entry.Output)
	var err error
	if row.Data, err = json.Marshal(entry.Detail); err != nil {
		return row, err
	}
	if err := models.InsertMissing(tx, blobs); err != nil {
		return row, err
	}
	if err := tx.Create(&row).Error; err != nil {
		return row, err
	}
	if event := entry.Type.event(); event != "" {
		return row, j.Announce(tx, job.Principal, job.ID, event, entry.Detail)
	}
	return row, nil
}

// Announce appends an event to the stream alone.
func (j *Journal) Announce(tx *models.Tx, principal, jobID string, event Type, detail Detail) error {
	data, err := json.Marshal(detail)
	if err != nil {
		return err
	}
	tx.Publish(topicEvents, models.AnyKey)
	// Events are numbered without gaps, which a sequence would leave at each rollback: a gap means that events were pruned.
	return tx.Exec(`INSERT INTO events (id, principal, job_id, type, created_at, data)
		VALUES ((SELECT coalesce(max(id), 0) + 1 FROM events), ?, ?, ?, ?, ?)`,
		principal, jobID, string(event), models.Now(), json.RawMessage(data)).Error
}
