package models

import (
	"encoding/json"
	"slices"
	"strings"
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

// The sets of statuses. Every status but queued and paused is in LiveStatuses or EndedStatuses.
var (
	// LiveStatuses are those of a job that has an attempt under way.
	LiveStatuses = Statuses{JobRunning, JobPauseRequested, JobCancelRequested}
	// FailedStatuses are the bad ends that nobody asked for.
	FailedStatuses = Statuses{JobFailed, JobInterrupted, JobTimedOut}
	// EndedStatuses are those after which nothing happens, unless someone retries the job or follows it up.
	EndedStatuses = append(Statuses{JobSucceeded, JobCanceled}, FailedStatuses...)
)

// Statuses is a set of statuses.
type Statuses []JobStatus

// SQL is the condition that a row's status is in the set. The values are spelt out, not bound, so that the database
// can see which of its indexes apply.
func (set Statuses) SQL() string {
	quoted := make([]string, len(set))
	for i, status := range set {
		quoted[i] = "'" + string(status) + "'"
	}
	return "status IN (" + strings.Join(quoted, ", ") + ")"
}

// Live reports whether the status is one of LiveStatuses.
func (s JobStatus) Live() bool { return slices.Contains(LiveStatuses, s) }

// Ended reports whether the status is one of EndedStatuses.
func (s JobStatus) Ended() bool { return slices.Contains(EndedStatuses, s) }

// Origin says what made a job or a workflow run.
type Origin string

// The kinds of Origin. A step's job has OriginWorkflow, whatever made its run.
const (
	OriginAPI      Origin = "api"
	OriginWorkflow Origin = "workflow"
	OriginInbox    Origin = "inbox"
	OriginProbe    Origin = "probe"
)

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
	// ExecutionCommand, ExecutionApproval and ExecutionMerge are the steps of a workflow that need no model.
	ExecutionCommand  Execution = "command"
	ExecutionApproval Execution = "approval"
	ExecutionMerge    Execution = "merge"
)

// WorksInFolder reports whether such a job works on a server's files.
func (e Execution) WorksInFolder() bool {
	return e == ExecutionAgent || e == ExecutionCommand || e == ExecutionMerge
}

// UsesModel reports whether such a job is held by the limits of its profile's account.
func (e Execution) UsesModel() bool { return e == ExecutionInference || e == ExecutionAgent }

// Hold says why the server itself paused a job, or closed a gate. It is empty when a person paused the job.
type Hold string

// The kinds of Hold.
const (
	HoldQuota     Hold = "quota"
	HoldRateLimit Hold = "rate_limit"
	HoldProvider  Hold = "provider"
	HoldSignIn    Hold = "sign_in"
	HoldShutdown  Hold = "shutdown"
	HoldOperator  Hold = "operator"
	HoldReserve   Hold = "reserve"
	HoldBudget    Hold = "budget"
)

// WorkChoice says what became of an agent's worktree, branch or scratch folder.
type WorkChoice string

// The kinds of WorkChoice.
const (
	WorkKept      WorkChoice = "kept"
	WorkMerged    WorkChoice = "merged"
	WorkDiscarded WorkChoice = "discarded"
)

// Job is one durable piece of work for a model.
type Job struct {
	// ID is a version 7 UUID, so ids sort by age.
	ID         string
	Principal  string
	Origin     Origin
	Profile    string
	Execution  Execution
	Background bool
	Status     JobStatus

	// Node is the node that runs the job, or that must. It is empty when any may, and always on SQLite.
	Node string
	// AttemptID is the newest attempt.
	AttemptID string
	SessionID string
	// SessionHome names the profile and the kind of worker that worked on the job last, and so keep the session.
	// It may be empty for the job's own.
	SessionHome string
	// Continues means that the session was stopped part-way through the current turn.
	Continues bool

	Hold Hold
	// RetryAt is when the cause of the hold is expected to have passed. It is nil when no time is known.
	RetryAt *time.Time
	// AutoResumes counts the holds that the job has been resumed from since it last got anything done.
	AutoResumes int

	RunID  string
	StepID string
	Step   StepTerms `gorm:"serializer:json"`
	// FailedChecks counts the failures of the step's check since the job was last retried.
	FailedChecks int

	// Asks means that the agent's requests wait for a person. Asking means that one is waiting now.
	Asks   bool
	Asking bool
	// Allow has the rules that the job has on top of its profile's.
	Allow []string `gorm:"serializer:json"`
	// Given names the job's files.
	Given []string `gorm:"serializer:json"`

	// Model is the name by which the caller asked for the profile.
	Model string
	// NativeModel is the CLI's own name for the model that the caller chose. It is empty when the profile chooses.
	NativeModel string
	Route       Route
	// FirstToPass is, of the troubles on the route, the one that is expected to pass first.
	FirstToPass *Wait `gorm:"serializer:json"`
	// BudgetToken is the token whose budget the job draws on. It is zero for the server's and the owner's own work.
	BudgetToken int64
	// Request is the hash under which an inference job's request is stored.
	Request string

	Folder string
	// Scratch means that Folder was made for this job, in its node's data folder.
	Scratch  bool
	ReadOnly bool
	// Branch is set when the job works in a git worktree of its own.
	Branch string
	// Worktree is the path of that worktree for as long as it is on disk.
	Worktree string
	// Work is what someone chose to do with the agent's work since its last attempt, if anyone has.
	Work WorkChoice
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
	// Uncommitted lists what the worktree held after the last success that its branch could not take.
	Uncommitted []string `gorm:"serializer:json"`
	// Prompt is an agent's first prompt, or the start of an inference job's last user message.
	Prompt string
	// Answer is the newest turn's result, in the JSON form of turn.Answer.
	Answer json.RawMessage

	// Ending is stored with the attempt when the job's next change of status ends that.
	Ending AttemptEnd `gorm:"-"`
}

// ResumesItself reports whether the server will take a paused job up again without being asked. It never does so for a
// waiting call's job, whose answer nobody would read.
func (job *Job) ResumesItself() bool {
	return job.Status == JobPaused && job.Background && job.Hold != ""
}

// WorkIsSettled reports whether someone has decided on all of the agent's work. A merge leaves undecided whatever the
// branch could not take.
func (job *Job) WorkIsSettled() bool {
	return job.Work != "" && (job.Work != WorkMerged || job.Worktree == "")
}

// Subagent is an agent that a job's agent started.
type Subagent struct {
	Description string `json:"description,omitempty"`
	Status      string `json:"status"`
}

// Denial is a permission request that was refused. The audit has its whole input.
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
	Fence  string
	HostID string
	// Profile ran the attempt, and Model is the CLI's own name for the model, or empty when the CLI chose.
	Profile   string
	Model     string
	Status    JobStatus
	End       AttemptEnd `gorm:"embedded"`
	CreatedAt time.Time
	UpdatedAt time.Time
}

// AttemptEnd is what an attempt used, and why it gave no answer if it gave none.
type AttemptEnd struct {
	ErrorCode    string
	InputTokens  int
	CachedTokens int
	OutputTokens int
	// Unreported is a guess at the tokens of a call that was cut off before it had reported any. Only budgets count it.
	Unreported int `gorm:"-"`
}

// JobMessage is one message of an agent job's conversation.
type JobMessage struct {
	Position int64 `gorm:"primaryKey"`
	ID       string
	JobID    string
	Role     string
	// Author is the principal that sent a follow-up.
	Author string
	// Pending marks a follow-up that waits for the running turn to end.
	Pending bool
	// Steers marks one that does not wait for that, and belongs to the same turn as the message before it.
	Steers    bool
	CreatedAt time.Time
	Text      string
}

// JobFile is a picture or a file that came with an agent's task.
type JobFile struct {
	JobID string `gorm:"primaryKey"`
	Name  string `gorm:"primaryKey"`
	// MediaType is set for a picture, which the model is shown. Data is then in base64.
	MediaType string
	Data      []byte
}

// Gate holds back new starts: on the profiles that share an account or, when the owner has paused the scheduler, on all.
type Gate struct {
	Key     string `gorm:"primaryKey"`
	Account string
	// OneModel narrows the gate to the jobs that ask for Model, which is empty for the model that the CLI chooses.
	OneModel bool
	Model    string
	// Overage narrows the gate to the profiles that do not allow paid usage.
	Overage bool
	// Used is how full a quota's window is. A gate of a reserve holds the profiles that keep more than is left.
	Used float64

	Reason  Hold
	Message string
	// Until is nil for a gate that only the owner opens.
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
