package turn

import "time"

// Failure is why a turn gave no answer.
type Failure struct { //nolint:errname // "failure" is the word for it throughout
	Code FailureCode
	// Message is shown to the caller. It says what happened and what to do, and holds no secret.
	Message string
	// RetryAt is when the provider expects to serve again. It is zero when unknown.
	RetryAt time.Time
	// ModelOnly says that a quota covers only some of the account's models, among them the one that was asked for.
	ModelOnly bool
	// Overage says that the provider would serve the call for money, and that the profile does not allow that.
	Overage bool
	// Cause is only logged.
	Cause error
}

func (f *Failure) Error() string { return f.Message }

func (f *Failure) Unwrap() error { return f.Cause }

// FailureCode is the kind of a Failure. Its value is the error code in the API.
type FailureCode string

// The kinds of Failure.
const (
	FailCLIMissing      FailureCode = "cli_not_found"
	FailCLITooOld       FailureCode = "cli_too_old"
	FailCLICrashed      FailureCode = "cli_crashed"
	FailCLIError        FailureCode = "cli_error"
	FailCLIHung         FailureCode = "cli_unresponsive"
	FailSignedOut       FailureCode = "cli_signed_out"
	FailIsolation       FailureCode = "isolation_breach"
	FailQuota           FailureCode = "quota_exhausted"
	FailRateLimited     FailureCode = "provider_rate_limited"
	FailThirdParty      FailureCode = "subscription_refused"
	FailContextLength   FailureCode = "context_length_exceeded"
	FailModelNotFound   FailureCode = "native_model_not_found"
	FailRejected        FailureCode = "provider_rejected"
	FailProvider        FailureCode = "provider_error"
	FailInvalidOutput   FailureCode = "invalid_model_output"
	FailOutputLimit     FailureCode = "output_limit"
	FailTurnLimit       FailureCode = "turn_limit"
	FailSubagentLimit   FailureCode = "subagent_limit"
	FailSessionNotFound FailureCode = "session_not_found"
)
