package claude

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

type rateLimit struct {
	// Status is allowed, allowed_warning or rejected. It is rejected during paid overage too, and, with no
	// time of reset, at any 429 that has nothing to do with the plan.
	Status   string `json:"status"`
	ResetsAt int64  `json:"resetsAt"`
	Overage  bool   `json:"isUsingOverage"`
	Windows  map[string]struct {
		Used     float64 `json:"utilization"`
		ResetsAt int64   `json:"resetsAt"`
	} `json:"unifiedWindows"`
}

func (r rateLimit) quota() worker.Quota {
	quota := worker.Quota{
		Exhausted: r.Status == "rejected" && !r.Overage && r.ResetsAt > 0, Overage: r.Overage,
		ResetsAt: worker.UnixTime(r.ResetsAt),
	}
	for _, name := range slices.Sorted(maps.Keys(r.Windows)) {
		window := r.Windows[name]
		quota.Windows = append(quota.Windows, worker.QuotaWindow{
			Name: name, Used: window.Used, ResetsAt: worker.UnixTime(window.ResetsAt),
		})
	}
	return quota
}

// clues are what the lines before a failed result say of its cause.
type clues struct {
	kind      string
	exhausted bool
	resetsAt  time.Time
}

// note takes in a line, and passes any news of the quota to report.
func (c *clues) note(l *line, report func(worker.Quota)) {
	switch {
	case l.Type == "assistant" && l.ParentID == "":
		c.kind = l.Error
	case l.Type == "rate_limit_event":
		quota := l.RateLimit.quota()
		c.exhausted, c.resetsAt = quota.Exhausted, quota.ResetsAt
		report(quota)
	}
}

// failure words a result that has IsError set.
func (c *clues) failure(p *program.Program, result *line) *turn.Failure {
	text := strings.TrimSpace(result.Result + " " + strings.Join(result.Errors, " "))
	refused := p.Refused(result.APIStatus, text)
	switch {
	case refused.Code == turn.FailThirdParty:
		return refused
	case c.exhausted || c.kind == "billing_error":
		failure := p.Fail(turn.FailQuota, text)
		if c.exhausted {
			failure.RetryAt = c.resetsAt
		}
		return failure
	case result.TerminalReason == "prompt_too_long" || result.TerminalReason == "blocking_limit":
		return p.Fail(turn.FailContextLength, text)
	case c.kind == "authentication_failed":
		return p.Fail(turn.FailSignedOut, text)
	case c.kind == "invalid_request" && result.APIStatus == 0:
		return p.Fail(turn.FailRejected, text)
	case strings.HasPrefix(text, "No conversation found"):
		return p.Fail(turn.FailSessionNotFound, "")
	default:
		return refused
	}
}
