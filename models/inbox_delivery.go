package models

import "time"

// DeliveryKind is what a delivery carries.
type DeliveryKind string

// The kinds of delivery.
const (
	DeliveryMail         DeliveryKind = "mail"         // a message, to staff
	DeliveryCallback     DeliveryKind = "callback"     // a response, to the sender
	DeliveryNotice       DeliveryKind = "notice"       // what of a reply was not passed on, to its author
	DeliveryWebhook      DeliveryKind = "webhook"      // a message, to its action's URL
	DeliveryPush         DeliveryKind = "push"         // an A2A task, to the sender
	DeliveryWarning      DeliveryKind = "warning"      // that two people have answered, to one of them
	DeliveryReminder     DeliveryKind = "reminder"     // a message whose time is running out, to staff
	DeliveryEscalation   DeliveryKind = "escalation"   // an overdue message, to the escalation address
	DeliveryCancellation DeliveryKind = "cancellation" // that the sender has canceled a message, to staff
)

// IsPost reports whether the delivery goes to a URL, and not to a mail address.
func (k DeliveryKind) IsPost() bool {
	return k == DeliveryCallback || k == DeliveryWebhook || k == DeliveryPush
}

// DeliveryStatus is where a delivery or a response stands.
type DeliveryStatus string

// Only a delivery can be canceled.
const (
	DeliveryPending   DeliveryStatus = "pending"
	DeliveryDelivered DeliveryStatus = "delivered"
	DeliveryFailed    DeliveryStatus = "failed"
	DeliveryCanceled  DeliveryStatus = "canceled"
)

// UndeliveredStatuses are those of a delivery that should have arrived and has not.
var UndeliveredStatuses = []DeliveryStatus{DeliveryPending, DeliveryFailed}

// InboxDelivery is something that has to leave the inbox.
type InboxDelivery struct {
	Seq        int64 `gorm:"primaryKey"`
	ID         string
	MessageID  string
	ResponseID string
	ReplyID    string
	PushID     string
	Kind       DeliveryKind
	Status     DeliveryStatus
	// TaskID is the one task that may make the next try. Any other has been superseded.
	TaskID int64
	// Failures counts failed tries since the delivery was made or replayed.
	Failures  int
	NextTryAt *time.Time
	CreatedAt time.Time
	Target    string

	Tries []InboxTry `gorm:"foreignKey:DeliveryID;references:ID;->"`
	// Message is read only where deliveries are listed apart from their messages.
	Message *InboxMessage `gorm:"foreignKey:ID;references:MessageID;constraint:-;->"`
}

// InboxTry is one try at a delivery.
type InboxTry struct {
	Seq        int64 `gorm:"primaryKey"`
	DeliveryID string
	StartedAt  time.Time
	DurationMs int64
	HTTPStatus int
	Error      string
}

// InboxPush is a URL at which a sender wants to hear of each change to its A2A task.
type InboxPush struct {
	MessageID string `gorm:"primaryKey"`
	ID        string `gorm:"primaryKey"`
	URL       string
	// Version is that of the protocol which the sender spoke.
	Version string
	// SealedSecrets has what the sender wants the posts to prove themselves with.
	SealedSecrets []byte
}
