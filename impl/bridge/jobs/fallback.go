package jobs

import (
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/models"
)

// workerFaults are the lasting failures that say nothing about the request.
var workerFaults = []turn.FailureCode{
	turn.FailCLIMissing, turn.FailCLITooOld, turn.FailCLICrashed, turn.FailCLIError, turn.FailThirdParty, codeNoProfile,
}

// trouble judges the failure whose code the job has been given. It is empty if no other profile should be tried.
func (a *attempt) trouble(job *models.Job, cause *hold) models.Trouble {
	code := turn.FailureCode(job.ErrorCode)
	switch {
	case len(job.Route) == 0, a.call != nil && a.call.begun(), code == codeStopping:
		return ""
	case cause != nil && cause.gate != nil:
		return models.TroubleHeld
	case cause != nil:
		return models.TroubleBusy
	case slices.Contains(workerFaults, code), code == turn.FailModelNotFound && job.NativeModel == "":
		return models.TroubleBroken
	case job.Profile != job.Route[0].Profile && job.Execution == models.ExecutionInference:
		return models.TroubleBroken // what is too much for a fallback may not be for the profile that was asked
	default:
		return ""
	}
}

// nextStep is what becomes of a job after trouble. With neither field set, it fails with its error.
type nextStep struct {
	fallBack bool
	wait     *models.Wait
}

// afterTrouble notes a profile's trouble on the job's route, with its wait if it may pass. The job falls back if an
// untroubled profile is open. Otherwise it waits for whichever of them is expected back first, so that a fallback never
// leaves it worse off than none would.
func (e *Engine) afterTrouble(tx *models.Tx, job *models.Job, trouble models.Trouble, wait *models.Wait) (nextStep, error) {
	gates, err := e.Gates.load(tx.DB)
	if err != nil {
		return nextStep{}, err
	}
	keepIfSooner := func(wait models.Wait) {
		if job.FirstToPass == nil || sooner(wait.Until, job.FirstToPass.Until) {
			job.FirstToPass = &wait
		}
	}
	if wait != nil {
		job.Error = wait.Message
	}
	if asked := job.Route[0].Profile; asked != job.Profile {
		job.Error = fmt.Sprintf("On %s, the fallback of %s: %s", job.Profile, asked, job.Error)
	}
	if wait != nil {
		wait.Message = job.Error
		keepIfSooner(*wait)
	}
	job.Route = job.Route.Marked(job.Profile, trouble)
	open, gate := gates.chooseUntroubled(routingOf(job))
	if open.Profile != "" && (job.Background || e.open.Load()) {
		return nextStep{fallBack: true}, nil
	}
	if gate != nil {
		keepIfSooner(waitFor(gate))
	}
	if job.FirstToPass == nil {
		return nextStep{}, nil
	}
	first := *job.FirstToPass
	if first.Message != job.Error {
		first.Message += " " + job.Error
	}
	return nextStep{wait: &first}, nil
}
