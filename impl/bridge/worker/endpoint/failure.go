package endpoint

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker/program"
	"github.com/switchboard/switchboard/impl/platform/retryafter"
)

// wording says for each failure what the server did, and what to do.
var wording = map[turn.FailureCode]struct{ what, remedy string }{
	turn.FailCLIError: {
		"is not an OpenAI-compatible API that can be used",
		"Check {profile}.base_url, which usually ends in /v1, and that the server lets this account and machine in.",
	},
	turn.FailCLIHung:       {"did not respond", "If its model is slow to load or to begin, raise {profile}.stall_timeout."},
	turn.FailSignedOut:     {"wants a key, or refused this one", "Set {profile}.api_key."},
	turn.FailQuota:         {"says that the account's quota or credit is used up", "Add credit, or use another profile."},
	turn.FailRateLimited:   {"is limiting requests", "Wait a little, or lower {profile}.concurrency."},
	turn.FailContextLength: {"finds the prompt too long for the model", "Shorten or compact the conversation."},
	turn.FailModelNotFound: {"does not have the model", "Install it there, or set {profile}.model to one that it has."},
	turn.FailRejected:      {"rejected the request", "Change the request; the same one will fail again."},
	turn.FailProvider:      {"gave no complete answer", "Check that it is running, and try again."},
}

// shortestKey tells a secret from the word that a local server is given in its place, such as "ollama".
const shortestKey = 10

// fail words a failure. The detail may be the server's own text, so the key is taken out of it.
func (w *Worker) fail(code turn.FailureCode, detail string) *turn.Failure {
	if _, worded := wording[code]; !worded {
		code = turn.FailRejected
	}
	if len(w.settings.APIKey) >= shortestKey {
		detail = strings.ReplaceAll(detail, w.settings.APIKey, "the key")
	}
	remedy := strings.ReplaceAll(wording[code].remedy, "{profile}", "profiles."+w.profile.Profile)
	return &turn.Failure{Code: code, Message: fmt.Sprintf("The server at %s %s (%.600s). %s",
		w.settings.BaseURL, wording[code].what, strings.Join(strings.Fields(detail), " "), remedy)}
}

func (w *Worker) silent(limit time.Duration) *turn.Failure {
	return w.fail(turn.FailCLIHung, fmt.Sprint("it said nothing for ", limit))
}

// broken is the error for a connection that failed, or that was ended from this side.
func (w *Worker) broken(ctx context.Context, err error) error {
	if failure, ok := errors.AsType[*turn.Failure](context.Cause(ctx)); ok {
		return failure
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return w.fail(turn.FailCLIError, err.Error())
	}
	return w.fail(turn.FailProvider, err.Error())
}

func readRefusal(response *http.Response) []byte {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status says enough without it
	return body
}

// failedAfterAll is nil unless a body that came with a 200 is an error with a status of its own, as OpenRouter's may be.
func (w *Worker) failedAfterAll(body []byte) *turn.Failure {
	if status := int(gjson.GetBytes(body, "error.code").Int()); status >= http.StatusBadRequest {
		return w.judge(status, errorText(body))
	}
	return nil
}

// Servers say these things under a status that usually means something else.
var (
	saysOfModel    = regexp.MustCompile(`(?i)model|no endpoints`)
	saysNoProvider = regexp.MustCompile(`(?i)no endpoints (found that|available)`)
	saysSpent      = regexp.MustCompile(`(?i)(key|budget) limit exceeded`)
)

// longestWait is that of a monthly quota. A Retry-After beyond it is taken for a mistake, such as a timestamp.
const longestWait = 31 * 24 * time.Hour

func (w *Worker) refused(response *http.Response) *turn.Failure {
	status, text := response.StatusCode, errorText(readRefusal(response))
	if status < http.StatusBadRequest || status == http.StatusMethodNotAllowed ||
		status == http.StatusNotFound && !saysOfModel.MatchString(text) {
		return w.fail(turn.FailCLIError, "it answered "+response.Status)
	}
	failure := w.judge(status, cmp.Or(text, response.Status))
	if wait := retryafter.Wait(response.Header); wait > 0 && wait <= longestWait {
		failure.RetryAt = time.Now().Add(wait)
	}
	return failure
}

func (w *Worker) judge(status int, text string) *turn.Failure {
	code := program.Classify(status, text)
	switch {
	// llama.cpp reports what a model cannot do as an error of its own, which no wait would cure.
	case code == turn.FailProvider && (strings.Contains(text, "not supported") || strings.Contains(text, "requires --")):
		code = turn.FailRejected
	// OpenRouter has the model, but no provider of it that takes this request.
	case status == http.StatusNotFound && saysNoProvider.MatchString(text):
		code = turn.FailRejected
	case status == http.StatusForbidden && saysSpent.MatchString(text):
		code = turn.FailQuota
	case status == http.StatusForbidden && strings.Contains(strings.ToLower(text), "key"):
		code = turn.FailSignedOut
	}
	return w.fail(code, text)
}

// errorText finds the message in the shapes of error that servers use, and adds the code if there is one.
func errorText(body []byte) string {
	var text string
	for _, path := range []string{"error.message", "error", "0.error.message", "message", "detail"} {
		text = cmp.Or(text, gjson.GetBytes(body, path).Str)
	}
	// OpenRouter's message may say only that its provider failed. The provider's own answer is here.
	if raw := gjson.GetBytes(body, "error.metadata.raw").String(); raw != "" {
		text += ": " + cmp.Or(gjson.Get(raw, "error.message").Str, raw)
	}
	if code := gjson.GetBytes(body, "error.code").Str; code != "" {
		text += " [" + code + "]"
	}
	return text
}
