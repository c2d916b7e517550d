package jobs

import "github.com/switchboard/switchboard/models"

// Trigger is something that changes a job's status.
type Trigger string

// What callers do.
const (
	TriggerSubmit   Trigger = "submit"
	TriggerPause    Trigger = "pause"
	TriggerResume   Trigger = "resume"
	TriggerCancel   Trigger = "cancel"
	TriggerRetry    Trigger = "retry"
	TriggerFollowUp Trigger = "follow_up"
)

// What happens to an attempt.
const (
	TriggerClaim   Trigger = "claim"
	TriggerSucceed Trigger = "succeed"
	// TriggerNextTurn is a success with a follow-up waiting.
	TriggerNextTurn Trigger = "next_turn"
	TriggerFail     Trigger = "fail"
	TriggerExpire   Trigger = "expire"
	// TriggerStop confirms that the work has stopped as it was asked to.
	TriggerStop Trigger = "stop"
	// TriggerFallBack is a failure after which another profile gets its turn.
	TriggerFallBack Trigger = "fall_back"
	// TriggerHold is a pause by the server itself.
	TriggerHold      Trigger = "hold"
	TriggerInterrupt Trigger = "interrupt"
)

// Transition is one arrow of the state diagram.
type Transition struct {
	From    models.JobStatus
	Trigger Trigger
	To      models.JobStatus
}

// Lifecycle is every change of status that there is. The tests and the diagram in docs/jobs.md are held to it.
var Lifecycle = []Transition{
	{"", TriggerSubmit, models.JobQueued},

	{models.JobQueued, TriggerClaim, models.JobRunning},
	{models.JobQueued, TriggerPause, models.JobPaused},
	{models.JobQueued, TriggerHold, models.JobPaused},
	{models.JobQueued, TriggerCancel, models.JobCanceled},

	{models.JobRunning, TriggerSucceed, models.JobSucceeded},
	{models.JobRunning, TriggerNextTurn, models.JobQueued},
	{models.JobRunning, TriggerFallBack, models.JobQueued},
	{models.JobRunning, TriggerFail, models.JobFailed},
	{models.JobRunning, TriggerExpire, models.JobTimedOut},
	{models.JobRunning, TriggerHold, models.JobPaused},
	{models.JobRunning, TriggerInterrupt, models.JobInterrupted},
	{models.JobRunning, TriggerPause, models.JobPauseRequested},
	{models.JobRunning, TriggerCancel, models.JobCancelRequested},

	// An answer that was finished before the pause took effect is kept.
	{models.JobPauseRequested, TriggerStop, models.JobPaused},
	{models.JobPauseRequested, TriggerSucceed, models.JobSucceeded},
	{models.JobPauseRequested, TriggerNextTurn, models.JobPaused},
	{models.JobPauseRequested, TriggerInterrupt, models.JobInterrupted},
	{models.JobPauseRequested, TriggerCancel, models.JobCancelRequested},

	{models.JobCancelRequested, TriggerStop, models.JobCanceled},
	{models.JobCancelRequested, TriggerInterrupt, models.JobInterrupted},

	{models.JobPaused, TriggerResume, models.JobQueued},
	{models.JobPaused, TriggerCancel, models.JobCanceled},

	{models.JobFailed, TriggerRetry, models.JobQueued},
	{models.JobTimedOut, TriggerRetry, models.JobQueued},
	{models.JobInterrupted, TriggerRetry, models.JobQueued},
	{models.JobCanceled, TriggerRetry, models.JobQueued},

	{models.JobSucceeded, TriggerFollowUp, models.JobQueued},
	{models.JobFailed, TriggerFollowUp, models.JobQueued},
	{models.JobTimedOut, TriggerFollowUp, models.JobQueued},
	{models.JobInterrupted, TriggerFollowUp, models.JobQueued},
	{models.JobCanceled, TriggerFollowUp, models.JobQueued},
}

// Next returns the status to which a trigger leads, if it applies.
func Next(from models.JobStatus, trigger Trigger) (models.JobStatus, bool) {
	for _, t := range Lifecycle {
		if t.From == from && t.Trigger == trigger {
			return t.To, true
		}
	}
	return "", false
}

func applies(job *models.Job, trigger Trigger) bool {
	_, ok := Next(job.Status, trigger)
	return ok
}
