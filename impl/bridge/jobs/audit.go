package jobs

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/models"
)

const (
	// maxDetailText is how many characters of a message an event carries.
	maxDetailText = 16_000
	// maxDenials is how many denials a job lists.
	maxDenials = 100
	// maxSummary is how many characters a job keeps of a subagent's description.
	maxSummary = 300
	// maxReported is how many of a history's calls and results one request adds to the audit. All other writes wait
	// meanwhile.
	maxReported = 1000
)

// record audits what an agent did, and keeps the job's own counts and lists up to date.
func (a *attempt) record(tx *models.Tx, job *models.Job, activity worker.Activity) error {
	j := a.engine.journal
	entry := journal.Entry{Source: journal.SourceWorker, Detail: journal.Detail{Worker: a.profile.Config.Worker}}
	detail := &entry.Detail
	switch activity := activity.(type) {
	case worker.ToolRequested:
		entry.Type, entry.Input = journal.ToolRequested, activity.Input
		detail.ToolID, detail.Name, detail.ParentID = activity.ID, activity.Name, activity.ParentID
		if activity.File != nil {
			detail.File = &journal.File{Path: activity.File.Path, Operation: activity.File.Operation}
		}
		return j.RequestTool(tx, job, entry)
	case worker.ToolFinished:
		entry.Type, entry.Output = journal.ToolFinished, activity.Output
		detail.ToolID, detail.Status = activity.ID, models.ToolSucceeded
		if activity.Failed {
			detail.Status = models.ToolFailed
		}
		return j.FinishTool(tx, job, entry)
	case worker.Said:
		entry.Type = journal.JobProgress
		detail.Role, detail.Text = string(turn.RoleAssistant), truncate(activity.Text, maxDetailText)
	case worker.SessionStarted:
		entry.Type = journal.JobSession
		detail.SessionID, job.SessionID = activity.ID, activity.ID
	case worker.Compacted:
		entry.Type = journal.JobCompaction
		job.Compactions++
	case worker.Subagent:
		entry.Type = journal.JobSubagent
		detail.SubagentID, detail.Status = activity.ID, activity.Status
		detail.Text = truncate(activity.Description, maxDetailText)
		noteSubagent(job, activity)
	case worker.Denial:
		entry.Type, entry.Input = journal.JobDenial, activity.Input
		detail.ToolID, detail.Name = activity.ToolID, activity.Tool
		if len(job.Denials) < maxDenials {
			denial := models.Denial{Tool: activity.Tool, ToolID: activity.ToolID, Summary: journal.Subject(activity.Input)}
			job.Denials = append(job.Denials, denial)
		}
	default:
		return fmt.Errorf("an activity of the unknown kind %T", activity)
	}
	if _, err := j.Record(tx, job, entry); err != nil {
		return err
	}
	return save(tx, job)
}

// truncate keeps the first characters of a text.
func truncate(text string, characters int) string {
	for offset := range text {
		if characters == 0 {
			return strings.Clone(text[:offset]) // a part would keep the whole in memory
		}
		characters--
	}
	return text
}

func noteSubagent(job *models.Job, change worker.Subagent) {
	if job.Subagents == nil {
		job.Subagents = map[string]models.Subagent{}
	}
	subagent := job.Subagents[change.ID]
	subagent.Status = change.Status
	if change.Description != "" {
		subagent.Description = truncate(change.Description, maxSummary)
	}
	job.Subagents[change.ID] = subagent
}

// markSubagentsUnknown marks the subagents that were still running when their attempt ended.
func markSubagentsUnknown(job *models.Job) {
	for id, subagent := range job.Subagents {
		if subagent.Status == string(models.JobRunning) {
			subagent.Status = models.ToolUnknown
			job.Subagents[id] = subagent
		}
	}
}

// auditCalls records the caller's functions that an answer asks for.
func auditCalls(j *journal.Journal, tx *models.Tx, job *models.Job, calls []turn.Call) error {
	for _, call := range calls {
		entry := callEntry(journal.ClientToolRequested, journal.SourceBridge, call)
		if err := j.RequestTool(tx, job, entry); err != nil {
			return err
		}
	}
	return nil
}

// auditHistory records the calls and results that a caller's history reports: those of its last exchange, and those of
// the messages whose indexes are in fresh, which no earlier job has carried. To record them all at every step would make
// a conversation's audit grow with the square of its length.
func auditHistory(j *journal.Journal, tx *models.Tx, job *models.Job, messages []turn.Message, fresh []int) error {
	lastExchange := len(messages) - 1
	for lastExchange > 0 && messages[lastExchange].Role == turn.RoleTool {
		lastExchange--
	}
	var entries []journal.Entry // the newest first
	for i, message := range slices.Backward(messages) {
		if len(entries) >= maxReported {
			break
		}
		if _, isFresh := slices.BinarySearch(fresh, i); !isFresh && i < lastExchange {
			continue
		}
		if message.Role == turn.RoleTool {
			entries = append(entries, journal.Entry{
				Type: journal.ClientResultReported, Source: journal.SourceClient,
				Detail: journal.Detail{ToolID: message.CallID}, Output: asJSON(message.Text()),
			})
		}
		for _, call := range slices.Backward(message.Calls) {
			entries = append(entries, callEntry(journal.ClientRequestReported, journal.SourceClient, call))
		}
	}
	for _, entry := range slices.Backward(entries[:min(len(entries), maxReported)]) {
		if _, err := j.Record(tx, job, entry); err != nil {
			return err
		}
	}
	return nil
}

func callEntry(entryType journal.Type, source string, call turn.Call) journal.Entry {
	return journal.Entry{
		Type: entryType, Source: source, Detail: journal.Detail{ToolID: call.ID, Name: call.Name},
		Input: asJSON(call.Arguments),
	}
}

// asJSON keeps text that is JSON as it is, and makes a JSON string of any other.
func asJSON(text string) json.RawMessage {
	if json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
