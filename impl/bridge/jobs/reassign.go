package jobs

import (
	"context"
	"net/http"

	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/impl/platform/problem"
	"github.com/switchboard/switchboard/models"
)

// Reassign puts a job that is not running on another profile. One that is paused or has ended badly goes on there at once.
func (e *Engine) Reassign(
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
	// The owner may choose any profile for someone else's job, but gives it no fallback that its maker did not have.
	spec := specOf(job, target.Name)
	spec.NativeModel = nativeModel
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
