package jobs

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/switchboard/switchboard/impl/bridge/journal"
	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
	"github.com/switchboard/switchboard/models"
)

const (
	// maxDetailText is how many characters of a message an event carries.
	maxDetailText = 16_000
	// maxDenials is how many denials a job lists, and denialSummary how many characters of each.
	maxDenials    = 100
	denialSummary = 300
	// maxClaims is how many of a history's calls and results one request adds to the audit, while all other writes wait.
	maxClaims = 1000
)

// record audits what an agent did, and keeps the job's own tallies.
func (a *attempt) record(tx *models.Tx, job *models.Job, activity worker.Activity) error {
	j := a.engine.journal
	entry := journal.Entry{Source: journal.SourceWorker, Detail: journal.Detail{Worker: a.profile.Config.Worker}}
	detail := &entry.Detail
	switch did := activity.(type) {
	case worker.ToolRequested:
		entry.Type, entry.Event, entry.Input = "tool.requested", "job.tool", did.Input
		detail.ToolID, detail.Name, detail.ParentID = did.ID, did.Name, did.ParentID
		if did.File != nil {
			detail.File = &journal.File{Path: did.File.Path, Operation: did.File.Operation}
		}
		return j.RequestTool(tx, job, entry)
	case worker.ToolFinished:
		entry.Type, entry.Event, entry.Output = "tool.finished", "job.tool", did.Output
		detail.ToolID, detail.Status = did.ID, models.ToolSucceeded
		if did.Failed {
			detail.Status = models.ToolFailed
		}
		return j.FinishTool(tx, job, entry)
	case worker.Said:
		entry.Type, detail.Role, detail.Text = "job.progress", string(turn.RoleAssistant), cut(did.Text, maxDetailText)
	case worker.SessionStarted:
		entry.Type, detail.SessionID = "job.session", did.ID
		job.SessionID = did.ID
	case worker.Compacted:
		entry.Type = "job.compaction"
		job.Compactions++
	case worker.Subagent:
		entry.Type, detail.SubagentID, detail.Status, detail.Text = "job.subagent", did.ID, did.Status, cut(did.Description, maxDetailText)
		noteSubagent(job, did)
	case worker.Denial:
		entry.Type, entry.Input, detail.ToolID, detail.Name = "job.denial", did.Input, did.ToolID, did.Tool
		if len(job.Denials) < maxDenials {
			job.Denials = append(job.Denials, models.Denial{
				Tool: did.Tool, ToolID: did.ToolID, Summary: cut(string(did.Input), denialSummary),
			})
		}
	default:
		return fmt.Errorf("an activity of the unknown kind %T", activity)
	}
	entry.Event = entry.Type
	if _, err := j.Record(tx, job, entry); err != nil {
		return err
	}
	return save(tx, job, false)
}

func noteSubagent(job *models.Job, change worker.Subagent) {
	if job.Subagents == nil {
		job.Subagents = map[string]models.Subagent{}
	}
	subagent := job.Subagents[change.ID]
	subagent.Status = change.Status
	if change.Description != "" {
		subagent.Description = cut(change.Description, denialSummary)
	}
	job.Subagents[change.ID] = subagent
}

// forgetSubagents marks those that were still running when their attempt ended.
func forgetSubagents(job *models.Job) {
	for id, subagent := range job.Subagents {
		if subagent.Status == string(models.JobRunning) {
			subagent.Status = models.ToolUnknown
			job.Subagents[id] = subagent
		}
	}
}

// auditCalls records the caller's functions that an answer asks for.
func (e *Engine) auditCalls(tx *models.Tx, job *models.Job, calls []turn.Call) error {
	for _, call := range calls {
		entry := callEntry("client.tool_requested", journal.SourceBridge, call)
		entry.Event = "job.tool"
		if err := e.journal.RequestTool(tx, job, entry); err != nil {
			return err
		}
	}
	return nil
}

// auditHistory records the calls and results that a caller's history claims: those of its last exchange, and any
// that are fresh. To record them all at every step would make a conversation's audit grow with the square of its length.
func (e *Engine) auditHistory(tx *models.Tx, job *models.Job, messages []turn.Message, fresh []int) error {
	lastExchange := len(messages) - 1
	for lastExchange > 0 && messages[lastExchange].Role == turn.RoleTool {
		lastExchange--
	}
	var entries []journal.Entry // the newest first
	for i, message := range slices.Backward(messages) {
		if len(entries) >= maxClaims {
			break
		}
		if _, isFresh := slices.BinarySearch(fresh, i); !isFresh && i < lastExchange {
			continue
		}
		if message.Role == turn.RoleTool {
			entries = append(entries, journal.Entry{
				Type: "client.tool_result_reported", Source: journal.SourceClient,
				Detail: journal.Detail{ToolID: message.CallID}, Output: asJSON(message.Text()),
			})
		}
		for _, call := range slices.Backward(message.Calls) {
			entries = append(entries, callEntry("client.tool_request_reported", journal.SourceClient, call))
		}
	}
	for _, entry := range slices.Backward(entries[:min(len(entries), maxClaims)]) {
		if _, err := e.journal.Record(tx, job, entry); err != nil {
			return err
		}
	}
	return nil
}

func callEntry(entryType, source string, call turn.Call) journal.Entry {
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
