package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
	"github.com/switchboard/switchboard/impl/sdk"
)

func jobsDiffCommand() *cobra.Command {
	return diffCommand(onJob, "Show what a job has changed", func(c *call, id string) (*api.Diff, error) {
		return body(c.GetJobDiffWithResponse(c.ctx, id))
	})
}

// verbOnOne is onJob or onRun.
type verbOnOne func(verb, short string, run func(c *call, id string) error) *cobra.Command

func diffCommand(on verbOnOne, short string, load func(c *call, id string) (*api.Diff, error)) *cobra.Command {
	var onlyCounts bool
	command := on("diff", short, func(c *call, id string) error {
		diff, err := load(c, id)
		if err != nil {
			return err
		}
		text := patches(diff.Files)
		if onlyCounts {
			text = table("STATUS ADDED REMOVED FILE", diff.Files, func(file api.FileChange) []any {
				return []any{file.Status, file.Additions, file.Deletions, file.Path}
			})
		}
		if err := c.show(diff, text); err != nil {
			return err
		}
		switch {
		case diff.Unknown != "":
			return errors.New(diff.Unknown)
		case diff.More > 0:
			c.notef("%d more files have changed, too many to list.", diff.More)
		case len(diff.Files) == 0:
			c.notef("No file has changed. Those that git ignores are not compared.")
		}
		return nil
	})
	command.Flags().BoolVar(&onlyCounts, "stat", false, "only count each file's lines")
	return command
}

// patches writes changes as a unified diff.
func patches(files []api.FileChange) string {
	var text strings.Builder
	for _, file := range files {
		before, after := diffName("a/"+file.Path), diffName("b/"+file.Path)
		fmt.Fprintf(&text, "diff --git %s %s\n", before, after)
		if file.Status == api.FileChangeStatusAdded {
			before = os.DevNull
		}
		if file.Status == api.FileChangeStatusDeleted {
			after = os.DevNull
		}
		switch {
		case file.Omitted == api.FileChangeOmittedBinary:
			fmt.Fprintf(&text, "(%s: it is binary, or over 1 MiB)\n", file.Status)
		case file.Patch == "":
			fmt.Fprintf(&text, "(%s: %d lines added and %d removed)\n", file.Status, file.Additions, file.Deletions)
		default:
			fmt.Fprintf(&text, "--- %s\n+++ %s\n%s", before, after, file.Patch)
		}
	}
	return text.String()
}

// diffName quotes a name that could pass for more lines of the diff.
func diffName(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}

func mergeJob(c *call, id string) error {
	job, err := body(c.MergeJobWorkWithResponse(c.ctx, id, api.Empty{}))
	if err == nil {
		defer c.noteOutcome("jobs", id, api.AgentOutcome{Worktree: job.Worktree})
	}
	return c.showWork(job, err)
}

// attachToJob replaces this process with the job's CLI.
func attachToJob(c *call, id string) error {
	// A server elsewhere has neither its sessions here, nor any business choosing a program to run here.
	if !sdk.IsLoopback(c.URL) {
		return usage("the session is on the server's machine: run this there, with the server's loopback address")
	}
	open, err := body(c.AttachJobWithResponse(c.ctx, id, api.Empty{}))
	if err != nil {
		return err
	}
	if c.asJSON {
		return c.show(open, "")
	}
	err = cmp.Or(os.Chdir(open.Folder), os.Setenv("PWD", open.Folder))
	for name, value := range open.Env {
		err = cmp.Or(err, os.Setenv(name, value))
	}
	if err != nil {
		return err
	}
	c.notef("Opening the session in %s", open.Folder)
	return syscall.Exec(open.Command[0], open.Command, os.Environ())
}
