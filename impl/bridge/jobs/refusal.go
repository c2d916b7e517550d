package jobs

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// The error codes that the engine itself gives a job.
const (
	codeCanceled    = "job_canceled"
	codePaused      = "execution_paused"
	codeInterrupted = "job_interrupted"
	codeTimedOut    = "job_timed_out"
	codeWaitTimeout = "wait_timeout"
	codeStopping    = "server_stopping"
	codeWorktree    = "worktree_failed"

	messageStopping = "Switchboard is stopping. Try again once it is back."
)

// answers gives the HTTP status for each way in which a job ends badly, and whether the same call might do better soon.
var answers = map[string]struct {
	status int
	retry  bool
}{
	string(turn.FailCLIMissing):      {http.StatusServiceUnavailable, false},
	string(turn.FailCLITooOld):       {http.StatusServiceUnavailable, false},
	string(turn.FailSignedOut):       {http.StatusServiceUnavailable, false},
	string(turn.FailCLICrashed):      {http.StatusBadGateway, true},
	string(turn.FailCLIHung):         {http.StatusGatewayTimeout, false},
	string(turn.FailIsolation):       {http.StatusBadGateway, false},
	string(turn.FailQuota):           {http.StatusTooManyRequests, false},
	string(turn.FailRateLimited):     {http.StatusTooManyRequests, true},
	string(turn.FailThirdParty):      {http.StatusBadRequest, false},
	string(turn.FailContextLength):   {http.StatusBadRequest, false},
	string(turn.FailModelNotFound):   {http.StatusNotFound, false},
	string(turn.FailRejected):        {http.StatusBadRequest, false},
	string(turn.FailProvider):        {http.StatusBadGateway, true},
	string(turn.FailInvalidOutput):   {http.StatusBadGateway, false},
	string(turn.FailOutputLimit):     {http.StatusBadGateway, false},
	string(turn.FailTurnLimit):       {http.StatusUnprocessableEntity, false},
	string(turn.FailSubagentLimit):   {http.StatusUnprocessableEntity, false},
	string(turn.FailSessionNotFound): {http.StatusConflict, false},

	codeCanceled:           {http.StatusConflict, false},
	codePaused:             {http.StatusConflict, false},
	codeWorktree:           {http.StatusConflict, false},
	codeInterrupted:        {http.StatusServiceUnavailable, false},
	codeStopping:           {http.StatusServiceUnavailable, true},
	codeTimedOut:           {http.StatusGatewayTimeout, false},
	codeWaitTimeout:        {http.StatusGatewayTimeout, false},
	"invalid_folder":       {http.StatusBadRequest, false},
	"database_unavailable": {http.StatusServiceUnavailable, false},
}

// refusalOf is what a waiting caller is told of a job that gave no answer.
func refusalOf(job *models.Job) *problem.Error {
	code, message := job.ErrorCode, job.Error
	switch {
	case code != "":
	case job.Status == models.JobPaused:
		code, message = codePaused, "The job was paused. Resume it, then read its result."
	default:
		code, message = codeCanceled, "The job was canceled."
	}
	why := refusal(code, message)
	why.JobID = job.ID
	// An SDK must never repeat an agent's work by itself: its tools have had their effects.
	why.NoRetry = why.NoRetry || job.Execution != models.ExecutionInference && job.AttemptID != ""
	if job.RetryAt != nil {
		why.RetryAfter = max(time.Until(*job.RetryAt), time.Second)
	}
	return &why
}

func refusal(code, message string) problem.Error {
	answer := answers[code]
	return problem.Error{
		Status: cmp.Or(answer.status, http.StatusInternalServerError), Code: code, Message: message, NoRetry: !answer.retry,
	}
}

// explain gives the code and message under which an attempt's error is stored, and the cause that is only logged.
func explain(err error) (code, message string, cause error) {
	if err == nil || errors.Is(err, errAsked) || errors.Is(err, errTimeout) || errors.Is(err, errLeaseLost) {
		return "", "", nil
	}
	if errors.Is(err, errShutdown) {
		return codeStopping, messageStopping, nil
	}
	if failure, ok := errors.AsType[*turn.Failure](err); ok {
		return string(failure.Code), failure.Message, failure.Cause
	}
	failure := problem.From(err)
	return failure.Code, failure.Message, failure.Cause
}
