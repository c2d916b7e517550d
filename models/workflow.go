package models

import "time"

// Template is a named set of steps. A run keeps its JSON form.
type Template struct {
	ID          string   `json:"id"`
	Description string   `json:"description"`
	Inputs      []string `json:"inputs" gorm:"serializer:json"`
	Steps       []Step   `json:"steps" gorm:"serializer:json"`
}

// Step is one agent job of a Template.
type Step struct {
	ID      string `json:"id"`
	Prompt  string `json:"prompt"`
	Profile string `json:"profile"`
	// Needs is nil for a step that follows the one before it, and empty for one that needs nothing.
	Needs    []string `json:"needs,omitzero"`
	Folder   string   `json:"folder,omitempty"`
	Worktree bool     `json:"worktree,omitempty"`
	ReadOnly bool     `json:"readOnly,omitempty"`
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
