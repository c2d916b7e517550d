package models

import "time"

// InboxNote is what a member of staff has written about a message, for colleagues only.
type InboxNote struct {
	Seq       int64 `gorm:"primaryKey"`
	ID        string
	MessageID string
	Author    string
	CreatedAt time.Time
	Text      string
}

// InboxBlock refuses a sender's messages, and registrations from its address.
type InboxBlock struct {
	Seq    int64 `gorm:"primaryKey"`
	Sender string
	// Address is empty unless the sender registered itself.
	Address   string
	BlockedBy string
	CreatedAt time.Time
}

// InboxEvent is one thing that happened in the inbox. It holds no sender's text, and so may outlive its message.
type InboxEvent struct {
	Seq       int64 `gorm:"primaryKey"`
	Type      string
	MessageID string
	Actor     string
	Detail    string
	CreatedAt time.Time
}

// InboxResponderDay holds the totals of the responses that one author gave on one day.
type InboxResponderDay struct {
	Day       string `gorm:"primaryKey"`
	Name      string `gorm:"primaryKey"`
	Responses int64
	// FirstResponses were the first to their messages. Late and ResponseMs are about those alone.
	FirstResponses int64
	Late           int64
	ResponseMs     int64
}
