package worker

import (
	"fmt"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
)

// Quota is the state of one of a subscription's limits.
type Quota struct {
	// Limit names a limit that covers only some models. It is empty for the one that covers the whole account.
	Limit string
	// Exhausted means that the provider refuses until ResetsAt. A near-limit warning does not set it.
	Exhausted bool
	// Overage means that further calls would be paid for, on top of any plan. With a Limit, a worker sets it only if
	// that limit covers the model that was asked for.
	Overage  bool
	ResetsAt time.Time
	Windows  []QuotaWindow
}

// QuotaWindow is one rolling period of a limit, such as five hours or seven days.
type QuotaWindow struct {
	Name string
	// Used runs from 0 to 1.
	Used     float64
	ResetsAt time.Time
}

// Used is the share that is used of the fullest window.
func (q Quota) Used() float64 {
	used := 0.0
	for _, window := range q.Windows {
		used = max(used, window.Used)
	}
	return used
}

// Judged returns the quota with what follows from its windows. Once one is full, calls are paid for if the account has
// credit and refused if it has none, until the last full window resets.
func (q Quota) Judged(hasCredit bool) Quota {
	for _, window := range q.Windows {
		if window.Used >= 1 && !window.ResetsAt.Before(q.ResetsAt) {
			q.Overage, q.Exhausted, q.ResetsAt = hasCredit, !hasCredit, window.ResetsAt
		}
	}
	return q
}

// Scoped returns the quota as it bears on one model, which is not paid for on account of other models' limits.
func (q Quota) Scoped(covers func(limit string) bool) Quota {
	if q.Overage && q.Limit != "" && !covers(q.Limit) {
		q.Overage, q.Exhausted = false, true
	}
	return q
}

// OverageFailure is the refusal of a call that would be paid for, on a profile that does not allow that.
func (q Quota) OverageFailure(profile string) *turn.Failure {
	message := "The plan's quota is used up, and further calls would be paid for. " +
		"Wait for the reset, or set allow_overage: true on the profile %s."
	if q.Used() < 1 && q.Limit == "" {
		message = "The provider bills these calls by use, outside any plan. " +
			"To pay for them, set allow_overage: true on the profile %s."
	}
	return &turn.Failure{
		Code: turn.FailQuota, Message: fmt.Sprintf(message, profile), RetryAt: q.ResetsAt, ModelOnly: q.Limit != "",
		Overage: true,
	}
}

// UnixTime reads a CLI's timestamp, in which zero means unknown.
func UnixTime(seconds int64) time.Time {
	if seconds <= 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}
