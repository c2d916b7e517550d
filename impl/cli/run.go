package cli

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/switchboard/switchboard/gen/api"
)

// cancelTimeout is how long Ctrl-C waits to see that the work has stopped.
const cancelTimeout = 30 * time.Second

func runCommand() *cobra.Command {
	var folder string
	var detach bool
	var files []string
	var approvals choice[api.ApprovalMode]
	var request api.JobRequest
	command := &cobra.Command{
		Use:   "run [TASK...]",
		Short: "Run an agent in this folder",
		Long: `Run the CLI with its tools as a durable job. Progress goes to standard error and the result to standard output.
Ctrl-C cancels the job. What is piped in goes below the task.
In a terminal, you are asked about whatever the agent needs permission for.`,
		Example: `  switchboard run "Add a test for the date parser"
  switchboard run --worktree --detach "Upgrade the dependencies"
  switchboard run --file crash.png --allow "Bash(go test:*)" "Fix this"`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: remote(func(c *call, words []string) error {
			task, err := readPrompt(c.command, words)
			if err != nil {
				return err
			}
			request.Prompt = task
			if request.Folder, err = absolute(folder); err != nil {
				return err
			}
			if err := giveFiles(c.command, files, &request); err != nil {
				return err
			}
			if request.Approvals = approvals.one(); request.Approvals == "" && !detach && c.hasTerminal() {
				request.Approvals = api.ApprovalModeAsk
			}
			// Hanging up now would leave a job whose id we never learnt, and so could not cancel.
			started, err := c.CreateJobWithResponse(context.WithoutCancel(c.ctx), nil, request)
			if err != nil {
				return err
			}
			job := started.JSON202
			if detach {
				return c.show(job, job.ID)
			}
			c.notef("Job %s, in %s", job.ID, job.Folder)
			return c.watchOwnJob(job.ID, 0)
		}),
	}
	profileFlag(command, &request.Profile)
	folderFlag(command, &folder)
	command.Flags().BoolVarP(&detach, "detach", "d", false, "print the job's id and leave it running")
	command.Flags().BoolVar(&request.Worktree, "worktree", false,
		"work in a git worktree, and commit the changes to a branch of their own")
	command.Flags().BoolVar(&request.ReadOnly, "read-only", false, "let the agent change nothing")
	command.Flags().BoolVar(&request.Fallback, "fallback", false, "go on with the profile's fallbacks if its quota runs out")
	choiceFlag(command, &approvals, "approvals", "ApprovalMode",
		"ask or deny: what becomes of a permission request (default: ask while you watch in a terminal)")
	command.Flags().StringArrayVar(&request.Allow, "allow", nil, `approve ahead what a rule such as "Bash(go test:*)" covers`)
	command.Flags().StringArrayVarP(&files, "file", "f", nil, "a picture for the model to see, or a file for it to read")
	return command
}

func giveFiles(command *cobra.Command, paths []string, task *api.JobRequest) error {
	for _, path := range paths {
		if path == "-" {
			return usage("--file needs a file's name. What is piped in goes below the task")
		}
		content, err := readFile(command, path)
		if err != nil {
			return err
		}
		encoded := base64.StdEncoding.EncodeToString(content)
		switch mediaType := http.DetectContentType(content); mediaType {
		case "image/png", "image/jpeg", "image/gif", "image/webp":
			task.Images = append(task.Images, "data:"+mediaType+";base64,"+encoded)
		default:
			task.Files = append(task.Files, api.GivenFile{Name: filepath.Base(path), Data: encoded})
		}
	}
	return nil
}

func folderFlag(command *cobra.Command, into *string) {
	command.Flags().StringVar(into, "folder", ".",
		`where to work; "" leaves it to the profile, as a server on another machine needs`)
	cobra.CheckErr(command.MarkFlagDirname("folder"))
}

func absolute(folder string) (string, error) {
	if folder == "" {
		return "", nil
	}
	return filepath.Abs(folder)
}

// watchOwnJob is watchJob for work that this command started, which Ctrl-C therefore cancels.
func (c *call) watchOwnJob(id string, after int64) error {
	return c.orCancel("job "+id, c.watchJob(id, after), func(ctx context.Context) (api.JobStatus, error) {
		if _, err := c.CancelJobWithResponse(ctx, id, api.Empty{}); err != nil {
			return "", err
		}
		result, err := c.AwaitJob(ctx, id)
		if err != nil {
			return "", err
		}
		return result.Status, nil
	})
}

// orCancel returns the outcome of watching some work or, if Ctrl-C ended the watching, cancels the work.
func (c *call) orCancel(what string, watched error, cancel func(context.Context) (api.JobStatus, error)) error {
	if watched == nil || c.ctx.Err() == nil {
		return watched
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(c.ctx), cancelTimeout)
	defer stop()
	status, err := cancel(ctx)
	if err != nil {
		return fmt.Errorf("%s may still be running: %w", what, err)
	}
	c.notef("The %s is now %s.", what, status)
	return c.ctx.Err()
}
