package program

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker/process"
)

// maxDetail bounds, in characters, what a message quotes of a CLI's own words.
const maxDetail = 600

// wording says for each failure what happened and what to do.
var wording = map[turn.FailureCode]struct{ what, remedy string }{
	turn.FailCLIMissing: {
		"{cli} is not installed",
		"Install it with `{install}` and sign in with `{sign-in}`, or set profiles.{profile}.command to its path.",
	},
	turn.FailCLITooOld: {"{cli} is too old", "Switchboard needs {oldest} or later. Update it with `{install}`."},
	turn.FailCLICrashed: {
		"{cli} stopped unexpectedly",
		"Try again. If it keeps happening, run `{command}` by hand and check profiles.{profile}.args and env.",
	},
	turn.FailCLIError: {
		"{cli} reported an error that waiting will not cure",
		"Run `{command}` by hand, and check its settings and profiles.{profile}.args and env.",
	},
	turn.FailCLIHung: {
		"{cli} did not respond", "Try again, check the network, or raise profiles.{profile}.stall_timeout.",
	},
	turn.FailSignedOut: {
		"{cli} is not signed in, or its key was refused",
		"Run `{sign-in}` as the user that runs Switchboard, or set {key} in profiles.{profile}.env.",
	},
	turn.FailIsolation: {
		"{cli} was stopped because inference may use none of its own tools",
		"Remove whatever turns them on from profiles.{profile}.args, env or managed settings, or run an agent job.",
	},
	turn.FailQuota:       {"The quota of {cli}'s account is used up", "Wait for it to reset, or use another profile."},
	turn.FailRateLimited: {"The provider is limiting {cli}'s requests", "Wait a little and try again."},
	turn.FailThirdParty: {
		"The provider does not let this subscription serve other programs",
		"Use a profile with an API key in its env, or a Codex profile.",
	},
	turn.FailContextLength: {
		"The prompt is too long for the model's context window", "Shorten or compact the conversation.",
	},
	turn.FailModelNotFound: {
		"The provider does not offer {cli} this model",
		"Ask for one that the account can use, or set it as profiles.{profile}.model.",
	},
	turn.FailRejected: {"The provider rejected the request", "Change the request; the same one will fail again."},
	turn.FailProvider: {
		"{cli} got no complete answer from the provider", "Try again, and check the network and the provider's status.",
	},
	turn.FailSessionNotFound: {"{cli} no longer has this job's session", "Retry the job on a new session."},
}

// Fail returns a failure with its message. The detail may be the CLI's own text: the profile's secrets are taken out of it.
func (p *Program) Fail(code turn.FailureCode, detail string) *turn.Failure {
	fill := strings.NewReplacer(
		"{cli}", p.product.Title, "{command}", p.settings.Command, "{profile}", p.settings.Profile, "{oldest}",
		p.product.Oldest,
		"{install}", p.product.Install, "{sign-in}", p.product.SignIn, "{key}", p.product.KeyVariable,
	)
	message := fill.Replace(wording[code].what)
	if detail = p.clean(detail); detail != "" {
		message += fmt.Sprintf(" (%.*s)", maxDetail, detail)
	}
	remedy := cmp.Or(p.product.Remedies[code], wording[code].remedy)
	return &turn.Failure{Code: code, Message: message + ". " + fill.Replace(remedy)}
}

var (
	colour         = regexp.MustCompile("\x1b\\[[0-9;]*m")
	urlCredentials = regexp.MustCompile(`://[^/\s@]+@`)
)

func (p *Program) clean(text string) string {
	text = urlCredentials.ReplaceAllString(p.secrets.Load().Replace(colour.ReplaceAllString(text, "")), "://")
	return strings.Join(strings.Fields(text), " ")
}

func (p *Program) hung() *turn.Failure {
	return p.Fail(turn.FailCLIHung, fmt.Sprint("it said nothing for ", p.settings.StallTimeout))
}

// Crashed returns the failure for a process whose output has ended too soon. It quotes the end of stderr.
func (p *Program) Crashed(ended *process.Process) *turn.Failure {
	stderr, err := ended.Exit()
	if err == nil {
		err = errors.New("it exited without an answer")
	}
	detail := err.Error()
	if said := []rune(p.clean(stderr)); len(said) > 0 {
		detail += ": " + string(said[max(0, len(said)-maxDetail*3/4):])
	}
	failure := p.Fail(turn.FailCLICrashed, detail)
	failure.Cause = fmt.Errorf("%w: %s", err, p.clean(stderr))
	return failure
}

// Some refusals can be told from an ordinary bad request, or from passing trouble, only by their words.
var (
	saysTooLong = regexp.MustCompile(
		`(?i)prompt is too long|context_length_exceeded|exceeds? (the )?(available )?context (window|limit|size|length)|` +
			`request too large|maximum context length|longer than the context length|exceeds the maximum number of tokens allowed`)
	saysThirdParty = regexp.MustCompile(`(?i)third.party app|out of extra usage|only authorized for use with Claude Code`)
	saysNoCredit   = regexp.MustCompile(`(?i)credit balance is too low|insufficient_quota`)
	saysPaidModel  = regexp.MustCompile(`(?i)(extra usage|usage credits) (is|are) required|requires usage credits`)
	saysNoModel    = regexp.MustCompile(
		`(?i)model_not_found|model is not supported|model identifier is invalid|invalid model|issue with the selected model`)
	saysBadKey = regexp.MustCompile(
		`(?i)invalid_api_key|\b(pass a valid|invalid|incorrect|missing|no) (x-)?api[ -]key|` +
			`api key (is )?(invalid|missing|not valid|expired)`)
	saysModerated      = regexp.MustCompile(`(?i)flagged|moderation|guardrail|safety|(content|usage).?(policy|filter)`)
	saysBadCertificate = regexp.MustCompile(`(?i)certificate`)
	saysNoConnection   = regexp.MustCompile(`(?i)connect|stream|socket|network|timed? ?out|overloaded|sending request|` +
		`discovery failed|high demand|at capacity|server error|try again|retry|\bE(CONN|PIPE|NOTFOUND|AI_AGAIN)`)
)

// Refused returns the failure for a model call that gave no answer. The status is zero if the provider gave none.
//
// Background jobs wait out FailProvider and FailRateLimited for as long as it takes, so those two are given only for
// what is known to pass.
func (p *Program) Refused(status int, text string) *turn.Failure {
	failure := p.Fail(Classify(status, text), text)
	failure.ModelOnly = failure.Code == turn.FailQuota && saysPaidModel.MatchString(text)
	return failure
}

// Classify names the kind of a provider's refusal, from its words and its HTTP status, which may be zero.
func Classify(status int, text string) turn.FailureCode {
	switch {
	case saysTooLong.MatchString(text), status == http.StatusRequestEntityTooLarge:
		return turn.FailContextLength
	case saysThirdParty.MatchString(text):
		return turn.FailThirdParty
	case saysNoCredit.MatchString(text), saysPaidModel.MatchString(text), status == http.StatusPaymentRequired:
		return turn.FailQuota
	case saysNoModel.MatchString(text), status == http.StatusNotFound:
		return turn.FailModelNotFound
	case status == http.StatusUnauthorized, status <= http.StatusForbidden && saysBadKey.MatchString(text):
		return turn.FailSignedOut
	case status == http.StatusTooManyRequests:
		return turn.FailRateLimited
	case status == http.StatusNotImplemented, status == http.StatusHTTPVersionNotSupported,
		status == http.StatusProxyAuthRequired,
		status == http.StatusForbidden && !saysModerated.MatchString(text): // it is of the account, the region or a proxy
		return turn.FailCLIError
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		return turn.FailProvider
	case status >= http.StatusBadRequest:
		return turn.FailRejected
	case saysNoConnection.MatchString(text) && !saysBadCertificate.MatchString(text):
		return turn.FailProvider
	default:
		return turn.FailCLIError
	}
}

// Is reports whether err is a failure of that kind.
func Is(err error, code turn.FailureCode) bool {
	failure, ok := errors.AsType[*turn.Failure](err)
	return ok && failure.Code == code
}
