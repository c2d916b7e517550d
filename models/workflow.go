package models

import "time"

// Template is a named set of steps. A run keeps its JSON form.
type Template struct {
	ID          string   `json:"id"`
	Description string   `json:"description"`
	Inputs      []string `json:"inputs" gorm:"serializer:json"`
	Steps       []Step   `json:"steps" gorm:"serializer:json"`
	// Worktree gives each run one worktree for all its steps.
	Worktree bool `json:"worktree,omitempty"`
}

// Step is one job of a Template. It has one of Prompt, Run, Approval and Merge.
type Step struct {
	ID       string `json:"id"`
	Prompt   string `json:"prompt"`
	Profile  string `json:"profile"`
	Check    *Check `json:"check,omitempty"`
	Run      string `json:"run,omitempty"`
	Approval string `json:"approval,omitempty"`
	Merge    bool   `json:"merge,omitempty"`
	// Timeout is a duration as the owner wrote it.
	Timeout string `json:"timeout,omitempty"`
	// Needs is nil for a step that follows the one before it, and empty for one that needs nothing.
	Needs    []string `json:"needs,omitzero"`
	Folder   string   `json:"folder,omitempty"`
	Worktree bool     `json:"worktree,omitempty"`
	ReadOnly bool     `json:"readOnly,omitempty"`
	Fallback bool     `json:"fallback,omitempty"`
}

// Execution says what runs the step's job.
func (step Step) Execution() Execution {
	switch {
	case step.Run != "":
		return ExecutionCommand
	case step.Approval != "":
		return ExecutionApproval
	case step.Merge:
		return ExecutionMerge
	default:
		return ExecutionAgent
	}
}

// Check is a command that an agent's work must pass.
type Check struct {
	Run     string `json:"run"`
	Retries int    `json:"retries"`
	Timeout string `json:"timeout,omitempty"`
}

// StepTerms is what a job must know of the step that it is.
type StepTerms struct {
	// Timeout is zero for the profile's own.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Check is a command, or empty.
	Check        string        `json:"check,omitempty"`
	CheckTimeout time.Duration `json:"checkTimeout,omitempty"`
	Retries      int           `json:"retries,omitempty"`
	// SharesWorktree says that the job's branch is its whole run's. KeepsWorktree says that a later step will want the
	// checkout, so that it need not be set up again.
	SharesWorktree bool `json:"sharesWorktree,omitempty"`
	KeepsWorktree  bool `json:"keepsWorktree,omitempty"`
	// MergesInto is the only branch that a merge step may change.
	MergesInto string `json:"mergesInto,omitempty"`
}

// JobVariable is an input or an earlier result, as a step's command gets it.
type JobVariable struct {
	JobID string `gorm:"primaryKey"`
	Name  string `gorm:"primaryKey"`
	Value []byte
}

// WorkflowRun is one run of a Template.
type WorkflowRun struct {
	ID              string
	Principal       string
	Origin          Origin
	Status          JobStatus
	PauseRequested  bool
	CancelRequested bool
	// ReadOnly and Folder apply to every step.
	ReadOnly bool
	Folder   string
	// Node is the one that checked the folders, and has the worktree.
	Node string
	// BaseBranch is the one that the folder had checked out when the run began, if the run merges.
	BaseBranch string
	// Profiles are those that the token which began the run may use, and so those to which a step may fall back.
	Profiles []string `gorm:"serializer:json"`
	// BudgetToken is the token whose budget the steps draw on. It is zero for the server's and the owner's own runs.
	BudgetToken int64
	// ScheduleID is empty unless a schedule started the run.
	ScheduleID string
	// Error says why a step could not be started.
	Error     string
	CreatedAt time.Time
	UpdatedAt time.Time
	Template  Template          `gorm:"serializer:json"`
	Inputs    map[string]string `gorm:"serializer:json"`
	// Folders holds, by step id, the real path that each step's folder had when the run began.
	Folders map[string]string `gorm:"serializer:json"`
}

// StepRun is the state of one step of a run. A step has none until it has started.
type StepRun struct {
	RunID  string `gorm:"primaryKey"`
	StepID string `gorm:"primaryKey"`
	JobID  string
	Status JobStatus
}
