package jobs

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/profile"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/models"
)

// A hand-over tells of at most the newest handOverEntries of the audit, with up to handOverText characters of each.
const (
	handOverEntries = 200
	handOverText    = 1000
)

// homeOf names the place where a profile keeps its sessions, their home. It includes the kind of worker, since that can
// change while the profile keeps its name.
func homeOf(p *profile.Profile) string { return p.Name + " " + p.Config.Worker }

// sessionOn returns the job's session if the profile can resume it, and else nothing.
func sessionOn(job *models.Job, p *profile.Profile) string {
	if job.SessionHome != "" && job.SessionHome != homeOf(p) {
		return ""
	}
	return job.SessionID
}

// reportAgent reports an activity of the agent itself. The first one makes this profile the home of the job's session,
// and the job forgets any session that it had on another.
func (a *attempt) reportAgent(activity worker.Activity) {
	if _, isQuota := activity.(worker.Quota); !isQuota && !a.homeStored && a.job.SessionHome != homeOf(a.profile) {
		a.homeStored = true
		err := a.write(func(tx *models.Tx, job *models.Job) error {
			job.SessionID, job.SessionHome = sessionOn(job, a.profile), homeOf(a.profile)
			return save(tx, job)
		})
		if err != nil {
			a.stop(fmt.Errorf("store an agent's activity: %w", err))
		}
	}
	a.report(activity)
}

// handOver tells an agent what was done in a session that it cannot open.
func (a *attempt) handOver(ctx context.Context) (string, error) {
	rows, more, err := a.engine.journal.Timeline(ctx, a.job.ID, 0, handOverEntries)
	if err != nil {
		return "", err
	}
	var note strings.Builder
	note.WriteString("You are taking over from another agent, which worked in this same folder. Its changes to files are " +
		"still there. Look at them before you go on, and do not redo what is done. This is the record of its work:\n\n<record>\n")
	if more {
		note.WriteString("(The oldest entries are left out.)\n")
	}
	for _, row := range rows {
		var detail journal.Detail
		if err := json.Unmarshal(row.Entry.Data, &detail); err != nil {
			return "", err
		}
		switch kind := journal.Type(row.Entry.Type); {
		case row.Tool != nil:
			fmt.Fprintf(&note, "- It used %s (%s): %s\n", row.Tool.Name, outcomeOf(row.Tool), row.Subject)
		case kind == journal.JobDenial:
			fmt.Fprintf(&note, "- It was denied %s: %s\n", detail.Name, row.Subject)
		case kind == journal.JobProgress:
			fmt.Fprintf(&note, "- It said: %s\n", truncate(detail.Text, handOverText))
		}
	}
	return note.String() + "</record>\n\n", nil
}

func outcomeOf(use *models.ToolUse) string {
	if use.Status == models.ToolSucceeded || use.Status == models.ToolFailed {
		return use.Status
	}
	return "cut off, so check whether it took effect"
}
