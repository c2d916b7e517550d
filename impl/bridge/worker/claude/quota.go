package claude

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// modelLimitPrefix begins the name of each limit that covers only some models, as in seven_day_opus.
const modelLimitPrefix = "seven_day_"

// accountWindows are the windows of the limit that covers the whole account.
var accountWindows = []string{"five_hour", "seven_day"}

// rateLimit is what the CLI reads from the headers of an answer.
type rateLimit struct {
	// Status is allowed, allowed_warning or rejected. It is rejected during paid overage too, and, with no
	// time of reset, at any 429 that has nothing to do with the plan.
	Status string `json:"status"`
	// Claim names the window that Status and ResetsAt are about.
	Claim    string `json:"rateLimitType"`
	ResetsAt int64  `json:"resetsAt"`
	// OverageStatus is the Status that a paid call would get.
	OverageStatus string `json:"overageStatus"`
	// PastPlan is set for a call that the plan rejected and credit paid for, and Paid for any call that was paid for.
	PastPlan  bool   `json:"isUsingOverage"`
	Paid      bool   `json:"overageInUse"`
	ErrorCode string `json:"errorCode"`
	Windows   map[string]struct {
		Used     float64 `json:"utilization"`
		ResetsAt int64   `json:"resetsAt"`
	} `json:"unifiedWindows"`
}

// needsCredit is true when the model that was asked for is not in the plan, and there is no credit to pay for it.
func (r rateLimit) needsCredit() bool { return r.ErrorCode == "credits_required" }

// quotas returns the account's quota if it is known, and last the quota that the claim is about.
func (r rateLimit) quotas() []worker.Quota {
	account := r.quota("", accountWindows...)
	claimed := account
	if strings.HasPrefix(r.Claim, modelLimitPrefix) {
		claimed = r.quota(r.Claim, r.Claim)
	}
	paid := r.PastPlan || r.Paid && r.Status != "rejected"
	claimed.Exhausted = r.Status == "rejected" && !paid && r.ResetsAt > 0
	if paid || claimed.Exhausted {
		claimed.Overage = paid
		claimed.ResetsAt = worker.UnixTime(r.ResetsAt)
	}
	if claimed.Limit == "" || len(account.Windows) == 0 {
		return []worker.Quota{claimed}
	}
	return []worker.Quota{account, claimed}
}

// quota sets Overage if a window is full and there is credit, since the next call is then the first to be paid for.
func (r rateLimit) quota(limit string, windows ...string) worker.Quota {
	quota := worker.Quota{Limit: limit}
	for _, name := range windows {
		if window, reported := r.Windows[name]; reported {
			quota.Windows = append(quota.Windows,
				worker.QuotaWindow{Name: name, Used: window.Used, ResetsAt: worker.UnixTime(window.ResetsAt)})
		}
	}
	if strings.HasPrefix(r.OverageStatus, "allowed") {
		return quota.Judged(true)
	}
	return quota
}

// usageReport is the account's limits, as the CLI shows them for /usage.
type usageReport struct {
	FiveHour *usageWindow  `json:"five_hour"`
	SevenDay *usageWindow  `json:"seven_day"`
	Opus     *usageWindow  `json:"seven_day_opus"`
	Sonnet   *usageWindow  `json:"seven_day_sonnet"`
	ByModel  []usageWindow `json:"model_scoped"`
	Credit   struct {
		Enabled bool    `json:"is_enabled"`
		Percent float64 `json:"utilization"`
	} `json:"extra_usage"`
}

type usageWindow struct {
	// Family is set in ByModel, to a name such as Fable.
	Family   string  `json:"display_name"`
	Percent  float64 `json:"utilization"`
	ResetsAt string  `json:"resets_at"`
}

func (u usageWindow) named(name string) worker.QuotaWindow {
	resetsAt, _ := time.Parse(time.RFC3339, u.ResetsAt) // a window that is not in use has none
	return worker.QuotaWindow{Name: name, Used: u.Percent / 100, ResetsAt: resetsAt}
}

func (u usageReport) limits() worker.AccountLimits {
	hasCredit := u.Credit.Enabled && u.Credit.Percent < 100
	var account worker.Quota
	for i, window := range []*usageWindow{u.FiveHour, u.SevenDay} {
		if window != nil {
			account.Windows = append(account.Windows, window.named(accountWindows[i]))
		}
	}
	limits := worker.AccountLimits{Quotas: []worker.Quota{account.Judged(hasCredit)}, HasCredit: hasCredit}

	addFamily := func(family string, window *usageWindow) {
		if window == nil || family == "" {
			return
		}
		name := modelLimitPrefix + strings.ToLower(strings.Fields(family)[0])
		quota := worker.Quota{Limit: name, Windows: []worker.QuotaWindow{window.named(name)}}
		limits.Quotas = append(limits.Quotas, quota.Judged(hasCredit))
	}
	addFamily("opus", u.Opus)
	addFamily("sonnet", u.Sonnet)
	for _, window := range u.ByModel {
		addFamily(strings.TrimSpace(window.Family), &window)
	}
	return limits
}

// checkOverage refuses a call that a subscription would charge for. An empty model means the profile's.
func (w *Worker) checkOverage(ctx context.Context, launch routedLaunch, model string, report func(worker.Quota)) error {
	return w.overage.Check(ctx, worker.OverageCheck{
		Model:  model,
		Report: report,
		Covers: func(limit string) bool {
			id := w.models.Load().find(cmp.Or(model, launch.model)).ID
			return strings.Contains(id, strings.TrimPrefix(limit, modelLimitPrefix))
		},
		Read: func(ctx context.Context) (worker.AccountLimits, error) {
			if !launch.mayBePaid {
				return worker.AccountLimits{}, errNoLimits
			}
			return w.readLimits(ctx)
		},
	})
}

var errNoLimits = errors.New("the CLI reports no limits")

// readLimits takes a process of its own, because those that call the model may make no other request.
func (w *Worker) readLimits(ctx context.Context) (worker.AccountLimits, error) {
	base := inferenceLaunch(w.settings)
	delete(base.Switches, essentialTrafficOnly)
	launch, err := w.isolated(base)
	if err != nil {
		return worker.AccountLimits{}, err
	}
	s, err := startSession(ctx, w.program, launch)
	if err != nil {
		return worker.AccountLimits{}, err
	}
	defer s.Kill()
	s.initialise(&setup{})
	s.ask(askUsage)
	if err := s.awaitReplies(ctx); err != nil {
		return worker.AccountLimits{}, err
	}
	w.models.Store(new(s.models))
	if s.usageReport == nil {
		return worker.AccountLimits{}, errNoLimits
	}
	return s.usageReport.limits(), nil
}
