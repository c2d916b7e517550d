package jobs

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/usage"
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
	codeNoProfile   = "model_not_found"
	codeWorktree    = "worktree_failed"
	codeBranchInUse = "branch_checked_out"

	messageStopping = "Switchboard is stopping. Try again once it is back."
)

// responses gives the HTTP status for each way in which a job ends badly, and whether an SDK should repeat the call.
var responses = map[string]struct {
	status int
	retry  bool
}{
	string(turn.FailCLIMissing):      {http.StatusServiceUnavailable, false},
	string(turn.FailCLITooOld):       {http.StatusServiceUnavailable, false},
	string(turn.FailSignedOut):       {http.StatusServiceUnavailable, false},
	string(turn.FailCLICrashed):      {http.StatusBadGateway, true},
	string(turn.FailCLIError):        {http.StatusBadGateway, false},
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

	usage.CodeExhausted:    {http.StatusTooManyRequests, false},
	codeCanceled:           {http.StatusConflict, false},
	codePaused:             {http.StatusConflict, false},
	codeNoProfile:          {http.StatusNotFound, false},
	codeBranchInUse:        {http.StatusConflict, false},
	codeWorktree:           {http.StatusConflict, false},
	codeInterrupted:        {http.StatusServiceUnavailable, false},
	codeStopping:           {http.StatusServiceUnavailable, true},
	codeTimedOut:           {http.StatusGatewayTimeout, false},
	codeWaitTimeout:        {http.StatusGatewayTimeout, false},
	"invalid_folder":       {http.StatusBadRequest, false},
	"database_unavailable": {http.StatusServiceUnavailable, false},
}

// refusalOf is what a waiting caller is told of a job that gave no answer.
func refusalOf(job *models.Job, now time.Time) *problem.Error {
	var why *problem.Error
	switch {
	case job.ErrorCode != "":
		why = refusal(job.ErrorCode, job.Error)
	case job.Status == models.JobPaused:
		why = refusal(codePaused, "The job was paused. Resume it, then read its result.")
	default:
		why = refusal(codeCanceled, "The job was canceled.")
	}
	why.JobID = job.ID
	// An SDK must never repeat an agent's work by itself: its tools have had their effects.
	if job.Execution != models.ExecutionInference && job.AttemptID != "" {
		why.NoRetry = true
	}
	if job.RetryAt != nil {
		why.RetryAfter = max(job.RetryAt.Sub(now), time.Second)
	}
	return why
}

func refusal(code, message string) *problem.Error {
	response := responses[code]
	status := cmp.Or(response.status, http.StatusInternalServerError)
	return &problem.Error{Status: status, Code: code, Message: message, NoRetry: !response.retry}
}

// isStop reports whether an attempt ended because the engine stopped it, for a reason that settle puts into words.
func isStop(err error) bool {
	return errors.Is(err, errStopRequested) || errors.Is(err, errTimeout) || errors.Is(err, errLeaseLost)
}

// explain gives the code and message under which an attempt's error is stored, and the cause that is only logged.
func explain(err error) (code, message string, cause error) {
	if err == nil || isStop(err) {
		return "", "", nil
	}
	if errors.Is(err, errShutdown) {
		return codeStopping, messageStopping, nil
	}
	if errors.Is(err, errReserve) {
		return codeReserve, err.Error(), nil
	}
	if failure, ok := errors.AsType[*turn.Failure](err); ok {
		return string(failure.Code), failure.Message, failure.Cause
	}
	failure := problem.From(err)
	return failure.Code, failure.Message, failure.Cause
}
