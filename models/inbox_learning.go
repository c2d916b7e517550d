package models

import "time"

// InboxVector is what one encoder made of one text.
type InboxVector struct {
	UsedFor  string `gorm:"primaryKey"`
	TextHash string `gorm:"primaryKey"`
	Encoder  string `gorm:"primaryKey"`
	Vector   []byte
}

// InboxPrecedent is a response that staff have approved for reuse. Text is all of it that another sender's draft may see.
type InboxPrecedent struct {
	Seq        int64 `gorm:"primaryKey"`
	ResponseID string
	MessageID  string
	ApprovedBy string
	ApprovedAt time.Time
	Text       string
}
