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

// WorkflowRun is one run of a Template. Its jobs name it in their RunID.
type WorkflowRun struct {
	ID              string
	Principal       string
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
}
