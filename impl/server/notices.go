package server

import (
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/ops/notify"
	"github.com/switchboard/switchboard/models"
)

// reportTo notifies of a lapsed sign-in, an agent that waits for a person, and background work that ended by itself. A
// notice holds no prompt, command or answer.
func (b *bridge) reportTo(notifier *notify.Notifier) {
	ended := func(tx *models.Tx, what, id, principal string, status models.JobStatus, failure string) error {
		if !status.Ended() || status == models.JobCanceled {
			return nil
		}
		return notifier.Add(tx, notify.Notice{
			Event: api.NotificationEventJobEnded, About: id,
			Title:  fmt.Sprintf("A %s ended: %s", what, status),
			Detail: strings.TrimSpace(fmt.Sprintf("It is %s, of %s. %s", id, principal, failure)),
		})
	}
	b.engine.OnChange(func(tx *models.Tx, change jobs.Change) error {
		job := change.Job
		if !job.Background || job.Origin != models.OriginAPI {
			return nil
		}
		return ended(tx, "background job", job.ID, job.Principal, job.Status, job.Error+denialsOf(job))
	})
	b.workflows.OnChange(func(tx *models.Tx, run *workflows.Run) error {
		if run.Origin != models.OriginAPI {
			return nil
		}
		return ended(tx, "workflow run", run.ID, run.Principal, run.Status, run.Error+denialsOf(run.Jobs...))
	})
	b.engine.Approvals.OnWaiting(func(tx *models.Tx, approval models.Approval) error {
		return notifier.Add(tx, notify.Notice{
			Event: api.NotificationEventApprovalWaiting, About: approval.ID, Title: "An agent is waiting for you",
			Detail: fmt.Sprintf("The job %s, of %s, waits until %s. See the console, or `switchboard approvals list`.",
				approval.JobID, approval.Principal, approval.ExpiresAt.Local().Format("2006-01-02 15:04 MST")),
		})
	})
	b.engine.Gates.OnClose(func(tx *models.Tx, gate models.Gate) error {
		if gate.Reason != models.HoldSignIn {
			return nil
		}
		profiles := strings.Join(b.profiles.Sharing(gate.Account).Names(), ", ")
		return notifier.Add(tx, notify.Notice{
			Event: api.NotificationEventSignInLapsed, About: profiles,
			Title: "The CLI of " + profiles + " is signed out", Detail: gate.Message,
		})
	})
}

// denialsOf says how many of the agents' requests were denied, if any were. What they were for could be private.
func denialsOf(ended ...*models.Job) string {
	denied := 0
	for _, job := range ended {
		denied += len(job.Denials)
	}
	if denied == 0 {
		return ""
	}
	return fmt.Sprintf(" %d of its requests were denied; its result lists them.", denied)
}
