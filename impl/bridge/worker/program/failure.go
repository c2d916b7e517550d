package program

import (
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
var wording = map[turn.FailureCode][2]string{
	turn.FailCLIMissing: {
		"{cli} is not installed",
		"Install it with `{install}` and sign in with `{sign-in}`, or set profiles.{profile}.command to its path.",
	},
	turn.FailCLITooOld: {"{cli} is too old", "Switchboard needs {oldest} or later. Update it with `{install}`."},
	turn.FailCLICrashed: {
		"{cli} stopped unexpectedly",
		"Try again. If it keeps happening, run `{command}` by hand and check profiles.{profile}.args and env.",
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
		"The provider does not offer {cli} this model", "Set profiles.{profile}.model to one that the account can use.",
	},
	turn.FailRejected: {"The provider rejected the request", "Change the request; the same one will fail again."},
	turn.FailProvider: {
		"{cli} got no complete answer from the provider", "Try again, and check the network and the provider's status.",
	},
	turn.FailSessionNotFound: {"{cli} no longer has this job's session", "Retry the job on a new session."},
}

// Fail words a failure. The detail may be the CLI's own text: the profile's secrets are taken out of it.
func (p *Program) Fail(code turn.FailureCode, detail string) *turn.Failure {
	fill := strings.NewReplacer(
		"{cli}", p.product.Title, "{command}", p.settings.Command, "{profile}", p.settings.Profile, "{oldest}",
		p.product.Oldest,
		"{install}", p.product.Install, "{sign-in}", p.product.SignIn, "{key}", p.product.KeyVariable,
	)
	message := fill.Replace(wording[code][0])
	if detail = p.clean(detail); detail != "" {
		message += fmt.Sprintf(" (%.*s)", maxDetail, detail)
	}
	return &turn.Failure{Code: code, Message: message + ". " + fill.Replace(wording[code][1])}
}

var (
	colour         = regexp.MustCompile("\x1b\\[[0-9;]*m")
	urlCredentials = regexp.MustCompile(`://[^/\s@]+@`)
)

func (p *Program) clean(text string) string {
	text = urlCredentials.ReplaceAllString(p.secrets.Replace(colour.ReplaceAllString(text, "")), "://")
	return strings.Join(strings.Fields(text), " ")
}

func (p *Program) hung() *turn.Failure {
	return p.Fail(turn.FailCLIHung, fmt.Sprint("it said nothing for ", p.settings.StallTimeout))
}

// Crashed words the end of a process whose output has ended too soon.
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

// Some refusals can be told from an ordinary bad request only by their words.
var (
	saysTooLong = regexp.MustCompile(
		`(?i)prompt is too long|context_length_exceeded|exceeds? (the )?context (window|limit)`)
	saysThirdParty = regexp.MustCompile(`(?i)third.party app|out of extra usage|only authorized for use with Claude Code`)
	saysNoCredit   = regexp.MustCompile(`(?i)credit balance is too low|insufficient_quota`)
	saysNoModel    = regexp.MustCompile(`(?i)model_not_found|model is not supported`)
)

// Refused words the provider's answer to a model call. The status is zero if there was none.
func (p *Program) Refused(status int, text string) *turn.Failure {
	code := turn.FailProvider
	switch {
	case saysTooLong.MatchString(text), status == http.StatusRequestEntityTooLarge:
		code = turn.FailContextLength
	case saysThirdParty.MatchString(text):
		code = turn.FailThirdParty
	case saysNoCredit.MatchString(text), status == http.StatusPaymentRequired:
		code = turn.FailQuota
	case saysNoModel.MatchString(text), status == http.StatusNotFound:
		code = turn.FailModelNotFound
	case status == http.StatusUnauthorized:
		code = turn.FailSignedOut
	case status == http.StatusTooManyRequests:
		code = turn.FailRateLimited
	case status >= 400 && status < 500 && status != http.StatusRequestTimeout:
		code = turn.FailRejected
	}
	return p.Fail(code, text)
}

// Is reports whether err is a failure of that kind.
func Is(err error, code turn.FailureCode) bool {
	failure, ok := errors.AsType[*turn.Failure](err)
	return ok && failure.Code == code
}
