package server

import (
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/bridge/jobs"
	"github.com/switchboard/switchboard/impl/bridge/usage"
	"github.com/switchboard/switchboard/impl/bridge/workflows"
	"github.com/switchboard/switchboard/impl/ops/notify"
	"github.com/switchboard/switchboard/models"
)

// reportTo notifies of a lapsed sign-in, a spent budget, whatever waits for a person, a schedule that did not run, and
// background work that ended by itself. A notice holds no prompt, command, output or answer.
func (b *bridge) reportTo(notifier *notify.Notifier) {
	b.engine.OnChange(func(tx *models.Tx, change jobs.Change) error {
		job := change.Job
		if !job.Background || job.Origin != models.OriginAPI || !endedByItself(job.Status) {
			return nil
		}
		failure := job.Error
		if job.ErrorCode == "worktree_failed" { // it may quote the set-up's output
			failure = "Its worktree could not be set up or committed."
		}
		return notifier.Add(tx, notify.Notice{
			Event: api.NotificationEventJobEnded, About: job.ID, Page: "jobs/" + job.ID,
			Title:  fmt.Sprintf("A background job ended: %s", job.Status),
			Detail: strings.TrimSpace(fmt.Sprintf("It is %s, of %s. %s", job.ID, job.Principal, failure+denialsOf(job))),
		})
	})
	b.workflows.OnChange(func(tx *models.Tx, run *workflows.Run) error {
		if run.Origin != models.OriginAPI || !endedByItself(run.Status) {
			return nil
		}
		return notifier.Add(tx, notify.Notice{
			Event: api.NotificationEventJobEnded, About: run.ID, Page: "workflows/runs/" + run.ID,
			Title: fmt.Sprintf("A workflow run ended: %s", run.Status), Detail: describeRun(run),
		})
	})
	b.engine.Approvals.OnWaiting(func(tx *models.Tx, approval models.Approval) error {
		title := "An agent is waiting for you"
		if approval.Kind == models.ApprovalStep {
			title = "A workflow is waiting for you"
		}
		return notifier.Add(tx, notify.Notice{
			Event: api.NotificationEventApprovalWaiting, About: approval.ID, Title: title, Page: "approvals",
			Detail: fmt.Sprintf("The job %s, of %s, waits until %s. See the console, or `switchboard approvals list`.",
				approval.JobID, approval.Principal, approval.ExpiresAt.Local().Format("2006-01-02 15:04 MST")),
		})
	})
	b.schedules.OnMissed(func(tx *models.Tx, schedule models.Schedule) error {
		return notifier.Add(tx, notify.Notice{
			Event: api.NotificationEventScheduleMissed, About: schedule.ID, ThrottleKey: schedule.ID, Page: "schedules",
			Title: "The schedule " + schedule.ID + " did not run", Detail: schedule.Missed,
		})
	})
	b.engine.Budgets.OnSpent(func(tx *models.Tx, standing usage.Standing) error {
		return notifier.Add(tx, notify.Notice{
			Event: api.NotificationEventBudgetSpent, About: standing.Principal, Page: "tokens",
			Title: "The budget of " + standing.Principal + " is spent", Detail: standing.Exhausted(1),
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

func endedByItself(status models.JobStatus) bool {
	return status.Ended() && status != models.JobCanceled
}

// describeRun gives each step's outcome, and says where the work is.
func describeRun(run *workflows.Run) string {
	lines := []string{strings.TrimSpace(fmt.Sprintf("It is %s, of %s, from the template %s. %s", run.ID, run.Principal,
		run.Template.ID, run.Error+denialsOf(run.Jobs...)))}
	for _, step := range run.Template.Steps {
		outcome := "not started"
		if job := run.Job(step.ID); job != nil {
			outcome = string(job.Status)
			if job.ErrorCode != "" {
				outcome += " (" + job.ErrorCode + ")"
			}
		}
		lines = append(lines, "- "+step.ID+": "+outcome)
	}
	if work := run.WorkJob(); work != nil && work.Work == "" {
		lines = append(lines, "Its work is on the branch "+work.Branch+", or in that branch's worktree, and is not merged.")
	}
	if work := run.WorkJob(); work != nil && len(work.Uncommitted) > 0 && work.Worktree != "" {
		lines = append(lines, "Files that a branch cannot take remain in "+work.Worktree+", until you keep or discard them.")
	}
	return strings.Join(lines, "\n")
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
