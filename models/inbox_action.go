package models

import "time"

// InboxSettings is the inbox's one row of settings.
type InboxSettings struct {
	ID               int64
	Name             string
	Description      string
	DefaultEmail     string
	DefaultAutoReply string
	DefaultRepliers  []string `gorm:"serializer:json"`
	ContactURL       string
	Registration     InboxRegistration `gorm:"serializer:json"`

	DefaultHandler      InboxHandler `gorm:"serializer:json"`
	DefaultAnswerWithin string
	DefaultEscalateTo   string
	DefaultWebhookURL   string
}

// InboxRegistration says whether, and how often, senders may get a token by themselves.
type InboxRegistration struct {
	Enabled          bool `json:"enabled"`
	PerDay           int  `json:"per_day"`
	PerAddressPerDay int  `json:"per_address_per_day"`
	AllowModels      bool `json:"allow_models"`
}

// InboxAction is something that senders can ask for. Its schemas are JSON text, or empty.
type InboxAction struct {
	Name           string `gorm:"primaryKey"`
	Description    string
	Email          string
	AutoReply      string
	Repliers       []string `gorm:"serializer:json"`
	Parameters     string
	ResponseSchema string
	Handler        InboxHandler `gorm:"serializer:json"`
	UpdatedAt      time.Time
	Examples       []string `gorm:"serializer:json"`
	// AnswerWithin is a length of time as its author wrote it, or empty.
	AnswerWithin string
	EscalateTo   string
	WebhookURL   string
}

// InboxHandler is the profile or workflow that drafts an action's responses. The zero value is none.
type InboxHandler struct {
	Profile      string `json:"profile,omitempty"`
	Workflow     string `json:"workflow,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	AutoApprove  bool   `json:"auto_approve,omitempty"`
	AcceptRisk   bool   `json:"accept_risk,omitempty"`
	AllowWrites  bool   `json:"allow_writes,omitempty"`
}

// IsZero reports whether the action has no handler.
func (h InboxHandler) IsZero() bool { return h == InboxHandler{} }

// InboxSender is a sender that registered itself. Its ID is its principal.
type InboxSender struct {
	Seq       int64 `gorm:"primaryKey"`
	ID        string
	Agent     string
	Contact   string
	Address   string
	CreatedAt time.Time
	// Blocked is read only where senders are listed.
	Blocked bool `gorm:"->"`
}

// InboxHook takes another service's signed webhooks as messages.
type InboxHook struct {
	Name      string `gorm:"primaryKey"`
	Action    string
	Signature string
	// Events are the only ones that it takes. With none, it takes all.
	Events       []string `gorm:"serializer:json"`
	SealedSecret []byte
}

// InboxModelCall counts the model calls that a principal caused on one day.
type InboxModelCall struct {
	Day       string `gorm:"primaryKey"`
	Principal string `gorm:"primaryKey"`
	Calls     int
}

// InboxCursor is how far an IMAP folder has been read.
type InboxCursor struct {
	Folder   string `gorm:"primaryKey"`
	Validity uint32
	UID      uint32
	MovedAt  time.Time
	// Skipped has the UIDs of the mails that could not be read, and are still to be tried.
	Skipped []uint32 `gorm:"serializer:json"`
}
