package models

import "time"

// MessageStatus is where a message stands.
type MessageStatus string

// A message moves freely among the first four, and never leaves MessageResponded.
const (
	MessageReceived    MessageStatus = "received"
	MessageClassifying MessageStatus = "classifying"
	MessageRouted      MessageStatus = "routed"
	MessageFailed      MessageStatus = "failed"
	MessageResponded   MessageStatus = "responded"
)

// Who chose a message's action.
const (
	MethodSender  = "sender"
	MethodBuiltIn = "builtin"
	MethodModel   = "model"
	MethodManual  = "manual"
	MethodThread  = "thread"
	MethodHook    = "hook"
)

// InboxMessage is what a sender sent, and where it went. Parameters and Metadata are JSON objects.
type InboxMessage struct {
	Seq         int64 `gorm:"primaryKey"`
	ID          string
	Principal   string
	TokenID     int64
	Status      MessageStatus
	Action      string
	Method      string
	Confidence  float64
	JobID       string // the job in which a model was asked to classify it, if one was
	RoutedTo    string
	Priority    string
	ThreadID    string
	ReceivedAt  time.Time
	RespondedAt *time.Time
	Agent       string
	OnBehalfOf  string
	CallbackURL string
	Subject     string
	AutoReply   string
	Body        string
	Parameters  string
	Metadata    string

	// Open is set while the message waits for staff.
	Open     bool
	Assignee string
	// Follows is the id of the message that this one follows up. It is empty for a request of its own, even in a thread.
	Follows string
	// AnsweredIn is the id of the follow-up whose response took this message out of the queue.
	AnsweredIn string
	DueAt      *time.Time
	ClosedAt   *time.Time
	ClosedBy   string
	ReopenedAt *time.Time
	// Canceled is set if the sender closed it, which is final.
	Canceled        bool
	AttachmentCount int

	// Attachments are read only where they are needed.
	Attachments []InboxAttachment `gorm:"-"`
}

// InboxResponse is one answer to a message. StructuredData is a JSON object.
type InboxResponse struct {
	Seq            int64 `gorm:"primaryKey"`
	ID             string
	MessageID      string
	Status         DeliveryStatus
	RespondedBy    string
	CreatedAt      time.Time
	UpdatedAt      time.Time
	Body           string
	StructuredData string
	// Author is who staff see as having answered. Unlike RespondedBy, it names the token if the request named nobody.
	Author string

	Attachments []InboxAttachment `gorm:"-"`
}

// InboxReroute is a correction of a message's action.
type InboxReroute struct {
	Seq        int64 `gorm:"primaryKey"`
	MessageID  string
	FromAction string
	ToAction   string
	Principal  string
	CreatedAt  time.Time
	// Example is what the classifier learns. Only a message's last reroute has one.
	Example string
}

// Whether an incoming mail became a response.
const (
	ReplyAccepted = "accepted"
	ReplyRefused  = "refused"
)

// InboxReply is a mail that came in.
type InboxReply struct {
	Seq int64 `gorm:"primaryKey"`
	ID  string
	// Fingerprint is the same when the same mail comes again.
	Fingerprint string
	// MailID is a hash of the mail's Message-ID, or empty.
	MailID      string
	MessageID   *string
	ResponseID  string
	Status      string
	Reason      string
	Detail      string
	Author      string
	Attachments int
	CreatedAt   time.Time
	Subject     string
	Body        string

	// Files are those of its attachments that are kept.
	Files []InboxAttachment `gorm:"-"`
}

// DraftStatus is where a draft stands.
type DraftStatus string

// A draft goes from writing to waiting or failed, and from there to approved or rejected. One that is withdrawn becomes
// rejected too.
const (
	DraftWriting  DraftStatus = "writing"
	DraftWaiting  DraftStatus = "waiting"
	DraftFailed   DraftStatus = "failed"
	DraftApproved DraftStatus = "approved"
	DraftRejected DraftStatus = "rejected"
)

// OpenDraftStatuses are those of a draft that nobody has decided on.
var OpenDraftStatuses = []DraftStatus{DraftWriting, DraftWaiting, DraftFailed}

// InboxDraft is a response that a handler's job or workflow run proposes.
type InboxDraft struct {
	Seq        int64 `gorm:"primaryKey"`
	ID         string
	MessageID  string
	Action     string
	Status     DraftStatus
	JobID      string
	RunID      string
	ResponseID string
	DecidedBy  string
	// Edited says whether the person who approved the draft changed it. It is nil if no person is known to have.
	Edited *bool
	// Withdrawn says why the inbox itself rejected the draft, or is empty.
	Withdrawn      string
	Error          string
	CreatedAt      time.Time
	UpdatedAt      time.Time
	Body           string
	StructuredData string
}

// InboxDay holds the totals of the messages that came on one day and now have one action.
type InboxDay struct {
	Day        string `gorm:"primaryKey"`
	Action     string `gorm:"primaryKey"`
	Received   int64
	Responded  int64
	ResponseMs int64
}
