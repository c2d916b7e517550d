package models

import (
	"encoding/json"
	"time"
)

// JobStatus is where a job is in its life. The engine holds the table of changes between them.
type JobStatus string

// The statuses of a job. Attempts and workflow runs use the same words.
const (
	JobQueued          JobStatus = "queued"
	JobRunning         JobStatus = "running"
	JobPauseRequested  JobStatus = "pause_requested"
	JobPaused          JobStatus = "paused"
	JobCancelRequested JobStatus = "cancel_requested"
	JobSucceeded       JobStatus = "succeeded"
	JobFailed          JobStatus = "failed"
	JobCanceled        JobStatus = "canceled"
	JobInterrupted     JobStatus = "interrupted"
	JobTimedOut        JobStatus = "timed_out"
)

// Live reports whether an attempt is under way.
func (s JobStatus) Live() bool {
	return s == JobRunning || s == JobPauseRequested || s == JobCancelRequested
}

// Ended reports whether nothing more happens to the job unless someone retries it or follows it up.
func (s JobStatus) Ended() bool { return !s.Live() && s != JobQueued && s != JobPaused }

// Execution says what runs a job.
type Execution string

// The kinds of Execution.
const (
	// ExecutionInference is the model alone.
	ExecutionInference Execution = "inference"
	// ExecutionAgent is the CLI with its tools.
	ExecutionAgent Execution = "agent"
	// ExecutionChannel is an interactive session that claims the job as a host.
	ExecutionChannel Execution = "channel"
)

// Hold says why the server itself paused a job, or closed a gate. It is empty when a person paused the job.
type Hold string

// The kinds of Hold.
const (
	HoldQuota     Hold = "quota"
	HoldRateLimit Hold = "rate_limit"
	HoldSignIn    Hold = "sign_in"
	HoldShutdown  Hold = "shutdown"
	HoldOperator  Hold = "operator"
)

// Job is one durable piece of work for a model.
type Job struct {
	// ID is a version 7 UUID, so ids sort by age.
	ID         string
	Principal  string
	Profile    string
	Execution  Execution
	Background bool
	Status     JobStatus

	// Node is the node that runs the job, or that must. It is empty when any may, and always on SQLite.
	Node string
	// AttemptID is the newest attempt.
	AttemptID string
	SessionID string
	// Continues means that the session was stopped part-way through the current turn.
	Continues bool

	Hold        Hold
	RetryAt     *time.Time
	AutoResumes int

	RunID  string
	StepID string

	// Model is the name by which the caller asked for the profile.
	Model string
	// Request is the hash under which an inference job's request is stored.
	Request string

	Folder   string
	ReadOnly bool
	// Branch is set when the job works in a git worktree of its own.
	Branch string
	// WritesIn is the folder that the job must have to itself, if there is one.
	WritesIn string

	InputTokens  int
	CachedTokens int
	OutputTokens int
	Compactions  int

	ErrorCode string
	Error     string

	CreatedAt time.Time
	UpdatedAt time.Time

	Subagents map[string]Subagent `gorm:"serializer:json"`
	Denials   []Denial            `gorm:"serializer:json"`
	// Prompt is an agent's first prompt, or the start of an inference job's last user message.
	Prompt string
	// Answer is the newest turn's result, in the JSON form of turn.Answer.
	Answer json.RawMessage
}

// Subagent is an agent that a job's agent started.
type Subagent struct {
	Description string `json:"description,omitempty"`
	Status      string `json:"status"`
}

// Denial is a permission request that nobody could answer. The audit has its whole input.
type Denial struct {
	Tool    string `json:"tool"`
	ToolID  string `json:"toolId,omitempty"`
	Summary string `json:"summary,omitempty"`
}

// Attempt is one run of a job.
type Attempt struct {
	ID    string
	JobID string
	// Fence is the secret without which nothing may be written in the attempt's name.
	Fence     string
	HostID    string
	Status    JobStatus
	CreatedAt time.Time
	UpdatedAt time.Time
}

// JobMessage is one message of an agent job's conversation.
type JobMessage struct {
	Position int64 `gorm:"primaryKey"`
	ID       string
	JobID    string
	Role     string
	// Pending marks a follow-up that waits for the running turn to end.
	Pending   bool
	CreatedAt time.Time
	Text      string
}

// Gate holds back new starts: on the profiles that share a sign-in or, when the operator closed it, on all.
type Gate struct {
	Key     string `gorm:"primaryKey"`
	Reason  Hold
	Message string
	// Until is nil for a gate that only the operator opens.
	Until *time.Time
}

// Host is an interactive session that holds a lease.
type Host struct {
	ID        string
	Principal string
	ExpiresAt time.Time
}

// ImageProbe is a job that asks a profile to read a code from a picture.
type ImageProbe struct {
	JobID      string `gorm:"primaryKey"`
	Profile    string
	Revision   string
	Code       string
	VerifiedAt *time.Time
}
