package models

import (
	"time"
)

// EndNotice is the notice that a job or a run has ended. It waits for a digest, or counts towards those that have been mailed.
type EndNotice struct {
	Seq       int64 `gorm:"primaryKey"`
	Mailed    bool
	Title     string
	Text      string
	CreatedAt time.Time
}
