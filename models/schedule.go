package models

import (
	"time"
)

// Schedule runs a template at set times, as the owner.
type Schedule struct {
	ID   string
	Cron string
	// Timezone is empty for the server's own.
	Timezone   string
	TemplateID string
	Inputs     map[string]string `gorm:"serializer:json"`
	Folder     string
	// NextAt is nil while the schedule is paused.
	NextAt *time.Time
	// Missed says why no run began when the schedule was last due. It is empty if one did.
	Missed string
}
