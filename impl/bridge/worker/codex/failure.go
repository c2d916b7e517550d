package codex

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
)

type turnError struct {
	Message string `json:"message"`
	// Details has the cause when Message only counts the retries.
	Details string `json:"additionalDetails"`
	// Info is the name of a kind of error, or an object with that name as its one key.
	Info json.RawMessage `json:"codexErrorInfo"`
}

var failureCodes = map[string]turn.FailureCode{
	"contextWindowExceeded":       turn.FailContextLength,
	"usageLimitExceeded":          turn.FailQuota,
	"rateLimitExceeded":           turn.FailRateLimited,
	"modelNotFound":               turn.FailModelNotFound,
	"unauthorized":                turn.FailSignedOut,
	"badRequest":                  turn.FailRejected,
	"cyberPolicy":                 turn.FailRejected,
	"inferenceHookDenied":         turn.FailRejected,
	"misalignmentPolicyViolation": turn.FailRejected,
	"sandboxError":                turn.FailCLIError,
	"sessionBudgetExceeded":       turn.FailCLIError,
	"tooManyDenials":              turn.FailCLIError,
	"flexUnavailable":             turn.FailProvider,
	"internalServerError":         turn.FailProvider,
	"policyCapacityUnavailable":   turn.FailProvider,
	"serverOverloaded":            turn.FailProvider,
}

func (e turnError) text() string { return cmp.Or(e.Details, e.Message) }

func (e turnError) kind() string { return strings.Trim(string(e.Info), `"`) }

// brokenStream begins the text of an error in the middle of an answer, whether the connection's or the provider's.
const brokenStream = "stream disconnected"

// saysBadRequest matches a provider's complaint about the request, which Codex reports as a broken stream unless it
// knows the complaint's code.
var saysBadRequest = regexp.MustCompile(`(?i)before completion: (invalid (image|prompt|request|schema|value|')|unsupported)`)

// status is the provider's HTTP status, or zero if there was none.
func (e turnError) status() int {
	var kinds map[string]struct {
		Status int `json:"httpStatusCode"`
	}
	_ = json.Unmarshal(e.Info, &kinds)
	for _, kind := range kinds {
		return kind.Status
	}
	// Codex gives a refusal of the request with no kind and no status, as nothing but the provider's words.
	if e.kind() == "other" && !saysTransport.MatchString(e.text()) {
		return http.StatusBadRequest
	}
	return 0
}

// saysTransport matches how Codex begins its own errors of the connection.
var saysTransport = regexp.MustCompile(
	`(?i)^(` + brokenStream +
		`|connection failed|error (sending|while reading)|request timed out|timeout|workspace routing)`)

func (e turnError) isTokenLimit() bool {
	return strings.HasSuffix(e.text(), "reason: max_output_tokens")
}

func (e turnError) isFiltered() bool { return strings.HasSuffix(e.text(), "reason: content_filter") }

// isConnection reports whether the error may come from the WebSocket, so that HTTP might do better.
func (e turnError) isConnection() bool {
	if status := e.status(); status != 0 {
		return status != http.StatusUnauthorized && strings.Contains(e.text(), "url: ws")
	}
	return strings.HasPrefix(e.text(), brokenStream) && !e.isFiltered() && !saysBadRequest.MatchString(e.text())
}

// failure returns the failure for the error. The quota is the last that Codex reported.
func (e turnError) failure(p *program.Program, quota worker.Quota) *turn.Failure {
	code, known := failureCodes[e.kind()]
	switch {
	case code == turn.FailQuota:
		failure := p.Fail(code, e.text())
		failure.RetryAt = resetTime(e.text(), quota, time.Now().In(zoneOf(p.Environment())))
		failure.ModelOnly = quota.Limit != "" || strings.Contains(e.text(), "usage limit for ")
		return failure
	case known:
		return p.Fail(code, e.text())
	case strings.HasPrefix(e.Message, "Missing environment variable"):
		return p.Fail(turn.FailSignedOut, e.Message)
	case e.isFiltered():
		return p.Fail(turn.FailRejected, "the model declined to answer")
	case e.isTokenLimit():
		return p.Fail(turn.FailCLIError, e.text())
	case saysBadRequest.MatchString(e.text()):
		return p.Refused(http.StatusBadRequest, e.text())
	default:
		return p.Refused(e.status(), e.text())
	}
}

// saysResetTime captures the time in "try again at Dec 30th, 2026 12:24 PM". For a time today there is no date.
var saysResetTime = regexp.MustCompile(`(?i)try again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)`)

// resetTime returns when a refusal ends, or zero if that is unknown. Codex passes on the time in the error's body only
// in words, to the minute, and in its own time zone, which is that of now.
func resetTime(message string, quota worker.Quota, now time.Time) time.Time {
	match := saysResetTime.FindStringSubmatch(message)
	if match == nil {
		return quota.ResetsAt
	}
	date := match[1] + " " + match[2]
	if match[1] == "" {
		date = now.Format("Jan 2 2006")
	}
	minute, err := time.ParseInLocation("Jan 2 2006 3:04 PM", date+" "+match[3], now.Location())
	if err != nil || quota.ResetsAt.Truncate(time.Minute).Equal(minute) {
		return quota.ResetsAt
	}
	return minute.Add(59 * time.Second)
}

// zoneOf is the time zone of a process with this environment.
func zoneOf(env map[string]string) *time.Location {
	if name := env["TZ"]; name != "" {
		if zone, err := time.LoadLocation(strings.TrimPrefix(name, ":")); err == nil {
			return zone
		}
	}
	return time.Local
}
