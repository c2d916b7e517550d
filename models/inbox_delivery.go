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

// InboxDelivery is something that has to leave the inbox.
type InboxDelivery struct {
	Seq        int64 `gorm:"primaryKey"`
	ID         string
	MessageID  string
	ResponseID string
	ReplyID    string
	Kind       DeliveryKind
	Status     DeliveryStatus
	// TaskID is the one task that may make the next try. Any other has been overtaken.
	TaskID int64
	// Failures counts failed tries since the delivery was made or replayed.
	Failures  int
	NextTryAt *time.Time
	CreatedAt time.Time
	Target    string

	Tries []InboxTry `gorm:"foreignKey:DeliveryID;references:ID;->"`
}

// Unaddressed is true of a delivery that has nothing to send. It exists while a model classifies a message
// that will not be mailed, so that its task can take over after a crash.
func (d InboxDelivery) Unaddressed() bool { return d.Target == "" }

// InboxTry is one try at a delivery.
type InboxTry struct {
	Seq        int64 `gorm:"primaryKey"`
	DeliveryID string
	StartedAt  time.Time
	DurationMs int64
	HTTPStatus int
	Error      string
}
