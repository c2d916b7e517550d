package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

func workflowsCommand() *cobra.Command {
	return noun("workflows", "Keep templates of chained jobs, and run them", `  switchboard workflows import fix.yaml
  switchboard workflows run fix task="Accept ISO weeks"`,
		append(templateCommands(),
			workflowsRunCommand(),
			workflowsListCommand(),
			onRun("show", "Show a run and its steps", showRun),
			onRun("watch",
				"Tell a run's steps until it ends, and print its result. Ctrl-C leaves it running",
				(*call).watchRun),
			diffCommand(onRun, "Show what a run has changed in its worktree", func(c *call, id string) (*api.Diff, error) {
				return body(c.GetWorkflowRunDiffWithResponse(c.ctx, id))
			}),
			onRun("merge", "Merge an ended run's branch into the one that its folder has checked out", func(c *call, id string) error {
				return c.showRunWork(body(c.MergeWorkflowRunWorkWithResponse(c.ctx, id, api.Empty{})))
			}),
			onRun("discard", "Delete an ended run's worktree and branch", func(c *call, id string) error {
				return c.showRunWork(body(c.DiscardWorkflowRunWorkWithResponse(c.ctx, id, api.Empty{})))
			}),
			onRun("keep", "Leave an ended run's worktree and branch to you", func(c *call, id string) error {
				return c.showRunWork(body(c.KeepWorkflowRunWorkWithResponse(c.ctx, id, api.Empty{})))
			}),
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
	return onOne("workflows "+verb+" ID", short, recentRuns, func(c *call, typed string) error {
		id, err := c.runID(typed)
		if err != nil {
			return err
		}
		return run(c, id)
	})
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
			request := api.WorkflowRunRequest{TemplateID: args[0]}
			if request.Inputs, err = readInputs(args[1:]); err != nil {
				return err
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

func readInputs(words []string) (map[string]string, error) {
	inputs := map[string]string{}
	for _, input := range words {
		name, value, found := strings.Cut(input, "=")
		if _, repeated := inputs[name]; !found || repeated {
			return nil, usage("%q: give each input once, as NAME=VALUE, with quotes around a value that has spaces", input)
		}
		inputs[name] = value
	}
	return inputs, nil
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
	steps := table("STEP STATUS AFTER JOB KIND", run.Steps, func(step api.WorkflowStep) []any {
		return []any{step.ID, cmp.Or(stepStatus(step), "not started"), join(step.Needs), step.JobID, step.Execution}
	})
	return c.show(run,
		facts("ID", run.ID, "Status", string(run.Status), "Error", c.faultOf(run), "Template", run.Template.ID,
			"Schedule", run.ScheduleID, "Branch", run.Outcome.Branch, "Work", string(run.Work),
			"Started", when(run.CreatedAt))+"\n"+steps)
}

func (c *call) showRunWork(run *api.WorkflowRun, err error) error {
	if err != nil {
		return err
	}
	defer c.noteOutcome("workflows", run.ID, api.AgentOutcome{Worktree: run.Outcome.Worktree})
	return c.show(run, string(run.Work))
}

func (c *call) showRunStatus(run *api.WorkflowRun, err error) error {
	if err != nil {
		return err
	}
	return c.show(run, string(run.Status))
}
