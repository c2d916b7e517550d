package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// toolUse is what the agent has said so far of one use of a tool.
type toolUse struct {
	id        acp.ToolCallId
	title     string
	kind      acp.ToolKind
	status    acp.ToolCallStatus
	content   []acp.ToolCallContent
	locations []acp.ToolCallLocation
	input     json.RawMessage
	output    json.RawMessage

	reported, finished bool
}

func startOf(t *acp.SessionUpdateToolCall) acp.ToolCallUpdate {
	return acp.ToolCallUpdate{
		ToolCallId: t.ToolCallId, Title: acp.PatchSet(t.Title), Kind: acp.PatchSet(t.Kind), Status: acp.PatchSet(t.Status),
		Content: acp.PatchSet(t.Content), Locations: acp.PatchSet(t.Locations), RawInput: acp.PatchSet(t.RawInput),
		RawOutput: acp.PatchSet(t.RawOutput),
	}
}

func patch[T any](field *T, change acp.Patch[T]) {
	if value, set := change.Value(); set {
		*field = value
	}
}

func (t toolUse) with(update acp.ToolCallUpdate) toolUse {
	patch(&t.title, update.Title)
	patch(&t.kind, update.Kind)
	patch(&t.status, update.Status)
	patch(&t.content, update.Content)
	patch(&t.locations, update.Locations)
	patch(&t.input, update.RawInput)
	patch(&t.output, update.RawOutput)
	return t
}

// toolNames are Claude Code's, in which allow rules are written.
var toolNames = map[acp.ToolKind]string{
	acp.ToolKindExecute: "Bash", acp.ToolKindRead: "Read", acp.ToolKindEdit: "Edit", acp.ToolKindDelete: "Delete",
	acp.ToolKindMove: "Move", acp.ToolKindSearch: "Search", acp.ToolKindFetch: "WebFetch", acp.ToolKindThink: "Think",
}

func (t toolUse) name() string { return cmp.Or(toolNames[t.kind], "Tool") }

// command is empty unless the whole of it is known. A title may be only a description, except in Gemini CLI's shell tool.
func (t toolUse) command() string {
	switch {
	case t.kind != acp.ToolKindExecute:
		return ""
	case len(t.input) == 0 && strings.HasPrefix(string(t.id), "run_shell_command"):
		return t.title
	default:
		return gjson.GetBytes(t.input, "command").Str
	}
}

type change struct {
	Path string `json:"path"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new"`
}

func (t toolUse) changes() (changes []change) {
	for _, content := range t.content {
		if diff := content.Diff; diff != nil {
			changes = append(changes, change{Path: diff.Path, Old: *cmp.Or(diff.OldText, new("")), New: diff.NewText})
		}
	}
	return changes
}

// paths are the files that the tool works on. A command's locations are only its folder.
func (t toolUse) paths() (paths []string) {
	if t.kind == acp.ToolKindExecute {
		return nil
	}
	for _, location := range t.locations {
		paths = append(paths, location.Path)
	}
	for _, change := range t.changes() {
		if !slices.Contains(paths, change.Path) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// described is the tool's input for the audit, and for a person who is asked.
func (t toolUse) described() json.RawMessage {
	input := struct {
		Command string          `json:"command,omitempty"`
		Path    string          `json:"path,omitempty"`
		Others  []string        `json:"otherPaths,omitempty"`
		Title   string          `json:"title,omitempty"`
		Changes []change        `json:"changes,omitempty"`
		Input   json.RawMessage `json:"input,omitempty"`
	}{Command: t.command(), Title: t.title, Changes: t.changes(), Input: t.input}
	if paths := t.paths(); len(paths) > 0 {
		input.Path, input.Others = paths[0], paths[1:]
	}
	encoded, _ := json.Marshal(input) // the raw input came out of valid JSON
	return encoded
}

func (t toolUse) file() *worker.FileUse {
	paths, changes := t.paths(), t.changes()
	switch {
	case len(paths) == 0:
		return nil
	case t.kind == acp.ToolKindRead:
		return &worker.FileUse{Path: paths[0], Operation: "read"}
	case !t.changesFiles():
		return nil
	case len(changes) == 1 && changes[0].Old == "", gjson.GetBytes(t.input, "content").Exists():
		return &worker.FileUse{Path: paths[0], Operation: "write"}
	default:
		return &worker.FileUse{Path: paths[0], Operation: "edit"}
	}
}

func (t toolUse) changesFiles() bool {
	return t.kind == acp.ToolKindEdit || t.kind == acp.ToolKindDelete || t.kind == acp.ToolKindMove
}

func (t toolUse) result() json.RawMessage {
	var texts []string
	for _, content := range t.content {
		if content.Content != nil && content.Content.Content.Text != nil {
			texts = append(texts, content.Content.Content.Text.Text)
		}
	}
	if len(texts) == 0 {
		return t.output
	}
	encoded, _ := json.Marshal(strings.Join(texts, "\n"))
	return encoded
}

// tool returns the use with an id, which it begins if that is new.
func (s *session) tool(id acp.ToolCallId) (*toolUse, error) {
	if use := s.tools[id]; use != nil {
		return use, nil
	}
	s.tools[id] = &toolUse{id: id}
	return s.tools[id], cmp.Or(s.endMessage(), s.begin())
}

func (s *session) updateTool(update acp.ToolCallUpdate) error {
	use, err := s.tool(update.ToolCallId)
	if err != nil || use.finished {
		return err
	}
	*use = use.with(update)
	if use.status == "" || use.status == acp.ToolCallStatusPending { // its input may still be on its way
		return nil
	}
	s.reportTool(use, *use)
	if use.status != acp.ToolCallStatusInProgress {
		s.tracker.Report(worker.ToolFinished{ID: string(use.id), Failed: use.status == acp.ToolCallStatusFailed, Output: use.result()})
		*use = toolUse{finished: true}
		s.counted = s.busy()
	}
	return nil
}

// reportTool audits a use once, as it has been described.
func (s *session) reportTool(use *toolUse, as toolUse) {
	if !use.reported {
		use.reported = true
		s.tracker.Report(worker.ToolRequested{ID: string(use.id), Name: as.name(), Input: as.described(), File: as.file()})
	}
}

// busy reports whether a tool is running, or waiting for a person.
func (s *session) busy() bool {
	for _, use := range s.tools {
		if !use.finished {
			return true
		}
	}
	return false
}
