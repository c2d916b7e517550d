package worker

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// How long the limits are trusted without being read again. The user's other programs draw on them too.
const (
	trustWithoutCredit = time.Hour
	trustFarFromLimit  = 5 * time.Minute
	trustNearLimit     = 30 * time.Second
	nearLimit          = 0.9

	readTimeout = 10 * time.Second
)

// AccountLimits is what a provider says of an account when it is asked.
type AccountLimits struct {
	Quotas []Quota
	// HasCredit says that calls would be paid for once a limit is reached.
	HasCredit bool
}

// OverageCheck is a call that is about to be made.
type OverageCheck struct {
	// Model is the name that was asked for.
	Model string
	// Covers reports whether a limit on some models covers that one.
	Covers func(limit string) bool
	// Read asks the provider, without calling a model.
	Read func(context.Context) (AccountLimits, error)
	// Report receives each quota that is read.
	Report func(Quota)
}

// OverageGuard refuses a call that would be paid for before it is made. A call's own answer says so only afterwards.
type OverageGuard struct {
	settings Settings
	// reading lets one caller ask the provider at a time. It is a channel so that a cancelled caller need not wait.
	reading chan struct{}

	mu        sync.Mutex
	quotas    map[string]Quota // by limit
	hasCredit bool
	// trustedUntil is when the limits must be read again.
	trustedUntil time.Time
	// billedByUse holds the models that have been paid for outside any plan, which no reset will change.
	billedByUse map[string]bool
}

// NewOverageGuard returns the guard of one profile.
func NewOverageGuard(settings Settings) *OverageGuard {
	return &OverageGuard{
		settings: settings, reading: make(chan struct{}, 1), quotas: map[string]Quota{}, billedByUse: map[string]bool{},
	}
}

// Check returns a failure if the call would be paid for and the profile does not allow that. If the limits cannot be
// read, the call may go ahead.
func (g *OverageGuard) Check(ctx context.Context, call OverageCheck) error {
	if g.settings.AllowOverage {
		return nil
	}
	select {
	case g.reading <- struct{}{}:
		defer func() { <-g.reading }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if g.isBilledByUse(call.Model) {
		failure := Quota{}.OverageFailure(g.settings.Profile)
		failure.ModelOnly = true
		return failure
	}
	if g.isKnownFree(call) {
		return nil
	}

	readCtx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	limits, err := call.Read(readCtx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		limits = AccountLimits{HasCredit: true} // it may have some, so it is asked again soon
	}
	g.replace(limits)
	for _, quota := range limits.Quotas {
		call.Report(quota.Scoped(call.Covers))
	}
	for _, quota := range limits.Quotas {
		if quota.Scoped(call.Covers).Overage {
			return quota.OverageFailure(g.settings.Profile)
		}
	}
	return nil
}

// Note takes in a quota that came with the answer to a call.
func (g *OverageGuard) Note(model string, quota Quota) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.quotas[quota.Limit] = quota
	switch {
	case quota.Overage && quota.Used() < 1 && quota.ResetsAt.IsZero():
		g.billedByUse[model] = true
	case quota.Overage, quota.Exhausted:
		g.trustedUntil = time.Time{}
	case quota.Limit == "" && g.hasCredit:
		g.trustedUntil = time.Now().Add(g.trust())
	}
}

func (g *OverageGuard) isBilledByUse(model string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.billedByUse[model]
}

// isKnownFree is false for a call that was last known to be paid for, so that a refusal always rests on a new reading.
func (g *OverageGuard) isKnownFree(call OverageCheck) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	isPaid := func(quota Quota) bool { return quota.Scoped(call.Covers).Overage }
	return time.Now().Before(g.trustedUntil) && !slices.ContainsFunc(slices.Collect(maps.Values(g.quotas)), isPaid)
}

func (g *OverageGuard) replace(limits AccountLimits) {
	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.quotas)
	for _, quota := range limits.Quotas {
		g.quotas[quota.Limit] = quota
	}
	g.hasCredit = limits.HasCredit
	g.trustedUntil = time.Now().Add(g.trust())
}

func (g *OverageGuard) trust() time.Duration {
	if !g.hasCredit {
		return trustWithoutCredit
	}
	for _, quota := range g.quotas {
		// A limit that has been reached cannot take us by surprise.
		if used := quota.Used(); used >= nearLimit && used < 1 {
			return trustNearLimit
		}
	}
	return trustFarFromLimit
}
