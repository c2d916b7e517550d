package claude

import (
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// hints are what the lines before a failed result say of its cause.
type hints struct {
	// kind is the CLI's word for the error.
	kind string
	// quota is the limit that the latest answer was about.
	quota       worker.Quota
	needsCredit bool
}

// note takes in a line, and passes any quota in it to report.
func (h *hints) note(l *line, report func(worker.Quota)) {
	switch {
	case l.Type == "assistant" && l.ParentID == "":
		h.kind = l.Error
	case l.Type == "rate_limit_event":
		h.needsCredit = l.RateLimit.needsCredit()
		for _, quota := range l.RateLimit.quotas() {
			h.quota = quota
			if !h.needsCredit || quota.Limit != "" { // that refusal says nothing of the account's plan
				report(quota)
			}
		}
	}
}

// failure returns the failure for a result that has IsError set.
func (h *hints) failure(p *program.Program, result *line) *turn.Failure {
	text := strings.TrimSpace(result.Result + " " + strings.Join(result.Errors, " "))
	refused := p.Refused(result.APIStatus, text)
	switch {
	case refused.Code == turn.FailThirdParty:
		return refused
	case h.needsCredit:
		failure := p.Fail(turn.FailQuota, "this model needs usage credits, and the account has none")
		failure.RetryAt, failure.ModelOnly = h.quota.ResetsAt, true
		return failure
	case h.quota.Exhausted:
		failure := p.Fail(turn.FailQuota, text)
		failure.RetryAt, failure.ModelOnly = h.quota.ResetsAt, h.quota.Limit != ""
		return failure
	case h.kind == "billing_error":
		return p.Fail(turn.FailQuota, text)
	case result.TerminalReason == "prompt_too_long" || result.TerminalReason == "blocking_limit":
		return p.Fail(turn.FailContextLength, text)
	case h.kind == "authentication_failed":
		return p.Fail(turn.FailSignedOut, text)
	case h.kind == "model_not_found":
		return p.Fail(turn.FailModelNotFound, text)
	case h.kind == "invalid_request" && result.APIStatus == 0:
		return p.Fail(turn.FailRejected, text)
	case h.kind == "max_output_tokens":
		return p.Fail(turn.FailCLIError, text)
	case h.kind == "server_error" && result.APIStatus == 0 && !strings.Contains(text, "certificate"):
		return p.Fail(turn.FailProvider, text)
	case strings.HasPrefix(text, "No conversation found"):
		return p.Fail(turn.FailSessionNotFound, "")
	default:
		return refused
	}
}
