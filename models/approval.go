package models

import (
	"time"
)

// ApprovalKind says what a person is asked.
type ApprovalKind string

// The kinds of approval.
const (
	ApprovalPermission ApprovalKind = "permission"
	ApprovalQuestion   ApprovalKind = "question"
	// ApprovalStep is a workflow's step, whose id is the approval's Tool.
	ApprovalStep ApprovalKind = "step"
)

// ApprovalStatus is waiting at first, and changes once.
type ApprovalStatus string

// The statuses of an approval.
const (
	ApprovalWaiting   ApprovalStatus = "waiting"
	ApprovalApproved  ApprovalStatus = "approved"
	ApprovalDenied    ApprovalStatus = "denied"
	ApprovalExpired   ApprovalStatus = "expired"
	ApprovalWithdrawn ApprovalStatus = "withdrawn"
)

// ApprovalPrefix begins an approval's id.
const ApprovalPrefix = "apr_"

// Approval is a request that waits for a person, or did.
type Approval struct {
	Seq       int64 `gorm:"primaryKey"`
	ID        string
	JobID     string
	AttemptID string
	// Principal and Profile are the job's.
	Principal string
	Profile   string

	Kind    ApprovalKind
	Status  ApprovalStatus
	Tool    string
	Summary string
	// Options are the answers that the agent suggests to its question.
	Options []string `gorm:"serializer:json"`
	// Covers names the kinds of action that the request is made of. With ForJob they are allowed for the rest of the job.
	Covers []string `gorm:"serializer:json"`
	ForJob bool
	// Answer is the answer to a question, or the reason for a denial.
	Answer    string
	DecidedBy string

	ExpiresAt time.Time
	CreatedAt time.Time
	// Detail is the whole request, for as long as it waits. Afterwards only the audit has it, where retention applies.
	Detail string
}
