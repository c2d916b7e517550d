package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/switchboard/switchboard/gen/api"
)

// onChange calls look now and after each event that concerns it, until it is done.
func (c *call) onChange(concerns func(api.Event) bool, look func() (done bool, err error)) error {
	status, err := c.status()
	if err != nil {
		return err
	}
	if done, err := look(); done || err != nil {
		return err
	}
	for event, err := range c.Events(c.ctx, status.EventCursor) {
		if err != nil {
			return err
		}
		if concerns(event) {
			if done, err := look(); done || err != nil {
				return err
			}
		}
	}
	return nil
}

func ended(status api.JobStatus) bool {
	switch status {
	case api.JobStatusSucceeded, api.JobStatusFailed, api.JobStatusCanceled, api.JobStatusInterrupted, api.JobStatusTimedOut:
		return true
	default:
		return false
	}
}

// watchJob tells what a job does after an entry of its audit, and then prints its result.
func (c *call) watchJob(id string, after int64) error {
	p := progress{call: c, after: after}
	if notify, stop := c.startPrompter(); notify != nil {
		defer stop()
		p.prompt = func() { notify(id) }
		p.prompt() // a request may have been made before that entry
	}
	var result *api.JobResult
	defer time.AfterFunc(queueNoticeAfter, func() { c.tellWhyQueued(id) }).Stop()
	err := c.onChange(func(event api.Event) bool {
		return event.JobID != nil && strings.EqualFold(*event.JobID, id)
	}, func() (bool, error) {
		// The result is read first, so that the audit holds all that led to it.
		found, err := c.GetJobResultWithResponse(c.ctx, id, nil)
		if err != nil {
			return false, err
		}
		result = found.JSON200
		return result != nil, p.catchUp(id)
	})
	if err != nil {
		return err
	}
	return c.showResult(result)
}

// queueNoticeAfter is how long a job may take to start before that is remarked on.
const queueNoticeAfter = 2 * time.Second

// tellWhyQueued leaves failures for the watcher to report.
func (c *call) tellWhyQueued(id string) {
	job, err := body(c.GetJobWithResponse(c.ctx, id))
	if err != nil || job.Status != api.JobStatusQueued {
		return
	}
	c.notef("Queued. %s", whyWaiting(job.Waiting))
}

// whyWaiting is empty for a job that is not waiting.
func whyWaiting(waiting api.Waiting) string {
	if waiting.Until.IsZero() {
		return waiting.Message
	}
	return fmt.Sprintf("%s It is next tried at %s.", waiting.Message, when(waiting.Until))
}

// endedBadly words the end of a job or a run, whose reason may be empty.
func endedBadly(what, id string, status api.JobStatus, reason string) error {
	return errors.New(strings.TrimSpace(fmt.Sprintf("%s %s: %s. %s", what, id, status, reason)))
}

// showResult fails unless the job succeeded.
func (c *call) showResult(result *api.JobResult) error {
	if err := c.show(result, *cmp.Or(result.Result, new(""))); err != nil {
		return err
	}
	c.noteOutcome("jobs", result.ID, api.AgentOutcome{Branch: result.Branch, Worktree: result.Worktree, Denials: result.Denials})
	if result.Status != api.JobStatusSucceeded {
		return endedBadly("job", result.ID, result.Status, *cmp.Or(result.Error, new("")))
	}
	return nil
}

// noteOutcome says where an agent's work is, and what it was not allowed to do. The noun is "jobs" or "workflows".
func (c *call) noteOutcome(noun, id string, outcome api.AgentOutcome) {
	if outcome.Branch != "" {
		c.notef("Any changes are on the branch %s", outcome.Branch)
		c.notef("See them with `switchboard %s diff %s`, then `%[1]s merge` or `%[1]s discard`.", noun, shortID(id))
	}
	if tree := outcome.Worktree; len(tree.Uncommitted) > 0 {
		c.notef("The branch could not take these, so they are kept in %s: %s", tree.Path,
			strings.Join(tree.Uncommitted, ", "))
	} else if tree.Path != "" {
		c.notef("Any uncommitted work is in %s", tree.Path)
	}
	if len(outcome.Denials) > 0 {
		c.notef("%d of its requests were denied. The profile's allow list and --allow approve commands ahead, by rules "+
			"such as Bash(go test:*).\n%s", len(outcome.Denials), listDenials(outcome.Denials))
	}
}

func listDenials(denials []api.Denial) string {
	lines := make([]string, len(denials))
	for i, denial := range denials {
		lines[i] = fmt.Sprintf("  %s %s", denial.Tool, oneLine(denial.Summary, 160))
	}
	return strings.Join(lines, "\n")
}

// progress tells a job's audit as it grows.
type progress struct {
	*call
	after int64
	// said is held back until the next entry: the agent's last message is the result, and is printed as that.
	said string
	// prompt, if set, has the job's requests put to the person at the terminal.
	prompt func()
}

func (p *progress) catchUp(id string) error {
	for {
		page, err := body(p.GetJobAuditWithResponse(p.ctx, id, &api.GetJobAuditParams{
			After: &p.after, IncludePayloads: new(true),
		}))
		if err != nil {
			return err
		}
		for _, entry := range page.Entries {
			if p.said != "" && entry.Type != "job.succeeded" {
				p.notef("%s", p.said)
			}
			p.said, p.after = "", entry.ID
			p.tell(entry)
		}
		if page.NextCursor == nil {
			return nil
		}
	}
}

func (p *progress) tell(entry api.AuditEntry) {
	switch data := entry.Data; entry.Type {
	case "job.progress":
		p.said = data.Text
	case "tool.requested":
		p.notef("  > %s %s", data.Name, subjectOf(data))
	case "tool.finished":
		if data.Status == string(api.ToolObservationStatusFailed) {
			p.notef("  ! %s failed", data.Name)
		}
	case "job.denial":
		p.notef("  ! %s was denied: %s", data.Name, subjectOf(data))
	case "job.approval":
		p.tellApproval(data)
	case "job.subagent":
		p.notef("  > subagent %s %s", data.Status, oneLine(data.Text, cellWidth))
	case "job.paused":
		p.notef("Paused. %s", whyPaused(data))
	case "job.moved":
		p.notef("Moved from %s to %s.", data.FromProfile, data.Profile)
	case "job.resumed":
		p.notef("Resumed.")
	}
}

func whyPaused(data api.Detail) string {
	switch {
	case data.Error != "":
		return data.Error
	case data.Reason == "hold": // only a stop or a crash of the server holds a job with no error
		return "The server stopped. The job goes on by itself once it is back."
	default:
		return "`switchboard jobs resume` goes on with it."
	}
}

func (p *progress) tellApproval(data api.Detail) {
	switch {
	case data.Status != string(api.ApprovalStatusWaiting):
		p.notef("  ? %s: %s", data.Status+" by "+cmp.Or(data.By, "the server"), oneLine(data.Text, 160))
	case p.prompt == nil:
		p.notef("  ? %s waits for a person: %s. See `switchboard approvals list`.", data.ApprovalID, oneLine(data.Text, 160))
	}
	if p.prompt != nil {
		p.prompt()
	}
}

// subjectOf is the file or the command of a tool use.
func subjectOf(use api.Detail) string {
	var input struct {
		Command, Pattern, Query, Path, URL string
		FilePath                           string `json:"file_path"`
	}
	_ = json.Unmarshal(use.Input, &input) // a tool's input may have any shape
	return oneLine(cmp.Or(use.File.Path, input.Command, input.FilePath, input.Pattern, input.Query, input.Path,
		input.URL), 160)
}
