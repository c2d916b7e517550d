package jobs

import (
	"cmp"
	"math/rand/v2"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/models"
)

const (
	// guessedReset is how long a quota is taken to be used up when the provider gives no time.
	guessedReset = 15 * time.Minute
	// signInRetry is how often a lapsed sign-in is tried.
	signInRetry = 5 * time.Minute
	// The wait before a job meets passing trouble again doubles from firstBackoff up to longestBackoff.
	firstBackoff   = 5 * time.Second
	longestBackoff = 10 * time.Minute
)

// hold is a cause for which the server itself pauses a job, because time or the owner can cure it.
type hold struct {
	models.Wait
	// gate holds back the other jobs that would meet the same cause. It is nil when the next job may well be served.
	gate *models.Gate
}

func applyWait(job *models.Job, wait models.Wait) {
	job.Hold, job.RetryAt = wait.Reason, wait.Until
	job.ErrorCode, job.Error = wait.Code, wait.Message
}

// waitFor is the wait of a job that a gate holds back.
func waitFor(gate *models.Gate) models.Wait {
	codes := map[models.Hold]turn.FailureCode{
		models.HoldQuota: turn.FailQuota, models.HoldSignIn: turn.FailSignedOut, models.HoldReserve: codeReserve,
	}
	return models.Wait{Reason: gate.Reason, Code: string(codes[gate.Reason]), Message: gate.Message, Until: gate.Until}
}

// sooner reports whether a time comes before another, where nil is never.
func sooner(a, b *time.Time) bool { return a != nil && (b == nil || a.Before(*b)) }

// holdFor returns nil for a failure that would only happen again.
func holdFor(p *profile.Profile, job *models.Job, failure *turn.Failure, now time.Time) *hold {
	h := &hold{Wait: models.Wait{Code: string(failure.Code), Message: failure.Message}}
	retryAt := failure.RetryAt
	switch failure.Code {
	case turn.FailQuota:
		h.Reason = models.HoldQuota
		h.gate = newGate(p, job, failure.ModelOnly)
		h.gate.Overage = failure.Overage
		switch {
		case retryAt.IsZero() && failure.Overage:
			// Every try would be paid for, so there is none until the owner says so.
			h.Message += ` To try again without it, POST /v1/bridge/admin/resume with {"openGates": true}.`
		case retryAt.IsZero():
			retryAt = now.Add(guessedReset)
			h.Message += " The provider did not say when the quota is reset, so the wait of 15 minutes is a guess."
		case job.AutoResumes > 0: // the provider may keep naming a time that has passed
			retryAt = later(retryAt, now.Add(backoff(job.AutoResumes)))
		}
	case turn.FailSignedOut:
		h.Reason = models.HoldSignIn
		h.gate = newGate(p, job, false)
		retryAt = now.Add(signInRetry)
	case turn.FailRateLimited:
		h.Reason = models.HoldRateLimit
		retryAt = later(retryAt, now.Add(backoff(job.AutoResumes)))
	case turn.FailProvider, turn.FailCLIHung: // a CLI goes silent when the network is down
		h.Reason = models.HoldProvider
		retryAt = later(retryAt, now.Add(backoff(job.AutoResumes)))
	default:
		return nil
	}
	if !retryAt.IsZero() {
		h.Until = new(models.Stored(retryAt))
	}
	h.fillGate()
	return h
}

func newGate(p *profile.Profile, job *models.Job, oneModel bool) *models.Gate {
	gate := &models.Gate{Account: p.Account, OneModel: oneModel}
	if oneModel {
		gate.Model = modelOn(p, job.NativeModel)
	}
	return gate
}

// fillGate gives the gate the hold's reason and time, and a key under which it replaces only a gate of the same reach.
func (h *hold) fillGate() {
	gate := h.gate
	if gate == nil {
		return
	}
	gate.Reason, gate.Message, gate.Until = h.Reason, h.Message, h.Until
	gate.Key = gate.Account + " " + string(gate.Reason)
	if gate.Overage {
		gate.Key += " overage"
	}
	if gate.OneModel {
		gate.Key += " model " + gate.Model
	}
}

// modelOn returns the CLI's own name for the model that a job gets on a profile. It is empty when the CLI chooses.
func modelOn(p *profile.Profile, chosen string) string { return cmp.Or(chosen, p.Config.Model) }

// backoff varies by up to a quarter, so that jobs which failed together do not all come back together.
func backoff(earlierHolds int) time.Duration {
	wait := min(firstBackoff<<min(earlierHolds, 10), longestBackoff)
	return wait - rand.N(wait/4)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
