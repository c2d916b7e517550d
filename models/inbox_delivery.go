package models

import "time"

// DeliveryKind is what a delivery carries.
type DeliveryKind string

// The kinds of delivery.
const (
	DeliveryMail     DeliveryKind = "mail"     // a message, to staff
	DeliveryCallback DeliveryKind = "callback" // a response, to the sender
	DeliveryNotice   DeliveryKind = "notice"   // the reason for a refusal, to the reply's author
)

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
