package models

import "time"

// IdempotencyKey remembers what a caller's key made.
type IdempotencyKey struct {
	Principal   string `gorm:"primaryKey"`
	Operation   string `gorm:"primaryKey"`
	Key         string `gorm:"primaryKey"`
	Fingerprint string
	ResourceID  string
	CreatedAt   time.Time
}
