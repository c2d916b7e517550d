package jobs

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/switchboard/switchboard/impl/platform/access"
	"github.com/switchboard/switchboard/models"
)

// WaitReason is the kind of thing that a job waits for. Each kind of models.Hold is one too.
type WaitReason string

// The reasons that are not holds.
const (
	WaitResume    WaitReason = "resume"
	WaitApproval  WaitReason = "approval"
	WaitSlot      WaitReason = "slot"
	WaitFolder    WaitReason = "folder"
	WaitHost      WaitReason = "host"
	WaitNode      WaitReason = "node"
	WaitScheduler WaitReason = "scheduler"
	WaitProfile   WaitReason = "profile"
)

// Waiting says why a job is not getting on.
type Waiting struct {
	Reason  WaitReason
	Message string
	// Until is when the job is next tried without anyone's help. It is nil when no time is known.
	Until *time.Time
	// JobID is the job that has its folder, if the caller may see that job.
	JobID string
}

// Waiting returns, by job id, what each of the jobs waits for that are queued, paused or asking a person.
func (e *Engine) Waiting(ctx context.Context, caller access.Principal, jobs ...*models.Job) (map[string]Waiting, error) {
	idle := slices.DeleteFunc(slices.Clone(jobs), func(job *models.Job) bool {
		return job.Status != models.JobQueued && job.Status != models.JobPaused && !job.Asking
	})
	if len(idle) == 0 {
		return nil, nil
	}
	gates, err := e.Gates.load(e.db.Read(ctx))
	if err != nil {
		return nil, err
	}
	running, err := liveJobs(e.db.Read(ctx))
	if err != nil {
		return nil, err
	}

	byJob := make(map[string]Waiting, len(idle))
	for _, job := range idle {
		gone, err := e.node.isGone(e.db.Read(ctx), job)
		switch {
		case err != nil:
			return nil, err
		case job.Asking:
			byJob[job.ID] = Waiting{Reason: WaitApproval, Message: "It waits for a person to answer its request."}
		case gone:
			byJob[job.ID] = Waiting{Reason: WaitNode, Message: nodeGone(job).Message}
		case job.Status == models.JobPaused:
			byJob[job.ID] = whyPaused(job)
		default:
			byJob[job.ID] = e.whyQueued(caller, job, gates, running)
		}
	}
	return byJob, nil
}

func whyPaused(job *models.Job) Waiting {
	switch {
	case job.Hold == models.HoldShutdown:
		return Waiting{Reason: WaitReason(job.Hold), Message: "The server is stopping. The job goes on at its next start."}
	case job.ResumesItself():
		return Waiting{Reason: WaitReason(job.Hold), Message: job.Error, Until: job.RetryAt}
	case job.Hold != "":
		return Waiting{Reason: WaitResume, Message: job.Error + " Its caller has gone, so the job goes on only when it " +
			"is resumed, or when the call is repeated with its Idempotency-Key."}
	case job.RunID != "":
		return Waiting{Reason: WaitResume, Message: "It was paused, and goes on when its workflow run is resumed."}
	default:
		return Waiting{Reason: WaitResume, Message: "It was paused, and goes on when it is resumed."}
	}
}

func (e *Engine) whyQueued(caller access.Principal, job *models.Job, gates gateSet, running []candidate) Waiting {
	if paused := gates.find(schedulerKey); paused != nil {
		return Waiting{Reason: WaitScheduler, Message: paused.Message}
	}
	if job.Execution == models.ExecutionChannel {
		return Waiting{Reason: WaitHost, Message: "It waits for a host to claim it."}
	}
	if e.profiles.Named(job.Profile) == nil {
		return Waiting{
			Reason: WaitProfile, Message: fmt.Sprintf("It waits for a node that has the profile %s.", job.Profile),
		}
	}
	if _, gate := gates.choose(routingOf(job)); gate != nil && job.Execution.UsesModel() {
		return Waiting{Reason: WaitReason(gate.Reason), Message: gate.Message, Until: gate.Until}
	}
	writer := writerIn(job.WritesIn, running)
	if writer == nil {
		return Waiting{Reason: WaitSlot, Message: "It waits for a running job to end and free a slot."}
	}
	waiting := Waiting{Reason: WaitFolder, Message: "Another job is writing in its folder."}
	if caller.Sees(writer.Principal) {
		waiting.JobID = writer.ID
		waiting.Message = fmt.Sprintf("The job %s is writing in its folder.", writer.ID)
	}
	return waiting
}
