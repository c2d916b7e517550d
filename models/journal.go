package models

import (
	"encoding/json"
	"time"
)

// Event is one entry of the stream that reports every change.
type Event struct {
	ID        int64
	Principal string
	JobID     string
	Type      string
	CreatedAt time.Time
	Data      json.RawMessage
}

// AuditEntry is one line of a job's permanent record.
type AuditEntry struct {
	ID        int64
	JobID     string
	AttemptID string
	SessionID string
	Type      string
	Source    string
	// Input and Output are the hashes of the entry's payloads.
	Input     string
	Output    string
	CreatedAt time.Time
	Data      json.RawMessage
}

// The statuses of a ToolUse.
const (
	ToolRequested = "requested"
	ToolSucceeded = "succeeded"
	ToolFailed    = "failed"
	ToolUnknown   = "unknown"
)

// ToolUse joins the audit entries of a tool's request and its result.
type ToolUse struct {
	// ID is that of the request's audit entry, and SettledBy that of the entry which gave it its status.
	ID        int64
	SettledBy int64

	JobID     string
	AttemptID string
	SessionID string
	ToolID    string
	ParentID  string
	Name      string
	Status    string

	FilePath      string
	FileOperation string
	// Input and Output are the hashes of the payloads.
	Input  string
	Output string

	RequestedAt time.Time
	CompletedAt *time.Time
}
