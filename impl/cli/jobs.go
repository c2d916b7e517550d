package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func jobsCommand() *cobra.Command {
	return noun("jobs", "List, watch and control jobs", `  switchboard jobs list --status running,queued
  switchboard jobs watch ID`,
		jobsListCommand(),
		onJob("show", "Show a job and its conversation", showJob),
		onJob("watch", "Tell what a job does until it ends, and print its result. Ctrl-C leaves it running",
			func(c *call, id string) error {
				return c.watchJob(id, 0)
			}),
		onJob("result", "Wait for a job to end, and print its result", func(c *call, id string) error {
			result, err := c.AwaitJob(c.ctx, id)
			if err != nil {
				return err
			}
			return c.showResult(result)
		}),
		onJob("audit", "Print a job's whole record. With --json it has each tool's input and output", showAudit),
		jobsFollowUpCommand(),
		onJob("attach", "Take over the session of a paused or ended job, in this terminal", attachToJob),
		onJob("pause", "Stop a job, and keep its session", func(c *call, id string) error {
			return c.showJobStatus(body(c.PauseJobWithResponse(c.ctx, id, api.Empty{})))
		}),
		onJob("resume", "Go on with a paused job", func(c *call, id string) error {
			return c.showJobStatus(body(c.ResumeJobWithResponse(c.ctx, id, api.Empty{})))
		}),
		onJob("cancel", "Stop a job for good", func(c *call, id string) error {
			return c.showJobStatus(body(c.CancelJobWithResponse(c.ctx, id, api.Empty{})))
		}),
		jobsRetryCommand(),
		jobsMoveCommand(),
		jobsDiffCommand(),
		onJob("merge", "Merge a job's branch into the one that its folder has checked out", mergeJob),
		onJob("keep", "Leave a job's worktree and branch to you, so that the job can be deleted",
			func(c *call, id string) error {
				return c.showWork(body(c.KeepJobWorkWithResponse(c.ctx, id, api.Empty{})))
			}),
		onJob("discard", "Delete a job's worktree and branch, or its scratch folder", func(c *call, id string) error {
			return c.showWork(body(c.DiscardJobWorkWithResponse(c.ctx, id, api.Empty{})))
		}),
		onJob("delete", "Delete a job that has ended, with its whole record", deleteJob),
	)
}

func deleteJob(c *call, id string) error {
	job, err := body(c.GetJobWithResponse(c.ctx, id))
	if err != nil {
		return err
	}
	if _, err := c.DeleteJobWithResponse(c.ctx, id); err != nil {
		return err
	}
	undecided := job.Work == "" && job.Status == api.JobStatusSucceeded && job.Worktree.Path == ""
	if job.Branch != "" && (undecided || job.Work == api.WorkChoiceKept) {
		c.notef("Its branch, %s, is left as it is.", job.Branch)
	}
	if job.Scratch && job.Work != api.WorkChoiceDiscarded {
		c.notef("Any files that it made are left in %s.", job.Folder)
	}
	return c.showDeleted(id, nil)
}

func onJob(verb, short string, run func(c *call, id string) error) *cobra.Command {
	return onOne("jobs "+verb+" ID", short, recentJobs, func(c *call, typed string) error {
		id, err := c.jobID(typed)
		if err != nil {
			return err
		}
		return run(c, id)
	})
}

func recentJobs(c *call) ([]string, error) {
	page, err := body(c.ListJobsWithResponse(c.ctx, &api.ListJobsParams{Order: new(api.OrderDesc), Limit: new(20)}))
	if err != nil {
		return nil, err
	}
	return entries(page.Jobs, func(job api.Job) (string, string) {
		return job.ID, string(job.Status) + ": " + job.Prompt
	}), nil
}

func jobsListCommand() *cobra.Command {
	var page paging
	var profile, principal string
	statuses := choice[api.JobStatus]{many: true}
	command := page.addTo(&cobra.Command{
		Use:   "list",
		Short: "List jobs, newest first",
		Example: `  switchboard jobs list --status failed,timed_out
  switchboard jobs list --json | jq -r '.jobs[].id'`,
		Args: cobra.NoArgs,
		RunE: remote(func(c *call, _ []string) error {
			filter := api.ListJobsParams{
				Order: new(api.OrderDesc), Limit: &page.limit, After: optional(page.cursor), Profile: optional(profile),
				Principal: optional(principal),
			}
			if statuses.words != nil {
				filter.Status = &statuses.words
			}
			list, err := body(c.ListJobsWithResponse(c.ctx, &filter))
			if err != nil {
				return err
			}
			defer c.noteMore(*cmp.Or(list.NextCursor, new("")))
			return c.show(list, table("ID STATUS KIND PROFILE MADE PROMPT", list.Jobs, func(job api.Job) []any {
				return []any{
					job.ID, statusCell(job), job.Execution, job.Profile, when(job.CreatedAt), oneLine(job.Prompt, 40),
				}
			}))
		}),
	})
	choiceFlag(command, &statuses, "status", "JobStatus", "only these statuses, with commas between them")
	command.Flags().StringVarP(&profile, "profile", "p", "", "only this profile's")
	completeFlag(command, "profile", fromServer(profileNames))
	command.Flags().StringVar(&principal, "caller", "", "only those of the token with this name")
	return command
}

// statusCell adds to a job's status what it waits for, or that some of its requests were denied.
func statusCell(job api.Job) string {
	switch {
	case job.Waiting.Reason != "":
		return fmt.Sprintf("%s (%s)", job.Status, job.Waiting.Reason)
	case len(job.Denials) > 0:
		return fmt.Sprintf("%s (%d denied)", job.Status, len(job.Denials))
	}
	return string(job.Status)
}

func (c *call) showWork(job *api.Job, err error) error {
	if err != nil {
		return err
	}
	return c.show(job, string(job.Work))
}

func showJob(c *call, id string) error {
	job, err := body(c.GetJobWithResponse(c.ctx, id))
	if err != nil {
		return err
	}
	var text strings.Builder
	tokens := fmt.Sprintf("%d in (%d cached), %d out", job.Usage.PromptTokens, job.CachedTokens, job.Usage.CompletionTokens)
	text.WriteString(facts(
		"ID", job.ID, "Status", string(job.Status), "Waiting", whyWaiting(job.Waiting), "Error", job.Error,
		"Kind", string(job.Execution), "Profile", job.Profile, "In place of", job.AskedProfile,
		"Caller", job.Principal, "Made", when(job.CreatedAt),
		"Folder", job.Folder, "Branch", job.Branch, "Worktree", job.Worktree.Path,
		"Uncommitted", strings.Join(job.Worktree.Uncommitted, ", "),
		"Session", job.SessionID+job.AgentSession, "Run", job.WorkflowRunID, "Tokens", tokens,
	))
	if len(job.Denials) > 0 {
		text.WriteString("\nDenied:\n" + listDenials(job.Denials) + "\n")
	}
	for _, message := range job.Messages {
		text.WriteString(quoted(string(message.Role)+":", message.Text))
	}
	for _, message := range job.PendingMessages {
		text.WriteString(quoted("waiting for its turn:", message.Text))
	}
	return c.show(job, text.String())
}

func showAudit(c *call, id string) error {
	var all []api.AuditEntry
	for query := (api.GetJobAuditParams{IncludePayloads: new(true)}); ; {
		page, err := body(c.GetJobAuditWithResponse(c.ctx, id, &query))
		if err != nil {
			return err
		}
		all, query.After, query.Through = append(all, page.Entries...), page.NextCursor, &page.Through
		if page.NextCursor == nil {
			page.Entries = all
			return c.show(page, table("TIME TYPE DETAIL", all, func(entry api.AuditEntry) []any {
				data := entry.Data
				return []any{
					entry.CreatedAt.Local().Format("2006-01-02 15:04:05"), entry.Type,
					data.Name + " " + cmp.Or(subjectOf(data), data.Text, data.Error, data.ErrorCode, data.Profile),
				}
			}))
		}
	}
}

func (c *call) showJobStatus(job *api.Job, err error) error {
	if err != nil {
		return err
	}
	if ended(job.Status) && job.Status != api.JobStatusCanceled {
		c.notef("The job had already ended.")
	}
	return c.show(job, string(job.Status))
}

func jobsRetryCommand() *cobra.Command {
	var request api.RetryRequest
	command := onJob("retry", "Try a job that ended badly again", func(c *call, id string) error {
		retried, err := c.RetryJobWithResponse(c.ctx, id, request)
		if err != nil {
			return err
		}
		return c.showJobStatus(retried.JSON202, nil)
	})
	command.Flags().BoolVar(&request.Continue, "continue", false, "go on in its old session")
	return command
}

func jobsMoveCommand() *cobra.Command {
	var request api.MoveRequest
	command := onJob("move", "Let a job that is not running go on with another profile", func(c *call, id string) error {
		job, err := body(c.MoveJobWithResponse(c.ctx, id, request))
		if err != nil {
			return err
		}
		return c.show(job, fmt.Sprintf("%s, now on %s", job.Status, job.Profile))
	})
	command.Example += " --to codex"
	command.Flags().StringVar(&request.Profile, "to", "", "the profile")
	cobra.CheckErr(command.MarkFlagRequired("to"))
	completeFlag(command, "to", fromServer(profileNames))
	return command
}

func jobsFollowUpCommand() *cobra.Command {
	var detach, now bool
	command := &cobra.Command{
		Use:   "follow-up ID [TEXT...]",
		Short: "Tell an agent more, in the same session, and watch it",
		Example: `  switchboard jobs follow-up ID "Now add a test for it"
  switchboard jobs follow-up ID --now "Leave the old parser alone"`,
		Args:              cobra.MatchAll(cobra.MinimumNArgs(1), firstGiven),
		ValidArgsFunction: firstFromServer(recentJobs),
		RunE: remote(func(c *call, args []string) error {
			text, err := readPrompt(c.command, args[1:])
			if err != nil {
				return err
			}
			id, err := c.jobID(args[0])
			if err != nil {
				return err
			}
			before, err := body(c.GetJobAuditWithResponse(c.ctx, id, &api.GetJobAuditParams{Limit: new(1)}))
			if err != nil {
				return err
			}
			sent, err := c.SendJobMessageWithResponse(context.WithoutCancel(c.ctx), id, nil,
				api.FollowUpRequest{Text: text, Now: now})
			if err != nil {
				return err
			}
			if detach {
				return c.showJobStatus(sent.JSON202, nil)
			}
			return c.watchOwnJob(sent.JSON202.ID, before.Through)
		}),
	}
	command.Flags().BoolVarP(&detach, "detach", "d", false, "leave it running")
	command.Flags().BoolVar(&now, "now", false, "stop what the agent is doing to tell it this, and let it go on")
	return command
}
