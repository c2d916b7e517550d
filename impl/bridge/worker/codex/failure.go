package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

// quotaNews is the notification that carries rateLimits. It names no thread.
const quotaNews = "account/rateLimits/updated"

type rateLimits struct {
	Primary   *window `json:"primary"`
	Secondary *window `json:"secondary"`
}

type window struct {
	UsedPercent float64 `json:"usedPercent"`
	Minutes     int     `json:"windowDurationMins"`
	ResetsAt    int64   `json:"resetsAt"`
}

// windowNames are Claude's, so that status reads the same for both.
var windowNames = map[int]string{5 * 60: "five_hour", 7 * 24 * 60: "seven_day"}

// quota is unknown with an API key.
func (r rateLimits) quota() (quota worker.Quota, known bool) {
	for _, w := range []*window{r.Primary, r.Secondary} {
		if w == nil {
			continue
		}
		resetsAt := worker.UnixTime(w.ResetsAt)
		name := cmp.Or(windowNames[w.Minutes], fmt.Sprint(w.Minutes, "_minutes"))
		quota.Windows = append(quota.Windows, worker.QuotaWindow{Name: name, Used: w.UsedPercent / 100, ResetsAt: resetsAt})
		if w.UsedPercent >= 100 && !resetsAt.Before(quota.ResetsAt) {
			quota.Exhausted, quota.ResetsAt = true, resetsAt
		}
	}
	return quota, len(quota.Windows) > 0
}

type turnError struct {
	Message string `json:"message"`
	// Details has the cause when Message only counts the retries.
	Details string `json:"additionalDetails"`
	// Info is the name of a kind of error, or an object with that name as its one key.
	Info json.RawMessage `json:"codexErrorInfo"`
}

var failureCodes = map[string]turn.FailureCode{
	"contextWindowExceeded": turn.FailContextLength,
	"usageLimitExceeded":    turn.FailQuota,
	"rateLimitExceeded":     turn.FailRateLimited,
	"modelNotFound":         turn.FailModelNotFound,
	"unauthorized":          turn.FailSignedOut,
	"badRequest":            turn.FailRejected,
	"cyberPolicy":           turn.FailRejected,
}

func (e turnError) text() string { return cmp.Or(e.Details, e.Message) }

func (e turnError) status() int {
	var kinds map[string]struct {
		Status int `json:"httpStatusCode"`
	}
	_ = json.Unmarshal(e.Info, &kinds)
	for _, kind := range kinds {
		return kind.Status
	}
	if json.Valid([]byte(e.Message)) { // a 400 comes as nothing but its body
		return http.StatusBadRequest
	}
	return 0
}

func (e turnError) isTokenLimit() bool {
	return strings.HasSuffix(e.text(), "reason: max_output_tokens")
}

func (e turnError) isFiltered() bool { return strings.HasSuffix(e.text(), "reason: content_filter") }

func (e turnError) isConnection() bool {
	if status := e.status(); status != 0 {
		return status != http.StatusUnauthorized && strings.Contains(e.text(), "url: ws")
	}
	return strings.HasPrefix(e.text(), "stream disconnected") && !e.isFiltered()
}

// failure words the error. The quota is the last that Codex reported.
func (e turnError) failure(p *program.Program, quota worker.Quota) *turn.Failure {
	code, known := failureCodes[strings.Trim(string(e.Info), `"`)]
	switch {
	case code == turn.FailQuota:
		failure := p.Fail(code, e.text())
		failure.RetryAt = quota.ResetsAt
		return failure
	case known:
		return p.Fail(code, e.text())
	case strings.HasPrefix(e.Message, "Missing environment variable"):
		return p.Fail(turn.FailSignedOut, e.Message)
	case e.isFiltered():
		return p.Fail(turn.FailRejected, "the model declined to answer")
	default:
		return p.Refused(e.status(), e.text())
	}
}
