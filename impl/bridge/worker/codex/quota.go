package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

const (
	// rateLimitsUpdated is the notification that carries rateLimits. It names no thread.
	rateLimitsUpdated = "account/rateLimits/updated"
	// accountLimit is the id of the limit that covers the whole account.
	accountLimit = "codex"
)

// rateLimits is the state of one limit.
type rateLimits struct {
	ID string `json:"limitId"`
	// Name is, for a limit on one model, that model's name.
	Name      string  `json:"limitName"`
	Primary   *window `json:"primary"`
	Secondary *window `json:"secondary"`
	Credits   struct {
		Some      bool `json:"hasCredits"`
		Unlimited bool `json:"unlimited"`
	} `json:"credits"`
}

type window struct {
	UsedPercent float64 `json:"usedPercent"`
	Minutes     int     `json:"windowDurationMins"`
	ResetsAt    int64   `json:"resetsAt"`
}

// windowNames are Claude's, so that status reads the same for both.
var windowNames = map[int]string{5 * 60: "five_hour", 7 * 24 * 60: "seven_day"}

func (r rateLimits) hasCredit() bool { return r.Credits.Some || r.Credits.Unlimited }

// quota has no windows if nothing is known, as with an API key.
func (r rateLimits) quota(hasCredit bool) worker.Quota {
	var quota worker.Quota
	if r.ID != accountLimit {
		quota.Limit = r.ID
	}
	for _, w := range []*window{r.Primary, r.Secondary} {
		if w != nil {
			quota.Windows = append(quota.Windows, worker.QuotaWindow{
				Name:     cmp.Or(windowNames[w.Minutes], fmt.Sprint(w.Minutes, "_minutes")),
				Used:     w.UsedPercent / 100,
				ResetsAt: worker.UnixTime(w.ResetsAt),
			})
		}
	}
	return quota.Judged(hasCredit)
}

// limits follows the account's limits during one call or agent turn.
type limits struct {
	worker *Worker
	report func(worker.Quota)
	// model is the one that the thread runs.
	model string
	// latest is the limit that Codex reported last. Before a refusal, it reports the one that refused.
	latest worker.Quota
}

// covers reports whether the limit with that id is the model's.
func (l *limits) covers(id string) bool {
	name, _ := l.worker.limitNames.Load(id)
	return name == strings.ToLower(l.model)
}

func (l *limits) learnName(reported rateLimits) {
	if reported.Name != "" {
		l.worker.limitNames.Store(reported.ID, strings.ToLower(reported.Name))
	}
}

// note takes in a notification. The shared server sends it to every thread, whichever one it came from.
func (l *limits) note(reported rateLimits) {
	l.learnName(reported)
	l.latest = reported.quota(reported.hasCredit())
	if len(l.latest.Windows) > 0 {
		l.worker.overage.Note(l.model, l.latest)
		l.report(l.latest.Scoped(l.covers))
	}
}

// checkOverage refuses a turn that would spend the account's credits.
func (l *limits) checkOverage(ctx context.Context, c *conn) error {
	return l.worker.overage.Check(ctx, worker.OverageCheck{
		Model:  l.model,
		Covers: l.covers,
		Report: l.report,
		Read:   func(ctx context.Context) (worker.AccountLimits, error) { return l.read(ctx, c) },
	})
}

func (l *limits) read(ctx context.Context, c *conn) (worker.AccountLimits, error) {
	read, err := c.call(ctx, "account/rateLimits/read", json.RawMessage(`{"excludeResetCreditDetails":true}`))
	if err != nil {
		return worker.AccountLimits{}, err
	}
	byID := map[string]rateLimits{cmp.Or(read.RateLimits.ID, accountLimit): read.RateLimits}
	maps.Copy(byID, read.RateLimitsByID)
	account := worker.AccountLimits{HasCredit: read.RateLimits.hasCredit()}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		l.learnName(byID[id])
		if quota := byID[id].quota(account.HasCredit); len(quota.Windows) > 0 {
			account.Quotas = append(account.Quotas, quota)
		}
	}
	return account, nil
}
