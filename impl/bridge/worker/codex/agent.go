package codex

import (
	"cmp"
	"context"
	"strings"

	"github.com/switchboard/switchboard/impl/bridge/turn"
	"github.com/switchboard/switchboard/impl/bridge/worker"
)

// agent follows one turn of Codex with its own tools.
type agent struct {
	*thread
	tracker *worker.Tracker
	dir     string
	allow   allowList
	quota   worker.Quota

	// spawners maps a subagent's thread to the tool use that started it.
	spawners map[string]string
	// changes are those under way, by item, for a request for approval does not repeat them.
	changes map[string][]fileChange
	// counted is true once the main agent's current model call has been counted as a turn.
	counted bool
}

// RunAgent implements worker.Worker.
func (w *Worker) RunAgent(ctx context.Context, task worker.AgentRequest) (turn.Answer, error) {
	settings := w.settings.For(task)
	c, err := connect(ctx, w.program, agentLaunch(task.Dir, settings.Permissions))
	if err != nil {
		return turn.Answer{}, err
	}
	defer c.Finish()
	a := &agent{
		thread: c.open(true), tracker: worker.NewTracker(task), dir: task.Dir, allow: newAllowList(settings.Allow),
		spawners: map[string]string{}, changes: map[string][]fileChange{},
	}
	err = a.begin(ctx, task, settings)
	for err == nil && !a.over {
		var m *message
		if m, err = a.next(ctx, a.turnID != ""); err == nil {
			err = a.take(m)
		}
	}
	a.stop(func(m *message) { _ = a.take(m) }) // the first failure is the one that counts
	return a.tracker.Answer(), err
}

func (a *agent) begin(ctx context.Context, task worker.AgentRequest, settings worker.Settings) (err error) {
	method, params := "thread/start", agentThread(settings.Permissions)
	params.Model, params.Dir = settings.Model, task.Dir
	if settings.Permissions == worker.PermissionsReadOnly {
		if params.Config, err = a.conn.withoutMCP(ctx, task.Dir); err != nil {
			return err
		}
	}
	if task.Session != "" {
		method, params.ThreadID, params.ExcludeTurns = "thread/resume", task.Session, true
	}
	if _, err := a.call(ctx, method, params); err != nil {
		if reason := refusal(err); strings.Contains(reason, "no rollout found") || strings.Contains(reason, "not found") {
			return a.conn.program.Fail(turn.FailSessionNotFound, "")
		}
		return err
	}
	a.ask("turn/start", turnParams{ThreadID: a.id, Input: []content{{Type: "text", Text: &task.Prompt}}})
	return nil
}

func (a *agent) take(m *message) error {
	p := &m.Params
	main := p.ThreadID == a.id
	switch {
	case m.isRequest():
		a.decide(m)
	case m.Method == "item/started":
		return a.started(p.ThreadID, &p.Item)
	case m.Method == "item/completed":
		return a.completed(main, &p.Item)
	case m.Method == "item/agentMessage/delta" && main:
		return a.tracker.Write(p.Delta)
	case m.Method == "thread/tokenUsage/updated" && a.turnID != "": // a resumed thread first repeats its old count
		a.tracker.Spend(p.TokenUsage.Last.neutral())
		a.counted = a.counted && !main
	case m.Method == quotaNews:
		if quota, known := p.RateLimits.quota(); known {
			a.quota = quota
			a.tracker.Report(quota)
		}
	case m.Method == "turn/completed" && main && p.Turn.Status != "completed":
		p.Turn.Error.Message = cmp.Or(p.Turn.Error.Message, "the turn was "+p.Turn.Status)
		return p.Turn.Error.failure(a.conn.program, a.quota)
	case a.spawners[p.ThreadID] != "" && subagentStatus[p.Turn.Status] != "":
		return a.tracker.Subagent(worker.Subagent{ID: p.ThreadID, Status: subagentStatus[p.Turn.Status]})
	}
	return nil
}

// subagentStatus is by the status of the subagent's turn.
var subagentStatus = map[string]string{
	"inProgress": "running", "completed": "succeeded", "failed": "failed", "interrupted": "failed",
}

func (a *agent) started(threadID string, it *item) error {
	if it.Type == "fileChange" {
		a.changes[it.ID] = it.Changes
	}
	for _, use := range toolUses(it) {
		use.ParentID = a.spawners[threadID]
		a.tracker.Report(use)
	}
	// Codex does not say when it calls the model, so a call is counted at the first thing that comes of it.
	if threadID != a.id || a.counted || it.Type == "userMessage" || it.Kind == "completed" {
		return nil
	}
	a.counted = true
	return a.tracker.Turn()
}

func (a *agent) completed(main bool, it *item) error {
	delete(a.changes, it.ID)
	for _, use := range toolUses(it) {
		a.tracker.Report(toolResult(use.ID, it))
	}
	switch {
	case it.Type == "userMessage" && main: // only now is there a file to resume from
		a.tracker.Report(worker.SessionStarted{ID: a.id})
	case it.Type == "agentMessage" && main:
		return a.tracker.Say(it.Text)
	case it.Type == "contextCompaction":
		a.tracker.Report(worker.Compacted{})
	case it.spawned() != "":
		a.spawners[it.spawned()] = it.ID
		return a.tracker.Subagent(worker.Subagent{
			ID: it.spawned(), Description: cmp.Or(it.AgentPath, it.Prompt), Status: "running",
		})
	}
	return nil
}
