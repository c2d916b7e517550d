package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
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
	var result *api.JobResult
	defer time.AfterFunc(queuePatience, func() { c.tellWhyQueued(id) }).Stop()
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

// queuePatience is how long a job may take to start before that is remarked on.
const queuePatience = 2 * time.Second

// tellWhyQueued leaves failures for the watcher to report.
func (c *call) tellWhyQueued(id string) {
	job, err := body(c.GetJobWithResponse(c.ctx, id))
	if err != nil || job.Status != api.JobStatusQueued {
		return
	}
	status, err := c.status()
	if err != nil {
		return
	}
	for _, gate := range status.Scheduler.Gates {
		if slices.Contains(gate.Profiles, job.Profile) {
			c.notef("Waiting until %s. %s", when(time.UnixMilli(gate.RetryAt)), gate.Message)
			return
		}
	}
	if status.Scheduler.Paused {
		c.notef("Waiting: the scheduler is paused.")
	} else {
		c.notef("Waiting for a free slot, or for a job that writes in its folder. " +
			"See `switchboard jobs list --status running`.")
	}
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
	if result.Status != api.JobStatusSucceeded {
		return endedBadly("job", result.ID, result.Status, *cmp.Or(result.Error, new("")))
	}
	if result.Branch != "" {
		c.notef("Any changes are on the branch %s", result.Branch)
	}
	if len(result.Denials) > 0 {
		c.notef("%d of its requests were denied. The profile's allow list approves commands ahead, by rules such as "+
			"Bash(go test:*).", len(result.Denials))
	}
	return nil
}

// progress tells a job's audit as it grows.
type progress struct {
	*call
	after int64
	// said is held back until the next entry: the agent's last message is the result, and is printed as that.
	said string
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
		p.notef("  > %s %s", data.Name, gist(data))
	case "tool.finished":
		if data.Status == string(api.ToolObservationStatusFailed) {
			p.notef("  ! %s failed", data.Name)
		}
	case "job.denial":
		p.notef("  ! %s was denied: %s", data.Name, gist(data))
	case "job.subagent":
		p.notef("  > subagent %s %s", data.Status, oneLine(data.Text, cellWidth))
	case "job.paused":
		p.notef("Paused. %s", cmp.Or(data.Error, "`switchboard jobs resume` goes on with it."))
	case "job.resumed":
		p.notef("Resumed.")
	}
}

// gist is the file or the command of a tool use.
func gist(use api.Detail) string {
	var input struct{ Command, Pattern, Query string }
	_ = json.Unmarshal(use.Input, &input) // a tool's input may have any shape
	return oneLine(cmp.Or(use.File.Path, input.Command, input.Pattern, input.Query), 160)
}
