package jobs

import (
	"context"
	"net/http"
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

var (
	// outOfOrder are the lasting failures that say nothing about the request.
	outOfOrder = []turn.FailureCode{
		turn.FailCLIMissing, turn.FailCLITooOld, turn.FailCLICrashed, turn.FailThirdParty, codeNoProfile,
	}
	// beyondIt are those by which a fallback shows that it cannot do what the request needs.
	beyondIt = []turn.FailureCode{turn.FailContextLength, turn.FailModelNotFound, turn.FailRejected}
)

// trouble judges an attempt's failure. It is empty if no other profile should be tried.
func (a *attempt) trouble(job *models.Job, cause *hold) models.Trouble {
	code := turn.FailureCode(job.Ending.ErrorCode)
	switch {
	case len(job.Route) == 0 || a.call != nil && a.call.begun():
		return ""
	case cause != nil:
		return models.TroublePassing
	case slices.Contains(outOfOrder, code), isOnFallback(job) && slices.Contains(beyondIt, code):
		return models.TroubleLasting
	default:
		return ""
	}
}

func isOnFallback(job *models.Job) bool {
	return len(job.Route) > 0 && job.Route[0].Profile != job.Profile
}

// fallBack queues a job again after a failure, if another profile may still serve it.
func (a *attempt) fallBack(tx *models.Tx, job *models.Job, cause *hold) (queued bool, err error) {
	e, trouble := a.engine, a.trouble(job, cause)
	if trouble == "" || !job.Background && !e.open.Load() {
		return false, nil
	}
	gates, err := e.Gates.load(tx.DB)
	if err != nil {
		return false, err
	}
	job.Route = job.Route.Marked(job.Profile, trouble)
	next, gate := gates.choose(routingOf(job))
	if next.Profile == "" && trouble == models.TroubleLasting {
		// A broken last resort must not leave the job worse off than none would, so it goes back to wait for the others.
		job.Route = job.Route.Without(models.TroublePassing)
		next, gate = gates.choose(routingOf(job))
	}
	if next.Profile == "" && (trouble == models.TroublePassing || gate == nil) {
		return false, nil
	}
	if err := e.move(tx, job, TriggerFallBack); err != nil {
		return false, err
	}
	if gate != nil && !job.Background {
		return true, e.holdCall(tx, job, gate)
	}
	return true, nil
}

// Move puts a job that is not running on another profile. One that is paused or has ended badly goes on there at once.
func (e *Engine) Move(
	ctx context.Context, caller access.Principal, id string, target *profile.Profile, nativeModel string,
) (*models.Job, error) {
	job, err := e.Store.Job(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	route, err := e.routeAfterMove(ctx, caller, job, target, nativeModel)
	if err != nil {
		return nil, err
	}
	return e.restart(ctx, caller, id, func(tx *models.Tx, job *models.Job) error {
		done := job.Status == models.JobSucceeded
		switch {
		case job.Status.Live():
			return problem.New(http.StatusConflict, "invalid_move", "The job is %s. Pause it, then move it.", job.Status)
		case done && (job.Execution != models.ExecutionAgent || job.RunID != ""):
			return problem.New(http.StatusConflict, "invalid_move", "The job has its answer, and takes no follow-up.")
		}
		if from := e.profiles.Named(job.Profile); from != nil && job.Execution == models.ExecutionAgent {
			job.ReadOnly = job.ReadOnly || from.ReadOnly()
		}
		job.Route = route
		if err := e.switchTo(tx, job, models.Choice{Profile: target.Name, Model: nativeModel}, "move"); err != nil {
			return err
		}
		if done || job.Status == models.JobQueued {
			e.dispatcher.runAtEnd(tx)
			e.signal(tx, job.ID)
			return save(tx, job)
		}
		return e.Requeue(tx, job)
	})
}

// routeAfterMove refuses a target that could not be the job's fallback either, and returns the job's route from there.
func (e *Engine) routeAfterMove(
	ctx context.Context, caller access.Principal, job *models.Job, target *profile.Profile, nativeModel string,
) (_ models.Route, err error) {
	if !job.Execution.UsesModel() || job.Origin == models.OriginProbe {
		return nil, problem.New(http.StatusConflict, "invalid_move", "Only a model call or an agent job can be moved.")
	}
	spec := Spec{
		// The owner may choose any profile for someone else's job, but gives it no fallback that its maker did not have.
		Principal: access.Principal{ID: job.Principal, Profiles: []string{target.Name}},
		Execution: job.Execution, NativeModel: nativeModel, Fallback: len(job.Route) > 0,
		Prompt: job.Prompt, Folder: job.Folder, ReadOnly: job.ReadOnly,
	}
	if caller.ID == job.Principal {
		spec.Principal = caller
	}
	if job.Execution == models.ExecutionInference {
		if spec.Request, err = e.Store.Request(ctx, job); err != nil {
			return nil, err
		}
	}
	from := e.profiles.Named(job.Profile)
	if from == nil {
		from = target
	}
	return e.routeFor(target, spec), checkStandIn(from, target, spec)
}
