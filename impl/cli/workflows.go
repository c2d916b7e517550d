package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func workflowsCommand() *cobra.Command {
	return noun("workflows", "Keep templates of chained agent jobs, and run them", `  switchboard workflows import fix.yaml
  switchboard workflows run fix task="Accept ISO weeks"`,
		append(templateCommands(),
			workflowsRunCommand(),
			workflowsListCommand(),
			onRun("show", "Show a run and its steps", showRun),
			onRun("watch",
				"Tell a run's steps until it ends, and print the last one's result. Ctrl-C leaves it running",
				(*call).watchRun),
			onRun("pause", "Pause a run's jobs, and start no more", func(c *call, id string) error {
				return c.showRunStatus(body(c.PauseWorkflowRunWithResponse(c.ctx, id, api.Empty{})))
			}),
			onRun("resume", "Go on with a paused run", func(c *call, id string) error {
				return c.showRunStatus(body(c.ResumeWorkflowRunWithResponse(c.ctx, id, api.Empty{})))
			}),
			onRun("cancel", "Stop a run for good", func(c *call, id string) error {
				return c.showRunStatus(body(c.CancelWorkflowRunWithResponse(c.ctx, id, api.Empty{})))
			}),
		)...)
}

func onRun(verb, short string, run func(c *call, id string) error) *cobra.Command {
	return onOne("workflows "+verb+" ID", short, recentRuns, run)
}

func recentRuns(c *call) ([]string, error) {
	page, err := body(c.ListWorkflowRunsWithResponse(c.ctx, &api.ListWorkflowRunsParams{Limit: new(20)}))
	if err != nil {
		return nil, err
	}
	return entries(page.Runs, func(run api.WorkflowRun) (string, string) {
		return run.ID, string(run.Status) + ": " + run.Template.ID
	}), nil
}

func workflowsRunCommand() *cobra.Command {
	var folder string
	var detach bool
	command := &cobra.Command{
		Use:               "run TEMPLATE [NAME=VALUE...]",
		Short:             "Run a template in this folder. Ctrl-C cancels the run",
		Example:           `  switchboard workflows run fix task="Accept ISO weeks"`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: firstFromServer(templateNames),
		RunE: remote(func(c *call, args []string) (err error) {
			request := api.WorkflowRunRequest{TemplateID: args[0], Inputs: map[string]string{}}
			for _, input := range args[1:] {
				name, value, found := strings.Cut(input, "=")
				if _, repeated := request.Inputs[name]; !found || repeated {
					return usage("%q: give each input once, as NAME=VALUE, with quotes around a value that has spaces",
						input)
				}
				request.Inputs[name] = value
			}
			if request.Folder, err = absolute(folder); err != nil {
				return err
			}
			started, err := c.StartWorkflowRunWithResponse(context.WithoutCancel(c.ctx), nil, request)
			if err != nil {
				return err
			}
			if detach {
				return c.show(started.JSON202, started.JSON202.ID)
			}
			return c.watchOwnRun(started.JSON202.ID)
		}),
	}
	folderFlag(command, &folder)
	command.Flags().BoolVarP(&detach, "detach", "d", false, "print the run's id and leave it running")
	return command
}

func (c *call) watchOwnRun(id string) error {
	c.notef("Run %s", id)
	return c.orCancel("run "+id, c.watchRun(id), func(ctx context.Context) (api.JobStatus, error) {
		if _, err := c.CancelWorkflowRunWithResponse(ctx, id, api.Empty{}); err != nil {
			return "", err
		}
		run, err := body(c.GetWorkflowRunWithResponse(ctx, id, &api.GetWorkflowRunParams{
			Wait: new(int(cancelTimeout.Seconds())),
		}))
		if err != nil {
			return "", err
		}
		return run.Status, nil
	})
}

func (c *call) watchRun(id string) error {
	var run *api.WorkflowRun
	told := map[string]api.JobStatus{}
	concerns := func(event api.Event) bool {
		return event.Data.RunID == run.ID || event.JobID != nil && slices.Contains(run.JobIds, *event.JobID)
	}
	err := c.onChange(concerns, func() (_ bool, err error) {
		if run, err = body(c.GetWorkflowRunWithResponse(c.ctx, id, nil)); err != nil {
			return false, err
		}
		for _, step := range run.Steps {
			if step.Status != told[step.ID] {
				c.notef("  %s: %s", step.ID, step.Status)
				told[step.ID] = step.Status
			}
		}
		return ended(run.Status), nil
	})
	if err != nil {
		return err
	}
	for _, step := range run.Steps {
		if step.Outcome.Branch != "" || len(step.Outcome.Denials) > 0 {
			c.notef("Step %s:", step.ID)
			c.noteOutcome(step.JobID, step.Outcome)
		}
	}
	if run.Status != api.JobStatusSucceeded {
		return cmp.Or(c.show(run, ""), endedBadly("run", run.ID, run.Status, c.faultOf(run)))
	}
	last, err := c.AwaitJob(c.ctx, run.Steps[len(run.Steps)-1].JobID)
	if err != nil {
		return err
	}
	return c.show(run, *cmp.Or(last.Result, new("")))
}

// faultOf is a run's own error or else that of its first step to have ended with one.
func (c *call) faultOf(run *api.WorkflowRun) string {
	if run.Error != "" {
		return run.Error
	}
	for _, step := range run.Steps {
		if !ended(step.Status) || step.Status == api.JobStatusSucceeded {
			continue
		}
		if job, err := body(c.GetJobWithResponse(c.ctx, step.JobID)); err == nil && job.Error != "" {
			return fmt.Sprintf("Step %s: %s To go on, run `switchboard jobs retry %s`.", step.ID, job.Error, job.ID)
		}
	}
	return ""
}

func workflowsListCommand() *cobra.Command {
	var page paging
	return page.addTo(&cobra.Command{
		Use: "list", Short: "List runs, newest first", Example: "  switchboard workflows list -n 5", Args: cobra.NoArgs,
		RunE: remote(func(c *call, _ []string) error {
			list, err := body(c.ListWorkflowRunsWithResponse(c.ctx, &api.ListWorkflowRunsParams{
				Limit: &page.limit, After: optional(page.cursor),
			}))
			if err != nil {
				return err
			}
			defer c.noteMore(*cmp.Or(list.NextCursor, new("")))
			return c.show(list, table("ID STATUS TEMPLATE CALLER STARTED", list.Runs, func(run api.WorkflowRun) []any {
				return []any{run.ID, run.Status, run.Template.ID, run.Principal, when(run.CreatedAt)}
			}))
		}),
	})
}

func showRun(c *call, id string) error {
	run, err := body(c.GetWorkflowRunWithResponse(c.ctx, id, nil))
	if err != nil {
		return err
	}
	steps := table("STEP STATUS AFTER JOB", run.Steps, func(step api.WorkflowStep) []any {
		return []any{step.ID, cmp.Or(string(step.Status), "not started"), join(step.Needs), step.JobID}
	})
	return c.show(run,
		facts("ID", run.ID, "Status", string(run.Status), "Error", c.faultOf(run), "Template", run.Template.ID,
			"Started", when(run.CreatedAt))+"\n"+steps)
}

func (c *call) showRunStatus(run *api.WorkflowRun, err error) error {
	if err != nil {
		return err
	}
	return c.show(run, string(run.Status))
}
